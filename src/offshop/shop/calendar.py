"""When a machine or an operator works."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

Span = tuple[int, int]


@dataclass(frozen=True)
class Calendar:
    """Work goes on during `shifts` and `overtime`, except during `downtime`. Spans are half open, in ticks.

    Shifts lie within the week that begins at tick 0, and repeat weekly by the wall clock. A calendar with neither
    shifts nor overtime is open all the time.
    """

    shifts: tuple[Span, ...] = ()
    downtime: tuple[Span, ...] = ()
    overtime: tuple[Span, ...] = ()

    def __post_init__(self) -> None:
        for field in fields(self):
            object.__setattr__(self, field.name, merged(getattr(self, field.name)))

    def scaled(self, times: int, over: int = 1) -> "Calendar":
        """Returns the same calendar in ticks of another length."""
        parts = (self.shifts, self.downtime, self.overtime)
        return Calendar(*(tuple((a * times // over, b * times // over) for a, b in spans) for spans in parts))


def merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Returns the same time as sorted spans that neither touch nor overlap."""
    result: list[Span] = []
    for start, end in sorted((int(start), int(end)) for start, end in spans if end > start):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return tuple(result)


def weekly(spans: Iterable[Span], week: int) -> tuple[Span, ...]:
    """Folds spans of at most a week, from anywhere in time, into the week that begins at tick 0."""
    folded = []
    for start, end in spans:
        first = start % week
        last = first + end - start
        folded += [(first, min(last, week)), (0, last - week)]
    return merged(folded)


ALWAYS = Calendar()
