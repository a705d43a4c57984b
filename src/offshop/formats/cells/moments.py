"""Columns of moments, which are dates or plain numbers."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from offshop.formats.cells.column import CellError, Column
from offshop.formats.cells.dates import (
    NOT_A_DATE,
    ZERO_DATE,
    as_datetime,
    day_readings,
    day_start,
    instant,
    split,
    time_of_day,
    which_order,
    with_dashes,
)
from offshop.formats.cells.numbers import BLANK, DAY, GRAINS, decimal_mark, grains, header_unit, is_number, number
from offshop.formats.cells.zones import NEEDS_ZONE, offset_text, on_wall_clock, real_instant, real_times
from offshop.support.arrays import Bools, Ints

PLAIN, DATE, DATE_TIME = range(3)
SPREADSHEET_DAYS = range(44_000, 51_000)  # 2020 to 2039
SPREADSHEET_EPOCH = instant(datetime(1899, 12, 30))
# Planning systems write their calendar's first or last day where they mean no date.
LONG_AGO, FAR_AHEAD = instant(datetime(1905, 1, 1)), instant(datetime(2099, 12, 31))
UNIX_EPOCH = instant(datetime(1970, 1, 1))
DECADE = 3653 * DAY


class Moments(NamedTuple):
    column: Column
    values: Ints  # (rows,) grains, which for dates count from the year 1 on the plant's wall clock; or BLANK
    kinds: Ints  # (rows,) PLAIN, DATE or DATE_TIME
    offsets: Ints | None = None  # (rows,) from UTC: the zone's, or else as written, or else BLANK

    @property
    def dated(self) -> Bools:
        return self.kinds != PLAIN

    @property
    def placeholders(self) -> Bools:
        none = self.dated & ((self.values < LONG_AGO) | (self.values >= FAR_AHEAD) | (self.values == UNIX_EPOCH))
        # Among later dates, so is the Unix epoch on a local clock, such as 1970-01-01 01:00.
        has_later = (self.dated & ~none & (self.values > UNIX_EPOCH + DECADE)).any()
        return none | (self.dated & has_later & (abs(self.values - UNIX_EPOCH) < DAY))

    def without_placeholders(self, start: datetime | None = None) -> "Moments":
        """Empties the likes of 1900-01-01 and 9999-12-31, and the turn of any year a decade from the plan's start."""
        none = self.placeholders
        if start is not None:
            for value in np.unique(self.values[self.dated & ~none & (abs(self.values - instant(start)) > DECADE)]):
                if as_datetime(value).strftime("%m-%d") in ("01-01", "12-31"):
                    none |= self.values == value
        return self._replace(values=np.where(none, BLANK, self.values), kinds=np.where(none, PLAIN, self.kinds))

    def real(self, whole_days: bool = False) -> Ints:
        """Returns values whose differences are true lengths: in UTC, where the column was read with a zone.

        With `whole_days`, a date alone means the end of that day.
        """
        values = self.values + DAY * (whole_days & (self.kinds == DATE))
        if zone := self.column.spelling.zone:
            offsets = np.full_like(values, BLANK) if self.offsets is None else self.offsets
            given = self.dated & (self.values != BLANK)
            known, unknown = given & (offsets != BLANK), given & (offsets == BLANK)
            values[known] -= offsets[known]
            values[unknown] = real_times(values[unknown], zone)
        return values

    def since(self, origin: datetime | None, whole_days: bool = False) -> Ints:
        """Returns the grains that really pass from the origin, or BLANK."""
        values = self.real(whole_days)
        if origin is None:
            return np.where(self.dated, BLANK, values)
        return np.where(self.dated, values - real_instant(origin, self.column.spelling.zone), values)


def moment(
    text: str, order: str | None, mark: str | None, unit: int = GRAINS, zone: str | None = None
) -> tuple[int, int, int]:
    """Returns a cell's value, kind and offset, as `Moments` holds them."""
    if is_number(text):
        return grains(number(text, mark), unit), PLAIN, BLANK
    if ZERO_DATE.match(text):
        return 0, DATE, BLANK
    day, time, offset = split(text)
    if not day_readings(day):
        raise CellError(f"{NOT_A_DATE}, nor a number")
    if not time:
        return day_start(day, order), DATE, BLANK
    value = day_start(day, order) + time_of_day(time)
    if zone:
        value, offset = on_wall_clock(value, offset, zone)
    return value, DATE_TIME, offset


def moments(column: Column, required: bool = True) -> Moments:
    """Reads a column by itself."""
    return moments_together({column: required})[0]


def moments_together(
    required: Mapping[Column, bool], near: datetime | None = None, undashed: bool = True
) -> list[Moments]:
    """Reads columns under one order of day, month and year, which any of them may show.

    Without `undashed`, 20270315 is a plain number.
    """
    order = settled_order(list(required), near)
    return [moments_in_order(column, needed, order, undashed) for column, needed in required.items()]


def moments_in_order(column: Column, required: bool, order: str | None, undashed: bool = True) -> Moments:
    mark, unit, zone = decimal_mark(column), header_unit(column.header)[1] or GRAINS, column.spelling.zone
    dashed = _undashed_dates(column) if undashed else {}
    cells = column.convert(
        lambda text: moment(dashed.get(text, text), order, mark, unit, zone), (BLANK, PLAIN, BLANK), required
    )
    return Moments(column, *np.array(cells, np.int64).reshape(-1, 3)[column.codes].T)


def _undashed_dates(column: Column) -> dict[str, str]:
    """Respells the likes of 20270315, unless most of the column's numbers cannot be dates."""
    dates = {text: dashed for text in column.texts if len(text) >= 8 and (dashed := with_dashes(text))}
    zeros = [text for text in column.texts if (text.isdecimal() and text.strip("0") == "") or text == "99999999"]
    others = sum(text.isdecimal() and text not in dates for text in column.texts) - len(zeros)
    return dates | dict.fromkeys(zeros, "0000-00-00") if dates and len(dates) >= others else {}


def settled_order(columns: Sequence[Column], near: datetime | None = None) -> str | None:
    """Returns the order that the user gave or that the dates show. Where there is none, that is one fault.

    `near` is a time close to the dates; by default, the present.
    """
    if not columns or columns[0].spelling.dates:
        return columns[0].spelling.dates if columns else None
    cells = [
        (column, code, day, readings)
        for column in columns
        for code, text in enumerate(column.texts)
        if not (text[:4].isdecimal() or text.isdecimal())
        and (readings := day_readings(day := split(text)[0]))
        and min(readings.values()) >= LONG_AGO
    ]
    if not cells:
        return None
    orders = list(cells[0][-1])
    for *_, readings in cells:  # a date that fits none of the orders so far is reported when it is read
        orders = [order for order in orders if order in readings] or orders

    def farthest(order: str) -> int:
        present = instant(near or datetime.now())
        return max(abs(readings[order] - present) for *_, readings in cells if order in readings)

    if "year-first" in orders[1:]:
        # Few write 15/03/27 for a day in 2015, so that reading counts only if it is the nearer one. With dashes,
        # as in ISO dates, it counts if it is at most a year farther.
        allowance = 366 * DAY if "-" in cells[0][2] else 0
        if farthest("year-first") > min(map(farthest, orders[:-1])) + allowance:
            orders.pop()
    for column, code, _, readings in cells:
        if len({readings[order] for order in orders if order in readings}) > 1:
            column.refuse(column.codes == code, which_order(orders))
            break
    return orders[0]  # after a fault, only so that the other faults can be found


def seem_serials(found: Moments) -> bool:
    """Says whether the column holds the numbers that a spreadsheet's dates become when they lose their format."""
    days = found.values[found.values != BLANK] // GRAINS
    return bool(days.size and np.isin(days, SPREADSHEET_DAYS).all())


def refuse_stray_numbers(columns: Iterable[Moments], origin: datetime | None) -> None:
    """Refuses plain numbers that stand among dates or seem to be dates. Others are minutes after the origin."""
    columns = list(columns)
    any_dates = any(found.dated.any() for found in columns)
    for found in columns:
        plain = ~found.dated & (found.values != BLANK)
        if any_dates:
            found.column.refuse(plain, "is a plain number among dates; write it like 2027-03-01 06:00")
        elif origin is not None and _seem_dates(found.values[plain] // GRAINS, origin):
            found.column.refuse(plain, "seems to be a date saved as a number; write it like 2027-03-01 06:00")


def _seem_dates(numbers: Ints, origin: datetime) -> bool:
    """Recognises a spreadsheet's 46461, a year-first 270315, and 15032027 or a Unix time."""
    serial = abs(numbers - (instant(origin) - SPREADSHEET_EPOCH) // DAY) < 3 * 366
    month, day = numbers // 100 % 100, numbers % 100
    year_first = (abs(numbers // 10_000 - origin.year % 100) <= 1) & (month >= 1) & (month <= 12) & (day <= 31)
    return bool((serial | year_first | (numbers > 1_000_000)).all())


def refuse_mixed_offsets(columns: Iterable[Moments], expected: int | None = None) -> int | None:
    """Without a zone, refuses times whose offsets from UTC differ, or that have one beside times that have none.

    Returns the offset that they share, which is BLANK for none, or None if there are no times. `expected` is that
    of times read earlier.
    """
    for found in columns:
        timed = (found.kinds == DATE_TIME) & ~found.placeholders
        if found.column.spelling.zone or found.offsets is None or not timed.any():
            continue
        expected = int(found.offsets[timed][0]) if expected is None else expected
        if (differs := timed & (found.offsets != expected)).any():
            row = int(differs.argmax())
            clash = offset_clash(int(found.offsets[row]), expected)
            found.column.fault(row, f"{found.column.text(row)!r} {clash}")
    return expected


def offset_clash(offset: int, expected: int) -> str:
    """Words the fault of a time with one offset among times with another."""
    own, others = ("no offset" if each == BLANK else f"the offset {offset_text(each)}" for each in (offset, expected))
    return f"has {own} from UTC, but the start or other times have {others}; {NEEDS_ZONE}"
