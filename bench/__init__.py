"""Yoke's benchmarks. `python -m bench --help`, or `make bench`."""


class BenchError(Exception):
    """A program failed or gave a wrong answer."""
