"""Generates Python from the checked tree, with or without tracing."""
