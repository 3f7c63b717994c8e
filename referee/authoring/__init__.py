"""Tools for ruleset authors: `lint`, `test`, `diff`, `schema` and the language server."""
