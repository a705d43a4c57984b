"""The callback through which long calls report on their work. The library itself never prints."""

from collections.abc import Callable

# (what is being done, how much of it is done, how much there is, a short remark)
Progress = Callable[[str, float, float, str], None]


def silent(task: str, done: float, total: float, remark: str) -> None:
    pass
