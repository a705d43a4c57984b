"""Single moments and durations, as options give them."""

from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

import numpy as np

from offshop.formats.cells.column import CellError, tidy
from offshop.formats.cells.dates import NOT_A_DATE, as_datetime, instant
from offshop.formats.cells.faults import warn
from offshop.formats.cells.moments import PLAIN, moment
from offshop.formats.cells.numbers import BLANK, GRAINS, duration
from offshop.formats.cells.sheet import cell_text
from offshop.formats.cells.spelling import Spelling
from offshop.formats.text import shown
from offshop.shop import Clock, InputError
from offshop.support.arrays import Ints
from offshop.support.limits import MAX_TICKS

Value = TypeVar("Value")
NEEDS_START = "is a date, but the shop's times are plain numbers; say when its plan begins with --start"


def parse_start(value: object, dates: str | None = None) -> datetime | None:
    if value is None:
        return None
    grains, kind, _ = _parsed(value, lambda text: moment(text, dates, "."), "--start ")
    if kind == PLAIN or grains > instant(datetime.max):
        raise InputError(f"--start {shown(value)} {NOT_A_DATE}")
    return as_datetime(grains)


def parse_moment(clock: Clock, value: object, dates: str | None = None) -> int:
    """Ticks, from a date or from a number of the shop's units after its start. They may be negative."""
    order = Spelling(dates=dates).dates
    grains, kind, _ = _parsed(value, lambda text: moment(text, order, "."))
    if kind != PLAIN:
        if clock.origin is None:
            raise InputError(f"{shown(value)} {NEEDS_START}")
        grains -= instant(clock.origin)
    return int(whole_ticks(clock, np.array([grains]), shown(value))[0])


def parse_duration(clock: Clock, value: object) -> int:
    """Ticks, from 90, 1.5h, 01:30 or a timedelta."""
    grains = _parsed(value, lambda text: duration(text, "."))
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


def _parsed(value: object, parse: Callable[[str], Value], option: str = "") -> Value:
    try:
        return parse(tidy(cell_text(value)))
    except CellError as error:
        raise InputError(f"{option}{shown(value)} {error}") from None
