"""The plant's moments and lengths on one clock, whose tick is the longest that counts them all exactly."""

import math
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from offshop.formats.cells.column import Column
from offshop.formats.cells.faults import Faults
from offshop.formats.cells.moments import (
    FAR_AHEAD,
    Moments,
    moments_in_order,
    refuse_mixed_offsets,
    refuse_stray_numbers,
    seem_serials,
    settled_order,
)
from offshop.formats.cells.numbers import BLANK, GRAINS, durations, header_unit, time_unit, to_the_second
from offshop.formats.cells.sheet import DayOrMidnight
from offshop.formats.cells.table import Table
from offshop.formats.plant.settings import PlantSettings
from offshop.formats.values import Start, parse_start, rough_start
from offshop.shop import Clock
from offshop.support.arrays import Bools, Ints
from offshop.support.limits import MAX_TICKS

MOMENT_COLUMNS = {
    "operations": ("release", "due"),
    "jobs": ("release", "due"),
    "downtime": ("start", "end"),
    "shifts": ("day",),
    "pins": ("start",),
}
NEEDS_START = (
    'with dates or shifts, say when the plan begins: pass --start "2027-03-01 06:00" or --start now, '
    "or add a settings table with the columns name and value, and a row for start"
)


@dataclass
class Timekeeper:
    """Reads moments and lengths as grains after the origin, and remembers them so as to choose the tick."""

    origin: datetime | None
    zone: str | None
    offset: int | None  # from UTC, that all times share where there is no zone
    found: dict[Column, Moments]
    measured: list[tuple[Column, Ints, int]] = field(default_factory=list)  # with the most ticks allowed

    def note(self, column: Column, values: Ints, most: int = MAX_TICKS) -> Ints:
        self.measured.append((column, np.where(values == BLANK, 0, values), most))
        return values

    def lengths(self, column: Column, required: bool = True) -> Ints:
        return self.note(column, durations(column, required, rounded=self.origin is not None))

    def moments(self, column: Column, whole_days: bool = False) -> Ints:
        if whole_days:
            refuse_day_or_midnight(column)
        values = self.found[column].since(self.origin, whole_days)
        return values if self.origin is None else np.where(values == BLANK, BLANK, to_the_second(values))

    def never(self, column: Column) -> Bools:
        """Marks the rows that hold the likes of 9999-12-31."""
        return self.found[column].dated & (self.found[column].values >= FAR_AHEAD)

    def tick(self) -> int:
        """Returns the length of a tick in grains."""
        tick = math.gcd(GRAINS, *(int(np.gcd.reduce(values)) for _, values, _ in self.measured))
        for column, values, most in self.measured:
            column.refuse(
                abs(values) // tick > most,
                f"is too large to count in steps of 1/{GRAINS // tick}, which the finest time here needs",
            )
        return tick

    def clock(self, tick: int) -> Clock:
        return Start(self.origin, self.offset).clock(GRAINS // tick, self.zone)


def refuse_day_or_midnight(column: Column) -> None:
    """Refuses cells that may be either, in a column where a day stands for its end."""
    column.refuse(
        np.array([isinstance(text, DayOrMidnight) for text in column.texts])[column.codes],
        "could be that day or its first moment, which this kind of file does not tell; save it as .xlsx",
    )


def read_timekeeper(place: str, tables: dict[str, Table], settings: PlantSettings, faults: Faults) -> Timekeeper:
    spelling = settings.spelling
    planned = settings.plan_start(spelling) if settings.yields_to_plan else None
    columns = {
        tables[kind][name]: (kind, name) for kind in MOMENT_COLUMNS if kind in tables for name in MOMENT_COLUMNS[kind]
    }
    dated = {column: _only_dates(column) if kind == "shifts" else column for column, (kind, _) in columns.items()}
    order = settled_order(list(dated.values()), planned or rough_start(settings.start)) or spelling.dates
    start = parse_start(planned or settings.start, order, spelling.zone, settings.start_place)
    found = {}
    for column, (kind, name) in columns.items():
        is_downtime = kind == "downtime"  # where placeholders mean "since ever" and "for ever"
        times = moments_in_order(dated[column], is_downtime and name in tables[kind].present, order)
        found[column] = times if is_downtime else times.without_placeholders(start.moment)
        if len({header_unit(part.header)[1] for part in tables[kind].filled_columns(name)}) > 1:
            faults.add(tables[kind].place, f"the headers of {name} name different units; give both tables the same")
    # Plans are written without an offset, so theirs says nothing unless there is one.
    offset = refuse_mixed_offsets(found.values(), None if planned and start.offset == BLANK else start.offset)
    refuse_stray_numbers(found.values(), start.moment)
    if start.moment is None and ("shifts" in tables or any(times.dated.any() for times in found.values())):
        faults.add(place, NEEDS_START)
    elif start.moment is None and "operations" in tables:
        _refuse_unclear_numbers(tables["operations"], list(found.values()))
    return Timekeeper(start.moment, spelling.zone, offset, found)


def _only_dates(days: Column) -> Column:
    """Empties the cells that name days of the week, which have no digits or just one."""
    return replace(days, texts=[text if sum(map(str.isdecimal, text)) > 2 else "" for text in days.texts])


def _refuse_unclear_numbers(operations: Table, columns: list[Moments]) -> None:
    """Refuses plain times that could be dates, or that could be in either of two units."""
    lengths = operations.filled_columns("duration", "per piece")
    named = [column.header for column in lengths if time_unit(column.header) not in (None, GRAINS)]
    for times in columns:
        column, given = times.column, times.values != BLANK
        if header_unit(column.header)[1] is not None or not given.any():
            continue
        if named:
            fault = f"{named[0]} names a unit, so this header must too, as in '{column.header} (h)'"
            column.fault(int(given.argmax()), fault)
        elif seem_serials(times):
            fault = f"these may be dates saved as numbers; format them as dates, or write '{column.header} (min)'"
            column.fault(int(given.argmax()), fault)
