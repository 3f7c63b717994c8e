"""Plain data shared by the compiler and the engine: types, values and the compiled ruleset."""
