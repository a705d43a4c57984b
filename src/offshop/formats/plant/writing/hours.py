"""The tables of shifts and downtime."""

from collections.abc import Iterator
from datetime import datetime

import numpy as np

from offshop.formats.cells.dates import WEEKDAYS, as_datetime, instant
from offshop.formats.cells.numbers import DAY, GRAINS
from offshop.formats.plant.shifts import WEEK
from offshop.formats.plant.writing.columns import Columns, from_rows, if_used
from offshop.formats.plant.writing.resources import ResourceNames
from offshop.formats.ticks import user_moments, written_moments
from offshop.shop import Calendar, Clock, InputError, Shop
from offshop.shop.calendar import ALWAYS, Span, weekly


def shifts(shop: Shop, resources: ResourceNames) -> Columns:
    if not any(calendar.shifts or calendar.overtime for calendar in shop.calendars + shop.operator_calendars):
        return {}
    if (origin := shop.clock.origin) is None:
        raise InputError("a shop with shifts needs a start date to be written as tables")
    rows = [
        (*owner, *row) for *owner, hours in _calendars(shop, resources) for row in _hours(hours, shop.clock, origin)
    ]
    return if_used(from_rows("machine, operator, day, from, to", rows))


def downtime(shop: Shop, resources: ResourceNames) -> Columns:
    rows = [
        (*owner, *written_moments(shop.clock, np.array(span)))
        for *owner, calendar in _calendars(shop, resources)
        for span in calendar.downtime
    ]
    return if_used(from_rows("machine, operator, start, end", rows))


def _calendars(shop: Shop, resources: ResourceNames) -> Iterator[tuple[str, str, Calendar]]:
    """Yields each calendar after the cells for its machine and its operator."""
    for name, (station, *_) in resources.stations.items():
        yield name, "", shop.calendars[station] if shop.calendars else ALWAYS
    for operator, name in enumerate(resources.operators):
        yield "", name, shop.operator_calendars[operator] if shop.operator_calendars else ALWAYS


def _hours(calendar: Calendar, clock: Clock, origin: datetime) -> Iterator[tuple[str, str, str]]:
    spans = calendar.shifts if calendar.shifts or calendar.overtime else ((0, clock.week),)
    zero = instant(origin)
    from_monday = ((zero + start * GRAINS // clock.scale, zero + end * GRAINS // clock.scale) for start, end in spans)
    for start, end in _within_a_day(weekly(from_monday, WEEK)):
        yield WEEKDAYS[start // DAY][:3].title(), *_times_of_day(start, end)
    walls = [
        instant(moment.replace(tzinfo=None)) for moment in user_moments(clock, np.array(calendar.overtime, int).ravel())
    ]
    for start, end in _within_a_day(tuple(zip(walls[::2], walls[1::2], strict=True))):
        yield as_datetime(start).date().isoformat(), *_times_of_day(start, end)


def _within_a_day(spans: tuple[Span, ...]) -> Iterator[Span]:
    """Cuts spans into rows. A row may cross midnight, but a whole day can only be written as 00:00 to 24:00."""
    for start, end in spans:
        while start < end:
            stop = end if end - start < DAY else (start // DAY + 1) * DAY
            yield start, stop
            start = stop


def _times_of_day(start: int, end: int) -> tuple[str, str]:
    opens, closes = (as_datetime(at).time().isoformat("auto" if at % GRAINS else "minutes") for at in (start, end))
    return opens, closes if end % DAY else "24:00"
