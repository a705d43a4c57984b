"""Writes log.csv: eight invented weeks of a small machine shop, booked as untidily as real ones are.

python examples/make_log.py
"""

import csv
from datetime import timedelta
from pathlib import Path

import numpy as np

import offshop
from offshop.data.plants import DAY, MONDAY
from offshop.shop import Calendar, Clock, Shop

ORDERS, DAYS = 110, 56
STATIONS = ("Saw 1", "Lathe 2", "Lathe 3", "Mill 4", "Grinder 5", "Inspection", "Inspection", "Packing")
WORK = {  # each activity's stations, and its usual minutes
    "Sawing": ((0,), 90),
    "Turning": ((1, 2), 620),
    "Milling": ((3,), 420),
    "Grinding": ((4,), 300),
    "Checking": ((5, 6), 170),
    "Packing": ((7,), 60),
}
ROUTES = {
    "Shaft": ("Sawing", "Turning", "Checking", "Grinding", "Checking", "Packing"),
    "Flange": ("Sawing", "Turning", "Milling", "Checking", "Packing"),
    "Bracket": ("Milling", "Checking", "Milling", "Grinding", "Packing"),
    "Bush": ("Turning", "Checking", "Turning", "Packing"),
}
WORKING_DAYS = (0, 1, 2, 3, 6)  # Sunday to Thursday
CLOSING_HOURS = (15, 23, 23, 23, 15, 15, 15, 15)


def invented_shop(rng, parts):
    def options(activity):
        stations, minutes = WORK[activity]
        return dict.fromkeys(stations, minutes if activity == "Packing" else int(minutes * rng.lognormal(0, 0.55)))

    return Shop.from_jobs(
        [[options(activity) for activity in ROUTES[part]] for part in parts],
        release=np.sort(rng.integers(0, (DAYS + 7) * DAY, len(parts))),
        calendars=tuple(
            Calendar(tuple((day * DAY + 7 * 60, day * DAY + hour * 60) for day in WORKING_DAYS))
            for hour in CLOSING_HOURS
        ),
        clock=Clock(1, MONDAY),
    )


def bookings(rng, calendar, start, end):
    """One for each shift that the work touches, with a few slips."""
    for week in range(start // (7 * DAY), end // (7 * DAY) + 1):
        for opens, closes in np.array(calendar.shifts) + week * 7 * DAY:
            begins, ends, slip = max(start, opens), min(end, closes), rng.random()
            if begins < ends:
                yield begins, ends + 25 * (slip < 0.08)  # booked off late, into the next piece of work
                if slip > 0.97:
                    yield (begins, ends) if slip > 0.985 else (ends, ends)


def rows():
    rng = np.random.default_rng(4)
    parts = rng.choice(list(ROUTES), ORDERS)
    shop = invented_shop(rng, parts)
    run = offshop.solve(shop, method="rule", rule="random").schedule
    activities = [activity for part in parts for activity in ROUTES[part]]
    for operation, (job, station) in enumerate(zip(shop.operation_job, run.machine, strict=True)):
        activity, resource, end = activities[operation], STATIONS[station], run.end[operation]
        name = f"{activity} - {resource}" if resource[-1].isdigit() else activity
        spans = bookings(rng, shop.calendars[station], run.start[operation], end)
        for span in [(end // DAY * DAY, end // DAY * DAY + 60)] if activity == "Packing" else spans:
            if 7 * DAY <= span[0] < (DAYS + 7) * DAY:  # the export cuts orders off at both ends
                times = (f"{MONDAY + timedelta(minutes=int(time)):%Y-%m-%d %H:%M}" for time in span)
                yield f"{job + 701:05}", parts[job], name, resource, *times


if __name__ == "__main__":
    with Path(__file__).with_name("log.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [("Order", "Part", "Activity", "Resource", "Start", "End"), *rows()]
        )
