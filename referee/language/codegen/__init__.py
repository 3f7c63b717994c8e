"""The checked tree to Python. Tracing is a flag."""
