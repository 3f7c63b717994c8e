"""Keeping a log at the table, a line at a time."""
