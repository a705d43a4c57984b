"""Single moments and durations, as options give them."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple, TypeVar
from zoneinfo import ZoneInfo

import numpy as np

from offshop.formats.cells.column import CellError, tidy
from offshop.formats.cells.dates import NOT_A_DATE, as_datetime, instant, with_dashes
from offshop.formats.cells.faults import warn
from offshop.formats.cells.moments import DATE_TIME, PLAIN, moment, offset_clash
from offshop.formats.cells.numbers import BLANK, GRAINS, duration, to_the_second
from offshop.formats.cells.sheet import cell_text
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.zones import GRAIN, offset_at, real_instant
from offshop.formats.text import shown
from offshop.shop import Clock, InputError
from offshop.support.arrays import Ints
from offshop.support.limits import MAX_TICKS

Value = TypeVar("Value")
NEEDS_START = "is a date, but the shop's times are plain numbers; say when its plan begins with --start"


class Start(NamedTuple):
    moment: datetime | None  # on the plant's wall clock
    offset: int | None  # from UTC, in grains; BLANK if it was written without one

    def clock(self, scale: int, zone: str | None) -> Clock:
        if self.moment is None:
            return Clock(scale)
        offset = None if zone or self.offset is None or self.offset == BLANK else self.offset * GRAIN
        return Clock(scale, self.moment, zone, offset)


def parse_start(value: object, dates: str | None = None, zone: str | None = None, place: str = "--start") -> Start:
    if value is None:
        return Start(None, None)
    grains, kind, offset = _moment(value, dates, zone, f"{place} ")
    if kind == PLAIN or not 0 < to_the_second(grains) <= instant(datetime.max):
        raise InputError(f"{place} {shown(value)} {NOT_A_DATE}")
    is_second_pass = zone is not None and kind == DATE_TIME and offset != offset_at(grains, zone)
    return Start(as_datetime(to_the_second(grains)).replace(fold=int(is_second_pass)), offset)


def rough_start(value: object) -> datetime | None:
    """Returns the start if it can be read before the tables have shown their order of dates."""
    with suppress(InputError):
        return parse_start(value).moment
    return None


def parse_moment(clock: Clock, value: object, dates: str | None = None) -> int:
    """Returns ticks, from a date or from a number of the shop's units after its start. They may be negative."""
    grains, kind, offset = _moment(value, Spelling(dates=dates).dates, clock.zone, undashed=clock.origin is not None)
    if kind != PLAIN:
        if clock.origin is None:
            raise InputError(f"{shown(value)} {NEEDS_START}")
        if clock.zone:
            grains -= offset_at(grains, clock.zone) if offset == BLANK else offset
        elif offset not in (BLANK, shared_offset(clock)):
            raise InputError(f"{shown(value)} {offset_clash(offset, shared_offset(clock))}")
        grains -= real_instant(clock.origin, clock.zone)
    return int(whole_ticks(clock, np.array([grains]), shown(value))[0])


def shared_offset(clock: Clock) -> int:
    """Returns the offset that a shop's times were written with, in grains, or BLANK."""
    return BLANK if clock.offset is None else clock.offset // GRAIN


def parse_duration(clock: Clock, value: object) -> int:
    """Returns ticks, from 90, 1.5h, 01:30 or a timedelta."""
    grains = _parsed(value, lambda text: duration(text, ".", rounded=clock.origin is not None))
    return int(whole_ticks(clock, np.array([grains]), shown(value))[0])


def whole_ticks(clock: Clock, grains: Ints, place: str) -> Ints:
    """Rounds up, with a warning, what falls between two of the clock's ticks. BLANK stays."""
    given = grains != BLANK
    units, rest = np.divmod(np.where(given, grains, 0), GRAINS)
    if abs(units).max(initial=0) > MAX_TICKS // clock.scale:
        raise InputError(f"{place}: a time is too far from the plan's start")
    if (rest * clock.scale % GRAINS).any():
        step = f"{60 / clock.scale:g} s" if clock.origin else f"{1 / clock.scale:g}"
        warn(place, f"rounded up to the shop's step of time, which is {step}")
    return np.where(given, units * clock.scale - (-rest * clock.scale // GRAINS), BLANK)


def _moment(
    value: object, dates: str | None, zone: str | None, option: str = "", undashed: bool = True
) -> tuple[int, int, int]:
    if isinstance(value, str) and value.strip().lower() == "now":
        value = datetime.now(ZoneInfo(zone) if zone else None).replace(second=0, microsecond=0)
    return _parsed(value, lambda text: moment((undashed and with_dashes(text)) or text, dates, ".", zone=zone), option)


def _parsed(value: object, parse: Callable[[str], Value], option: str = "") -> Value:
    try:
        return parse(tidy(cell_text(value)))
    except CellError as error:
        raise InputError(f"{option}{shown(value)} {error}") from None
