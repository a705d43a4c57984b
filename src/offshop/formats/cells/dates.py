"""Wall-clock dates and times in their many spellings, as grains since the year 1."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import lru_cache

from offshop.formats.cells.column import CellError
from offshop.formats.cells.numbers import BLANK, DAY, HOUR, MINUTE, SECOND
from offshop.formats.cells.spelling import DATE_ORDERS

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
TIME = r"(\d\d?)(?:[:h](\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?|h)? ?(?:([ap])\.?m\.?)?"
TIME_OF_DAY = re.compile(TIME)
DATE_AND_TIME = re.compile(
    rf"(.{{6,40}}?)(?:t|,? +(?:at )?)(?=\d\d?(?:[:h]| ?[ap]\.?m))({TIME})"
    r" ?(?P<utc>z|utc|gmt)?(?:(?P<sign>[-+])(?P<hours>[01]?\d):?(?P<minutes>[0-5]\d)?)?"
)
UNDASHED = re.compile(
    r"(1899|19\d\d|2[01]\d\d|9999)(\d\d)(\d\d)(?:[T ]?(\d\d):?(\d\d)(?::?(\d\d))?(Z|[-+][\d:]{2,5})?)?"
)
# What databases, and spreadsheets that show 0 as a date, write for no date.
ZERO_DATE = re.compile(r"(0+[-./]0+[-./]0+|1900-01-00|0?[01][-./]0?0[-./]1900|00[-./]01[-./]1900)\b")
NOT_A_DATE = "is not a date such as 2027-03-01 06:00"


def instant(moment: datetime) -> int:
    return (moment.replace(tzinfo=None) - datetime.min) // timedelta(microseconds=1)


def as_datetime(grains: int) -> datetime:
    return datetime.min + timedelta(microseconds=int(grains))


def split(text: str) -> tuple[str, str, int]:
    """Returns the date, the time of day or nothing, and the offset from UTC or BLANK."""
    text = text.lower().replace("\u202f", " ")
    if not (match := DATE_AND_TIME.fullmatch(text)):
        return text, "", BLANK
    if not match["sign"]:
        return match[1], match[2], 0 if match["utc"] else BLANK
    offset = int(match["hours"]) * HOUR + int(match["minutes"] or 0) * MINUTE
    return match[1], match[2], -offset if match["sign"] == "-" else offset


def with_dashes(text: str) -> str | None:
    """Respells 20270315 or 20270315T0600 as an ISO date. Returns None for anything else."""
    if not (match := UNDASHED.fullmatch(text)) or _day(*match.groups()[:3]) is None:
        return None
    year, month, day, hour, minute, second, offset = match.groups("")
    return f"{year}-{month}-{day}" + (f" {hour}:{minute}:{second or '00'}{offset}" if hour else "")


@lru_cache(maxsize=2**17)
def time_of_day(text: str) -> int:
    """Reads 6, 06:00, 0600, 6:00:30 or 6 pm as grains after midnight. The end of the day is 24:00."""
    match = TIME_OF_DAY.fullmatch(re.sub(r"^(\d\d?)(\d\d)$", r"\1:\2", text.lower().replace("\u202f", " ")))
    if match:
        hour, minute, second = (int(part or 0) for part in match.groups()[:3])
        half = match[5]
        hours = hour % 12 + 12 * (half == "p") if half else hour
        total = hours * HOUR + minute * MINUTE + second * SECOND + int((match[4] or "").ljust(6, "0")[:6])
        if minute < 60 and second < 60 and total <= DAY and not (half and hour > 12):
            return total
    raise CellError("has no time of day such as 06:00 or 2:30 pm")


@lru_cache(maxsize=2**14)
def day_readings(text: str) -> dict[str, int]:
    """Reads the start of a day, under each order of day and month that the text fits."""
    parts = re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b| of\b", "", text[:60]))
    digits = [part for part in parts if part.isdecimal()]
    words = [part for part in parts if not part.isdecimal() and word_among(part, WEEKDAYS) is None]
    month = word_among(words[0], MONTHS) if len(words) == 1 else None
    if month is not None and len(digits) == 2:
        year, day = digits if len(digits[0]) == 4 else digits[::-1]
        candidates = [(year, str(month + 1), day)] * 3
    elif words or len(digits) != 3:
        return {}
    else:
        first, second, third = digits
        candidates = [(third, second, first), (third, first, second), (first, second, third)]
        if len(first) == 4:
            candidates = candidates[-1:] * 3
    days = {order: _day(*candidate) for order, candidate in zip(DATE_ORDERS, candidates, strict=True)}
    return {order: start for order, start in days.items() if start is not None}


def _day(year: str, month: str, day: str) -> int | None:
    try:
        found = date(int(year) + 2000 * (len(year) == 2), int(month), int(day))
    except (ValueError, OverflowError):
        return None
    return (found.toordinal() - 1) * DAY if len(year) in (2, 4) else None


def word_among(word: str, names: tuple[str, ...], least: int = 3) -> int | None:
    """Finds the place of the name that the word spells or abbreviates."""
    return next((at for at, name in enumerate(names) if len(word) >= least and name.startswith(word)), None)


def which_order(orders: Iterable[str]) -> str:
    return f"fits several orders of day, month and year; pass {' or '.join(f'--dates {order}' for order in orders)}"


def day_start(text: str, order: str | None) -> int:
    readings = day_readings(text)
    if not readings:
        raise CellError(NOT_A_DATE)
    if order is None and "-" not in text and len(readings) > 1:  # only 27-03-15 is commonly year-first
        readings = {name: day for name, day in readings.items() if name != "year-first"}
    if order is None and len(set(readings.values())) > 1:
        raise CellError(which_order(readings))
    if order is not None and order not in readings:
        raise CellError(f"is not a {order} date")
    return readings[order] if order else next(iter(readings.values()))


def weekdays(text: str) -> list[int]:
    """Reads `Mon`, `Mon-Fri`, `Sat, Sun`, `weekdays` or `daily` as days, with Monday as 0."""
    text = re.sub(r"\s*(?:[-\u2013\u2014]|\.\.|\b(?:to|through|thru)\b)\s*", "-", text.lower()[:200])
    text = re.sub(r"\b(daily|all( days)?|every ?day)\b|\*", "mon-sun", text)
    text = re.sub(r"\bweekends?\b", "sat-sun", re.sub(r"\b(week|work)days?\b", "mon-fri", text))
    days = []
    for span in re.findall(r"[^\s,;/&+]+", text.replace(" and ", ",").replace(".", "")):
        ends = [word_among(word.removesuffix("s"), WEEKDAYS, least=2) for word in span.split("-")]
        if len(ends) > 2 or None in ends:
            break
        first, last = ends[0] or 0, ends[-1] or 0
        days += [(first + later) % 7 for later in range((last - first) % 7 + 1)]
    else:
        if days:
            return days
    raise CellError("is not a day such as Mon, Mon-Fri or daily")
