"""When a machine works."""

from collections.abc import Iterable
from dataclasses import dataclass

Span = tuple[int, int]


@dataclass(frozen=True)
class Calendar:
    """A machine works during `shifts`, except during `downtime`. Spans are half open, in ticks.

    Shifts lie within the week that begins at tick 0 and repeat weekly. No shifts means all the time.
    """

    shifts: tuple[Span, ...] = ()
    downtime: tuple[Span, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "shifts", merged(self.shifts))
        object.__setattr__(self, "downtime", merged(self.downtime))


def merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    """The same time as sorted spans that neither touch nor overlap."""
    result: list[Span] = []
    for start, end in sorted((int(start), int(end)) for start, end in spans if end > start):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return tuple(result)


def weekly(spans: Iterable[Span], week: int) -> tuple[Span, ...]:
    """Spans of at most a week, from anywhere in time, folded into the week that begins at tick 0."""
    folded = []
    for start, end in spans:
        first = start % week
        last = first + end - start
        folded += [(first, min(last, week)), (0, last - week)]
    return merged(folded)
