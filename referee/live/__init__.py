"""A game in progress. `record`, the app and the language server each change it through a `Session`."""
