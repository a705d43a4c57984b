"""Columns of moments, which are dates or plain numbers."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

import numpy as np

from offshop.formats.cells.column import CellError, Column
from offshop.formats.cells.dates import (
    NOT_A_DATE,
    TWO_ORDERS,
    day_readings,
    day_start,
    instant,
    split,
    time_of_day,
)
from offshop.formats.cells.faults import warn
from offshop.formats.cells.numbers import (
    BLANK,
    DAY,
    GRAINS,
    NUMBER,
    decimal_mark,
    grains,
    header_unit,
    number,
)
from offshop.support.arrays import Bools, Ints

PLAIN, DATE, DATE_TIME = range(3)
SPREADSHEET_DAYS = range(44_000, 51_000)  # 2020 to 2039
SPREADSHEET_EPOCH = instant(datetime(1899, 12, 30))


class Moments(NamedTuple):
    column: Column
    values: Ints  # (rows,) grains, which for dates count from the year 1; or BLANK
    kinds: Ints  # (rows,) PLAIN, DATE or DATE_TIME

    @property
    def dated(self) -> Bools:
        return self.kinds != PLAIN

    def since(self, origin: datetime | None, whole_days: bool = False) -> Ints:
        """Grains after the origin, or BLANK. With `whole_days`, a date alone means the end of that day."""
        values = self.values + DAY * (whole_days & (self.kinds == DATE))
        if origin is None:
            return np.where(self.dated, BLANK, values)
        return np.where(self.dated, values - instant(origin), values)


def moment(text: str, order: str | None, mark: str | None, unit: int = GRAINS) -> tuple[int, int]:
    """The value and the kind."""
    if text.isdecimal() or NUMBER["."].fullmatch(text) or NUMBER[","].fullmatch(text):
        return grains(number(text, mark), unit), PLAIN
    day, time = split(text)
    if not day_readings(day):
        raise CellError(f"{NOT_A_DATE}, nor a number")
    return day_start(day, order) + (time_of_day(time) if time else 0), DATE_TIME if time else DATE


def moments(column: Column, required: bool = True) -> Moments:
    order = column.spelling.dates or _evident_order(column)
    mark, unit = decimal_mark(column), header_unit(column.header)[1] or GRAINS
    pairs = column.convert(lambda text: moment(text, order, mark, unit), (BLANK, PLAIN), required)
    values, kinds = np.array(pairs, np.int64).reshape(-1, 2)[column.codes].T
    return Moments(column, values, kinds)


def _evident_order(column: Column) -> str | None:
    """The order that the column's dates show. Where there is none, that is one fault for the column."""
    doubtful = None
    for code, text in enumerate(column.texts):
        if text[:4].isdecimal():
            continue
        readings = day_readings(split(text)[0])
        if len(readings) == 1:
            return next(iter(readings))
        if doubtful is None and len(set(readings.values())) > 1:
            doubtful = code
    if doubtful is None:
        return None
    column.refuse(column.codes == doubtful, TWO_ORDERS)
    return "day-first"  # only so that the column's other faults can be found


def warn_of_serials(found: Moments) -> None:
    """A spreadsheet's dates turn into such numbers when their cells lose their format."""
    rows = np.flatnonzero(found.values != BLANK)
    if rows.size and np.isin(found.values[rows] // GRAINS, SPREADSHEET_DAYS).all():
        warn(found.column.place(rows[0]), "read as plain numbers; if these are dates, format them as dates")


def refuse_stray_numbers(columns: Iterable[Moments], origin: datetime | None) -> None:
    """A plain number is minutes after the origin, unless it stands among dates or seems to be one."""
    columns = list(columns)
    any_dates = any(found.dated.any() for found in columns)
    for found in columns:
        plain = ~found.dated & (found.values != BLANK)
        if any_dates:
            found.column.refuse(plain, "is a plain number among dates; write it like 2027-03-01 06:00")
        elif origin is not None:
            units, serial = found.values // GRAINS, (instant(origin) - SPREADSHEET_EPOCH) // DAY
            disguised = (abs(units - serial) < 366) | (units > 19_000_000)
            if disguised[plain].all():
                found.column.refuse(plain, "seems to be a date saved as a number; write it like 2027-03-01 06:00")
