"""Measurements of the referee, beside its peers. Run them with `python -m benchmarks`."""
