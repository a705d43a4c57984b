from datetime import datetime, timedelta

import pytest

from offshop.formats import parse_duration, parse_moment
from offshop.formats.cells.dates import weekdays
from offshop.shop import Clock, InputError

CLOCK = Clock(1, datetime(2027, 3, 15))


@pytest.mark.parametrize(
    "value",
    [90, 90.0, "90", "1.5h", "1,5 h", "01:30", "1:30:00", "1h30", "1h 30m", "1 hour 30 minutes",
     "90 min", "5400s",
     "PT1H30M", "0 days 01:30:00", "9e1", "90.00000000000001", timedelta(minutes=90)],
)  # fmt: skip
def test_spellings_of_ninety_minutes(value):
    assert parse_duration(CLOCK, value) == 90


@pytest.mark.parametrize("value", ["-5", "-1h", "soon", "1:75", "3 weeks", "", "1e50", "1.2.3", timedelta(hours=-1)])
def test_what_is_not_a_duration(value):
    with pytest.raises(InputError):
        parse_duration(CLOCK, value)


@pytest.mark.parametrize(
    "value",
    ["2027-03-15 14:30", "2027-03-15T14:30:00", "20270315T1430", "2027/03/15 14:30:00.000",
     "15.03.2027 14:30", "3/15/27 2:30 PM", "15-Mar-2027 14:30", "Monday, March 15th, 2027 at 2:30pm",
     "15 March 2027, 14h30", datetime(2027, 3, 15, 14, 30), 870],
)  # fmt: skip
def test_spellings_of_a_moment(value):
    assert parse_moment(CLOCK, value) == 14 * 60 + 30


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("03/04/2027", "--dates"),
        ("2027-03-15T14:30Z", "--zone"),
        ("2027-02-30", "not a date"),
        ("2027-03-15 25:00", "time of day"),
    ],
)
def test_what_is_not_a_moment(value, message):
    with pytest.raises(InputError, match=message):
        parse_moment(CLOCK, value)


def test_a_moment_may_lie_before_the_start():
    assert parse_moment(CLOCK, "03/04/2027", dates="month-first") == -11 * 1440


def test_a_moment_between_ticks_is_rounded_up_aloud():
    with pytest.warns(UserWarning, match="rounded up"):
        assert parse_moment(CLOCK, "2027-03-15 00:01:10") == 2


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Mon-Fri", "01234"),
        ("sunday to Thursday", "60123"),
        ("Sat, Sun", "56"),
        ("Tues", "1"),
        ("weekdays", "01234"),
    ],
)
def test_days_of_the_week(text, days):
    assert weekdays(text) == list(map(int, days))
