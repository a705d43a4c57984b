"""From a log, and the optional routing and jobs tables, to bookings."""

from typing import Any

import numpy as np

from offshop.formats.cells.column import Column
from offshop.formats.cells.dates import TIME_OF_DAY, time_of_day
from offshop.formats.cells.faults import Faults, warn
from offshop.formats.cells.moments import DATE, Moments, moments, refuse_stray_numbers, warn_of_serials
from offshop.formats.cells.numbers import BLANK, DAY, by_row, numbers
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.table import Table
from offshop.formats.plant.jobs import MAX_WEIGHT
from offshop.formats.plant.timeline import NEVER
from offshop.formats.records import record_table
from offshop.formats.text import listing
from offshop.logs.bookings import NAMED, Bookings, Names, Route
from offshop.logs.layouts import JOBS, LOG, ROUTING
from offshop.shop import InputError
from offshop.support.arrays import Ints
from offshop.support.errors import unknown_name


def read_bookings(log: Any, routing: Any, jobs: Any, spelling: Spelling) -> tuple[Bookings, list[str]]:
    """The bookings, and the log's columns that are not used."""
    for name in (spelling.columns or {}).values():
        if not LOG.claims([name], None):
            raise unknown_name("column", name, LOG.names)
    faults = Faults()
    table = record_table(log, "log", LOG, spelling, faults)
    if not table.rows:
        raise InputError(f"{table.place}: the log has a header but no rows")
    start, end = _times(table)
    facts = _job_facts(table, start)
    if jobs is not None:
        _join(facts, table, record_table(jobs, "jobs", JOBS, spelling, faults), start)
    routes = [] if routing is None else _routes(record_table(routing, "routing", ROUTING, spelling, faults))
    faults.raise_if_any()

    for name in NAMED:
        table[name].warn_of_lookalikes()
    names = {name: Names.of(table[name].texts, table[name].codes) for name in NAMED}
    for name, other in (("step", "activity"), ("activity", "step")):
        if not _filled(table[name]):
            names[name] = names[other]
    columns: dict[str, Any] = names | facts | {"start": start.values, "end": end}
    dated = bool(start.dated.any())
    return Bookings(table.place, dated, routes, table["job"].row_numbers, **columns), table.unused


def _filled(column: Column) -> bool:
    return any(column.texts)


def _times(table: Table) -> tuple[Moments, Ints]:
    start_day = table["start_date"] if _filled(table["start_date"]) else table["date"]
    end_day = table["end_date"] if _filled(table["end_date"]) else start_day
    for name in ("start", "end"):
        if not _filled(table[name]) and not _filled(table[f"{name}_date"]):
            raise InputError(
                f"{table.place}: no column holds the {name} of each booking; "
                f'say which of {listing(table.unused) or "them"} it is with --column "YOUR HEADER={name}"'
            )
    start = _stamps(table["start"], start_day)
    same_days = end_day is start_day and _holds_times_of_day(table["end"], end_day)
    end = _stamps(table["end"], end_day, start if same_days else None)
    refuse_stray_numbers([start, end], None)
    if not start.dated.any():
        warn_of_serials(start)
        start.column.refuse((start.values != BLANK) & (start.values < 0), "is negative; count from 0")
    if not table["job"].faults.count:  # dates that were misread would seem to run backwards
        backwards = (end.values != BLANK) & (end.values < start.values)
        end.column.refuse(backwards, "is before the booking's start; correct it, or empty it to skip the row")
    return start, end.values


def _holds_times_of_day(times: Column, days: Column) -> bool:
    return _filled(days) and any(TIME_OF_DAY.fullmatch(text.lower()) or text.isdecimal() for text in times.texts[:5])


def _stamps(times: Column, days: Column, after: Moments | None = None) -> Moments:
    """From one column, or from a date beside a time of day. `after` is a start that shares the date."""
    if not _filled(times):
        return moments(days, required=False)
    if not _holds_times_of_day(times, days):
        return moments(times, required=False)
    day, time = after or moments(days, required=False), by_row(times, time_of_day, required=False)
    given = (day.values != BLANK) & (time != BLANK)
    values = np.where(given, day.values // DAY * DAY + time, BLANK)
    if after is not None:
        values += DAY * (given & (values < after.values))  # a booking that crosses midnight
    return Moments(times, values, day.kinds)


def _job_facts(table: Table, start: Moments) -> dict[str, Any]:
    release, due = moments(table["release"], required=False), moments(table["due"], required=False)
    for found in (release, due):
        stray = (found.values != BLANK) & (found.dated != start.dated.any())
        found.column.refuse(stray, "must be a date if the log has dates, and a plain number if it has not")
    weight = numbers(table["weight"], required=False)
    table["weight"].refuse((weight < 0) | (weight > MAX_WEIGHT), f"is not within 0 to {MAX_WEIGHT:,}")
    due_by = np.where(due.dated & (due.values >= NEVER), BLANK, due.values + DAY * (due.kinds == DATE))
    return {"release": release.values.copy(), "due": due_by, "weight": weight}


def _join(facts: dict[str, Any], log: Table, jobs: Table, start: Moments) -> None:
    """What the jobs table says outranks the log's own columns."""
    jobs.warn_of_unused()
    listed: dict[str, int] = {}
    for row, name in enumerate(jobs["job"].names()):
        if listed.setdefault(name, row) != row:
            jobs["job"].fault(row, f"order {name} is already in row {jobs['job'].row_numbers[listed[name]]}")
    rows = np.array([listed.get(name, -1) for name in log["job"].texts])[log["job"].codes]
    if (rows < 0).all():
        jobs["job"].faults.add(jobs.place, f"names none of the log's orders: {listing(log['job'].texts, 3)}")
        return
    if missing := [name for name in log["job"].texts if name and name not in listed]:
        warn(jobs.place, f"orders of the log that are not listed: {listing(missing)}")
    for name, values in _job_facts(jobs, start).items():
        given = (rows >= 0) & (values[rows] > BLANK)
        facts[name][given] = values[rows[given]]


def _routes(table: Table) -> list[Route]:
    table.warn_of_unused()
    if not _filled(table["activity"]) and not _filled(table["step"]):
        table["machine"].faults.add(table.place, "a routing table needs a column for the activity or the step")
    return list(map(Route, *(table[name].names(required=name == "machine") for name in Route._fields)))
