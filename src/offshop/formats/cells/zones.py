"""Between a zone's wall clock and real time. Moments and offsets from UTC are in grains."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from offshop.formats.cells.column import CellError
from offshop.formats.cells.dates import as_datetime, instant
from offshop.formats.cells.numbers import BLANK, DAY, MINUTE
from offshop.support.arrays import Ints

GRAIN = timedelta(microseconds=1)
NEEDS_ZONE = "name the plant's time zone, as in --zone Europe/Berlin"


def offset_at(wall: int, zone: str, fold: int = 0) -> int:
    """Returns the zone's offset at a wall-clock time. `fold` 1 is the second pass of a repeated hour."""
    return ZoneInfo(zone).utcoffset(_within_calendar(wall).replace(fold=fold)) // GRAIN  # type: ignore[operator]


def on_wall_clock(written: int, offset: int, zone: str) -> tuple[int, int]:
    """Returns the zone's wall-clock time and offset for a time as written, whose `offset` may be BLANK."""
    if offset != BLANK:
        local = _within_calendar(written - offset).replace(tzinfo=UTC).astimezone(ZoneInfo(zone))
        local_offset = offset_at(instant(local), zone, local.fold)
        return written - offset + local_offset, local_offset
    first, second = offset_at(written, zone), offset_at(written, zone, fold=1)
    if first < second:
        raise CellError(f"does not exist in {zone}, where the clocks go forward then")
    if first > second:
        raise CellError(f"happens twice in {zone}; add {offset_text(first)} or {offset_text(second)} to say which")
    return written, first


def real_times(walls: Ints, zone: str) -> Ints:
    """Converts wall-clock times to UTC, taking the first pass of a repeated hour."""
    distinct, places = np.unique(walls, return_inverse=True)
    return walls - np.array([offset_at(wall, zone) for wall in distinct.tolist()], np.int64)[places]


def real_instant(moment: datetime, zone: str | None) -> int:
    """Converts a wall-clock time to UTC. Without a zone, the wall clock is taken for real time."""
    return instant(moment) - (offset_at(instant(moment), zone, moment.fold) if zone else 0)


def offset_text(offset: int) -> str:
    hours, minutes = divmod(abs(offset) // MINUTE, 60)
    return f"{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}"


def _within_calendar(grains: int) -> datetime:
    """Keeps placeholders such as 9999-12-31 far enough from the calendar's ends to be converted."""
    return as_datetime(min(max(grains, 2 * DAY), instant(datetime.max) - 2 * DAY))
