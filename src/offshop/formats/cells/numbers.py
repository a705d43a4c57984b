"""Numbers and durations, read exactly.

Times are counted in grains, GRAINS to the user's unit. Where that unit is a minute, a grain is a microsecond.
"""

import math
import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

import numpy as np

from offshop.formats.cells.column import CellError, Column, part_by_part
from offshop.formats.cells.sheet import StoredNumber
from offshop.formats.cells.spelling import DECIMAL_MARKS
from offshop.support.arrays import Bools, Floats, Ints
from offshop.support.limits import MAX_TICKS

GRAINS = MINUTE = 60_000_000
SECOND, HOUR, DAY = MINUTE // 60, 60 * MINUTE, 1440 * MINUTE
MILLISECOND = SECOND // 1000  # the finest time that a spreadsheet keeps
BLANK = int(np.iinfo(np.int64).min)  # an empty or faulty cell
UNITS = {
    word: unit
    for unit, words in {
        SECOND: "s sec secs second seconds",
        MINUTE: "m min mins minute minutes",
        HOUR: "h hr hrs hour hours",
        DAY: "d day days",
    }.items()
    for word in words.split()
}
HEADER_UNIT = re.compile(
    rf"(.*?)(?:^|[\s_,/(\[]+|(?-i:(?<=[a-z])(?=[A-Z])))(?:in[ _])?({'|'.join(UNITS)})\.?[)\]]?", re.IGNORECASE
)
UNIT_WORD = re.compile(r"(?<![^\W\d_])(hours?|hrs?|minutes|mins|mm(?=:ss)|seconds|secs?|days)(?![^\W\d_])")
OTHER_UNIT = re.compile(
    r"(?<![^\W\d_])(ms|millis\w*|weeks?|wks?|shifts?|stunden|std(?=\.?[)\]])|sek\w*|tagen?|heures|horas|ore|uren)"
    r"(?![^\W\d_])|(/|per) ?10+\b"
)
PER_PIECE = re.compile(
    r"(?:\s*/\s*|(?:^|[\s_]+|(?<=[(\[])|(?-i:(?<=[a-z])(?=P)))per[\s_]*)(?:piece|pce|pcs?|unit|part|each|ea)(?![a-z])\.?",
    re.IGNORECASE,
)
NUMBER = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(?:\d{{0,20}}|[1-9]\d{{0,2}}(?:[{other} '\u2019\u202f]\d{{3}}){{1,5}})"
        rf"(?:[{mark}]\d{{0,30}})?(?:[eE][-+]?\d\d?)?"
    )
    for mark, other in (".,", ",.")
}
HOURS_MINUTES = re.compile(r"(?:(\d{1,6}) ?d(?:ays?)?,? )?(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:[.,]\d{1,9})?))?(?: ?h)?")
AMOUNT = re.compile(r"([\d.,]+) ?([a-z]*)\.?,? ?")
DAYS = re.compile(r"[1-9][\d.,]* ?d(?:ays?)?(?![a-su-z])", re.IGNORECASE)
Grains = TypeVar("Grains", int, Ints)


def header_unit(header: str) -> tuple[str, int | None]:
    """Splits `Duration (h)` into `Duration` and an hour, and `Run (s/pc)` into `Run per piece` and a second."""
    rest, is_per_piece = PER_PIECE.subn("", unicodedata.normalize("NFKC", header))
    match = HEADER_UNIT.fullmatch(rest.strip())
    name, unit = (match[1], UNITS[match[2].casefold()]) if match and match[2].isascii() else (rest, None)
    return f"{name} per piece" if is_per_piece else name, unit


def time_unit(header: str) -> int | None:
    """Returns the unit of a column that is known to hold times, wherever its header names it: `Hours planned`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:200]).casefold()
    named = {UNITS.get(word, MINUTE) for word in UNIT_WORD.findall(spaced)}
    return header_unit(header)[1] or (named.pop() if len(named) == 1 else None)


def length_unit(column: Column, is_dated: bool) -> int | None:
    """Returns the unit of a column of lengths. Where bare numbers would wrongly count as minutes, that is a fault."""
    unit, other = time_unit(column.header), OTHER_UNIT.search(column.header[:200].casefold())
    doubt = column.header if other and (unit is None or other[2]) else "" if unit else column.unit_above
    if is_dated and doubt:
        is_bare = np.array([is_number(text) and bool(text.strip("0.,")) for text in column.texts])[column.codes]
        if is_bare.any():
            remedy = "give the times in hours, minutes or seconds, and end the header in (h), (min) or (s)"
            column.fault(int(is_bare.argmax()), f"{doubt!r} names a unit that is not read; {remedy}")
    return unit


def _readings(text: str) -> dict[str, Fraction]:
    """Reads a number under each decimal mark that it fits."""
    text = text.replace("\u2212", "-")
    return {
        mark: Fraction(re.sub(rf"[^-+\deE{mark}]", "", text).replace(",", "."))
        for mark in ".,"
        if NUMBER[mark].fullmatch(text)
    }


def is_number(text: str) -> bool:
    return bool(text.isdecimal() or NUMBER["."].fullmatch(text) or NUMBER[","].fullmatch(text))


def number(text: str, mark: str | None) -> Fraction | int:
    """Reads a number exactly. The decimal `mark` is needed only for the likes of 1,234."""
    if text.isdecimal() and len(text) <= 20:
        return int(text)
    readings = _readings(text)
    if isinstance(text, StoredNumber):
        mark = "."
    if not readings:
        raise CellError("is not a number")
    if len(set(readings.values())) == 1:
        return readings.popitem()[1]
    if mark is None:
        either = " or ".join(f"{float(value):.15g}" for value in readings.values())
        raise CellError(f"could be {either}; pass --decimal point or --decimal comma")
    return readings[mark]


def decimal_mark(column: Column) -> str | None:
    """Returns the decimal mark that the user named, or else the one that the column's cells show."""
    if column.spelling.decimal:
        return DECIMAL_MARKS[column.spelling.decimal]
    written = [text for text in column.texts if not isinstance(text, StoredNumber)]
    amounts = re.findall(r"\d+[.,][\d.,]+", "\n".join(text for text in written if len(text) < 40 and ":" not in text))
    fits = [[mark for mark in ".," if NUMBER[mark].fullmatch(amount)] for amount in amounts]
    evident = {marks[0] for marks in fits if len(marks) == 1}
    if not evident and column.sheet.has_decimal_points and not any("," in amount for amount in amounts):
        return "."
    return evident.pop() if len(evident) == 1 else None


def to_the_second(time: Grains) -> Grains:
    """Rounds up to the second a time that is finer than milliseconds."""
    return time + (time % MILLISECOND != 0) * (-time % SECOND)


def grains(value: Fraction | int, unit: int = GRAINS, rounded: bool = False) -> int:
    """Converts a number of units. With `rounded`, what is finer than milliseconds goes up to the second."""
    exact: Fraction | int = value * unit
    if not -MAX_TICKS * GRAINS <= exact <= MAX_TICKS * GRAINS:
        raise CellError(f"is beyond the limit of {MAX_TICKS:,}")
    if isinstance(exact, int):
        return to_the_second(exact) if rounded else exact
    # Spreadsheets compute 0.1 + 0.2 and 1/3 to fifteen digits, and mean the round value.
    for coarse in (round(exact, -3), round(exact)):
        if abs(exact - coarse) * 10**14 <= abs(exact):
            return to_the_second(int(coarse)) if rounded else int(coarse)
    if rounded:
        return math.ceil(exact / SECOND) * SECOND
    raise CellError("has too many decimals to be scheduled exactly; round it to six or fewer")


def duration(text: str, mark: str | None, unit: int | None = None, rounded: bool = False) -> int:
    """Returns whole grains, from 90, 1.5h, 1h 30m, 1h30, 01:30 or PT1H30M. `unit` is the header's."""
    return grains(exact_duration(text, mark, unit), 1, rounded)


def exact_duration(text: str, mark: str | None, unit: int | None = None) -> Fraction | int:
    """Returns grains without rounding, for a time that is yet to be multiplied."""
    if text.startswith(("-", "\u2212")) and re.search("[1-9]", text):
        raise CellError("is negative")
    if is_number(text):
        return number(text, mark) * (unit or GRAINS)
    text = text.lower()
    if clock := HOURS_MINUTES.fullmatch(text):
        days, hours, minutes, seconds = (Fraction(part.replace(",", ".")) for part in clock.groups("0"))
        length = (days * 24 + hours) * 60 + minutes + seconds / 60
        if unit not in (None, HOUR) and re.fullmatch(r"\d+:\d\d", text):
            if unit != MINUTE:
                raise CellError("could be hours and minutes, or minutes and seconds; write it like 1h 30m")
            length /= 60
        return length * GRAINS
    if re.fullmatch(r"p(\d+d)?(t[\d.hms]+)?", text):
        text = text[1:].replace("t", "")
    text = re.sub(r"(?<=h) ?([0-5]\d)$", r"\1m", text)
    amounts = AMOUNT.findall(text[:60])
    if not amounts or AMOUNT.sub("", text[:61]) or any(word not in UNITS for _, word in amounts):
        raise CellError("is not a duration such as 90, 1.5h or 01:30")
    return sum(number(amount, mark) * UNITS[word] for amount, word in amounts)


@part_by_part
def durations(column: Column, required: bool = True, rounded: bool = False) -> Ints:
    """Returns each row's duration in grains, or BLANK. `rounded` is for a dated plant."""
    mark, unit = decimal_mark(column), length_unit(column, is_dated=rounded)
    return by_row(column, lambda text: duration(text, mark, unit, rounded), required)


@part_by_part
def in_days(column: Column) -> Bools:
    """Marks the rows whose duration counts days, by its own word or by the header's."""
    bare_days = time_unit(column.header) == DAY
    marks = [DAYS.search(text) or (bare_days and is_number(text) and re.search("[1-9]", text)) for text in column.texts]
    return np.array(list(map(bool, marks)))[column.codes]


@part_by_part
def numbers(column: Column, required: bool = True) -> Floats:
    """Reads each row's number, or NaN."""
    mark = decimal_mark(column)
    return np.array(column.convert(lambda text: float(number(text, mark)), np.nan, required))[column.codes]


def by_row(column: Column, parse: Callable[[str], int], required: bool) -> Ints:
    return np.array(column.convert(parse, BLANK, required), np.int64)[column.codes]
