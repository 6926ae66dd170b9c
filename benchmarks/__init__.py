"""Benchmarks by subject. Run one as `python -m benchmarks.SUBJECT.NAME --help`."""
