"""The rules language: from a ruleset's text to a checked tree, and from that to Python."""
