"""The plant's moments and lengths on one clock, whose tick is the longest that counts them all exactly."""

import math
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from offshop.formats.cells.column import Column
from offshop.formats.cells.dates import as_datetime
from offshop.formats.cells.faults import Faults
from offshop.formats.cells.moments import Moments, moments, refuse_stray_numbers, warn_of_serials
from offshop.formats.cells.numbers import BLANK, DAY, GRAINS, durations, header_unit
from offshop.formats.cells.table import Table
from offshop.support.arrays import Ints
from offshop.support.limits import MAX_TICKS

MOMENT_COLUMNS = {"operations": ("release", "due"), "jobs": ("release", "due"), "downtime": ("start", "end")}
NEVER = 5000 * 365 * DAY  # planning systems write 9999-12-31 for never


@dataclass
class Timeline:
    """Gives out grains after the origin, and remembers them so as to choose the tick."""

    origin: datetime | None
    found: dict[Column, Moments]
    measured: list[tuple[Column, Ints, int]] = field(default_factory=list)  # with the most ticks allowed

    def note(self, column: Column, values: Ints, most: int = MAX_TICKS) -> Ints:
        self.measured.append((column, np.where(values == BLANK, 0, values), most))
        return values

    def lengths(self, column: Column) -> Ints:
        return self.note(column, durations(column))

    def moments(self, column: Column, whole_days: bool = False) -> Ints:
        return self.found[column].since(self.origin, whole_days)

    def is_never(self, grains: int) -> bool:
        return self.origin is not None and grains >= NEVER

    def tick(self) -> int:
        """In grains."""
        tick = math.gcd(GRAINS, *(int(np.gcd.reduce(values)) for _, values, _ in self.measured))
        for column, values, most in self.measured:
            column.refuse(
                abs(values) // tick > most,
                f"is too large to count in steps of 1/{GRAINS // tick}, which the finest time here needs",
            )
        return tick


def read_timeline(place: str, tables: dict[str, Table], start: datetime | None, faults: Faults) -> Timeline:
    all_read = not faults.count  # otherwise the releases may be in a table that could not be read
    found = {
        (kind, name): moments(tables[kind][name], required=kind == "downtime")
        for kind, names in MOMENT_COLUMNS.items()
        if kind in tables
        for name in names
    }
    dated = "shifts" in tables or any(column.dated.any() for column in found.values())
    releases = [
        column.values[column.dated].min()
        for (_, name), column in found.items()
        if name == "release" and column.dated.any()
    ]
    if start is None and releases:
        start = as_datetime(min(releases))
    refuse_stray_numbers(found.values(), start)
    if start is None and dated and all_read:
        faults.add(place, 'with dates or shifts, say when the plan begins, as in --start "2027-03-01 06:00"')
    elif start is None and not dated and "operations" in tables:
        _refuse_unclear_units(tables["operations"]["duration"], list(found.values()))
        for column in found.values():
            warn_of_serials(column)
    return Timeline(start, {column.column: column for column in found.values()})


def _refuse_unclear_units(duration: Column, columns: list[Moments]) -> None:
    """Durations in hours become minutes, beside which a due date of 8 could mean either."""
    if header_unit(duration.header)[1] in (None, GRAINS):
        return
    for column, values, *_ in columns:
        if header_unit(column.header)[1] is None and (given := values != BLANK).any():
            column.fault(
                int(given.argmax()),
                f"{duration.header} names a unit, so this header must too, as in '{column.header} (h)'",
            )
