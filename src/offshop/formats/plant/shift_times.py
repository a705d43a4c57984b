"""The times of day in a shifts table: 06:00, 6 pm, decimal hours such as 7.5, and 7.30 for half past."""

import re
from functools import partial

import numpy as np

from offshop.formats.cells.column import CellError, Column
from offshop.formats.cells.dates import time_of_day
from offshop.formats.cells.numbers import BLANK, DAY, HOUR, by_row
from offshop.support.arrays import Bools, Ints

DAY_OFF = ("closed", "off")
WITH_POINT = re.compile(r"(\d\d?)[.,](\d+)( ?[ap]\.?m\.?)?", re.IGNORECASE)
DECIMAL_MINUTES = {"5": "30", "25": "15", "50": "30", "75": "45"}
CLOCK_MINUTES = ("05", "10", "15", "20", "30", "35", "40", "45", "55")  # that nobody means as hundredths
# Spreadsheets keep a time of day as a moment of their day 0, and 24:00 as the start of day 1.
DAY_ZERO, DAY_ONE = re.compile(r"1899-12-3[01] "), re.compile(r"1900-01-01( 00:00(:00)?)?")
UNPADDED = re.compile(r"[1-9]([:.,][\d:]+)?")
NOON, EARLIEST_MORNING = 12 * HOUR, 5 * HOUR


def shift_times(opens: Column, closes: Column) -> tuple[Ints, Ints]:
    """Returns each row's times in grains after midnight, or BLANK."""
    fractions = {match[2] for text in opens.texts + closes.texts if (match := WITH_POINT.fullmatch(text))}
    parse = partial(_time, decimal=bool(fractions & {"5", "75"}), clock=bool(fractions & set(CLOCK_MINUTES)))
    starts, ends = by_row(opens, parse, False), by_row(closes, parse, False)
    works = (starts != BLANK) & (ends != BLANK)
    either = "could be morning or afternoon; add am or pm, or write two digits of the 24-hour clock, as in 03:30"
    closes.refuse(works & _unpadded(closes) & (ends < starts) & (ends + NOON > starts), either)
    if (works & (starts >= EARLIEST_MORNING)).any() and max(starts.max(), ends.max()) < NOON + HOUR:
        opens.refuse(works & _unpadded(opens) & (starts < EARLIEST_MORNING), either)
    return starts, ends


def _unpadded(column: Column) -> Bools:
    return np.array([bool(UNPADDED.fullmatch(text)) for text in column.texts])[column.codes]


def _time(text: str, decimal: bool, clock: bool) -> int:
    """Reads one cell. `decimal` and `clock` say what the table's cells show of the digits after a point."""
    if text.lower() in DAY_OFF:
        return BLANK
    if DAY_ONE.fullmatch(text):
        return DAY
    if not (match := WITH_POINT.fullmatch(text)):
        return time_of_day(DAY_ZERO.sub("", text))
    hour, digits, half = match.groups("")
    if not digits.strip("0"):
        minutes = "00"
    elif decimal and not clock and digits in DECIMAL_MINUTES and hour != "0":  # 0.5 is also a spreadsheet's noon
        minutes = DECIMAL_MINUTES[digits]
    elif clock and not decimal and len(digits) == 2:
        minutes = digits
    else:
        raise CellError("could be hours and minutes, or a decimal number; write it like 07:30")
    return time_of_day(f"{hour}:{minutes}{half}")
