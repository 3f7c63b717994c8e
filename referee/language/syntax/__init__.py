"""A ruleset's text to a tree of typed nodes, with its variants applied."""
