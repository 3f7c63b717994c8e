"""Parses a ruleset's text into a tree of typed nodes, and applies its variants."""
