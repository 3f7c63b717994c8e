"""Values and moves as text, in the notation that a ruleset declares."""
