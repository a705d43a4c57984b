"""When a machine works, and what ticks mean to the user."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from offshop.shop.errors import InputError

Span = tuple[int, int]
MINUTES_PER_WEEK = 7 * 24 * 60


@dataclass(frozen=True)
class Clock:
    """`scale` ticks make one of the user's units. With an `origin` (tick 0), the unit is a minute."""

    scale: int = 1
    origin: datetime | None = None

    @property
    def week(self) -> int:
        return MINUTES_PER_WEEK * self.scale

    def units(self, ticks: float) -> float:
        """A length of time in the user's units, as an int where it is whole."""
        value = ticks / self.scale
        return int(value) if value.is_integer() else float(value)

    def moment(self, ticks: int) -> datetime | float:
        if self.origin is None:
            return self.units(ticks)
        try:
            return self.origin + timedelta(microseconds=int(ticks) * 60_000_000 // self.scale)
        except OverflowError:
            raise InputError("the plan runs past the year 9999; check durations and downtime") from None

    def text(self, ticks: int) -> str:
        moment = self.moment(ticks)
        if not isinstance(moment, datetime):
            return f"{moment:.15g}"
        return moment.isoformat(" ", "auto" if moment.second or moment.microsecond else "minutes")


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
