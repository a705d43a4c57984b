"""`bench`: the gap and time of methods side by side."""

from offshop.benchmarking.running import Row, bench
from offshop.benchmarking.suites import Suite, load_suites

__all__ = ["Row", "Suite", "bench", "load_suites"]
