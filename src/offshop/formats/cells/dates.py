"""Wall-clock dates and times in their many spellings, as grains since the year 1."""

import re
from datetime import date, datetime, timedelta
from functools import lru_cache

from offshop.formats.cells.column import CellError
from offshop.formats.cells.numbers import DAY, HOUR, MINUTE, SECOND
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
    r" ?(?:z|utc|gmt)?(?:[-+]\d\d:?(?:\d\d)?)?"
)
NOT_A_DATE = "is not a date such as 2027-03-01 06:00"
TWO_ORDERS = "fits two orders of day and month; pass --dates day-first or --dates month-first"


def instant(moment: datetime) -> int:
    return (moment.replace(tzinfo=None) - datetime.min) // timedelta(microseconds=1)


def as_datetime(grains: int) -> datetime:
    return datetime.min + timedelta(microseconds=int(grains))


def split(text: str) -> tuple[str, str]:
    """The date, and the time of day or nothing. A time zone is dropped: times are wall-clock times."""
    text = text.lower().replace("\u202f", " ")
    match = DATE_AND_TIME.fullmatch(text)
    return (match[1], match[2]) if match else (text, "")


@lru_cache(maxsize=2**17)
def time_of_day(text: str) -> int:
    """From 6, 06:00, 0600, 6:00:30 or 6 pm. The end of the day is 24:00."""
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
    """The start of the day, under each order of day and month that the text fits."""
    parts = re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b| of\b", "", text[:60]))
    digits = [part for part in parts if part.isdecimal()]
    words = [part for part in parts if not part.isdecimal() and word_among(part, WEEKDAYS) is None]
    month = word_among(words[0], MONTHS) if len(words) == 1 else None
    if month is not None and len(digits) == 2:
        year, day = digits if len(digits[0]) == 4 else digits[::-1]
        candidates = [(year, str(month + 1), day)] * 2
    elif words or len(digits) != 3:
        return {}
    else:
        first, second, third = digits
        candidates = (
            [(first, second, third)] * 2 if len(first) == 4 else [(third, second, first), (third, first, second)]
        )
    days = {order: _day(*candidate) for order, candidate in zip(DATE_ORDERS, candidates, strict=True)}
    return {order: start for order, start in days.items() if start is not None}


def _day(year: str, month: str, day: str) -> int | None:
    try:
        found = date(int(year) + 2000 * (len(year) == 2), int(month), int(day))
    except (ValueError, OverflowError):
        return None
    return (found.toordinal() - 1) * DAY if len(year) in (2, 4) else None


def word_among(word: str, names: tuple[str, ...], least: int = 3) -> int | None:
    """The place of the name that the word spells or abbreviates."""
    return next((at for at, name in enumerate(names) if len(word) >= least and name.startswith(word)), None)


def day_start(text: str, order: str | None) -> int:
    readings = day_readings(text)
    if not readings:
        raise CellError(NOT_A_DATE)
    if order is None and len(set(readings.values())) > 1:
        raise CellError(TWO_ORDERS)
    if order is not None and order not in readings:
        raise CellError(f"is not a {order} date")
    return readings[order] if order else next(iter(readings.values()))


def weekdays(text: str) -> list[int]:
    """Days from Monday as 0, out of `Mon`, `Mon-Fri`, `Sat, Sun`, `weekdays` or `daily`."""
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
