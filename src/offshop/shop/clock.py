"""What ticks mean to the user."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from offshop.support.errors import InputError

MINUTES_PER_WEEK = 7 * 24 * 60


@dataclass(frozen=True)
class Clock:
    """A shop's time: `scale` ticks make one of the user's units. With an `origin` (tick 0), the unit is a minute.

    The origin and all moments are naive times on the plant's wall clock. With a `zone`, such as Europe/Berlin, ticks
    count the time that really passes, so a day with a clock change has 23 or 25 hours of them.
    """

    scale: int = 1
    origin: datetime | None = None
    zone: str | None = None
    # Without a zone: the one offset from UTC that the shop's times were written with, which later files must share.
    offset: timedelta | None = field(default=None, compare=False)

    @property
    def week(self) -> int:
        return MINUTES_PER_WEEK * self.scale

    def units(self, ticks: float) -> float:
        """Converts a length of time to the user's units, as an int where it is whole."""
        value = ticks / self.scale
        return int(value) if value.is_integer() else float(value)

    def moment(self, ticks: int) -> datetime | float:
        """Converts a tick to the wall-clock time or, in a shop without dates, to its number of units."""
        if self.origin is None:
            return self.units(ticks)
        try:
            elapsed = timedelta(microseconds=int(ticks) * 60_000_000 // self.scale)
            if self.zone is None:
                return self.origin + elapsed
            zone = ZoneInfo(self.zone)
            return (self.origin.replace(tzinfo=zone).astimezone(UTC) + elapsed).astimezone(zone).replace(tzinfo=None)
        except OverflowError:
            raise InputError("the plan runs past the year 9999; check durations and downtime") from None

    def text(self, ticks: int) -> str:
        moment = self.moment(ticks)
        if not isinstance(moment, datetime):
            return f"{moment:.15g}"
        return self.unmistakable(moment).isoformat(" ", "auto" if moment.second or moment.microsecond else "minutes")

    def unmistakable(self, moment: datetime) -> datetime:
        """Returns a wall-clock time with its zone if the clock shows it twice, as in autumn, and otherwise naive."""
        if self.zone:
            local = moment.replace(tzinfo=ZoneInfo(self.zone))
            if local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset():
                return local
        return moment.replace(tzinfo=None)
