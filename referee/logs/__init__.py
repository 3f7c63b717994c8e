"""From a log file to a verdict: read, script, replay, report."""
