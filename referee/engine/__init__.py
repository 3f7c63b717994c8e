"""Runs a compiled ruleset: state, phases, judging, scoring and the trace. No files, and no printing."""
