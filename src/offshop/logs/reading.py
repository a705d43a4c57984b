"""From a log, and the optional routing and jobs tables, to bookings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from offshop.formats.cells.column import NOTHING, Column, tidy
from offshop.formats.cells.faults import Faults, warn
from offshop.formats.cells.moments import DATE, moments_in_order, refuse_mixed_offsets, settled_order
from offshop.formats.cells.numbers import BLANK, DAY, numbers
from offshop.formats.cells.spelling import IGNORE, Spelling
from offshop.formats.cells.table import Layout, Table, find_table, key
from offshop.formats.plant.jobs import MAX_WEIGHT
from offshop.formats.records import record_table
from offshop.formats.text import listing, shown
from offshop.logs.bookings import BOOKING, LEFT_OUT, NAMED, Bookings, Names, Route
from offshop.logs.events import lifecycle_column, paired
from offshop.logs.layouts import JOBS, LOG, ROUTING, TIMES
from offshop.logs.times import Times, booking_ends, is_filled, read_times, utc_offsets
from offshop.logs.xes import is_xes, xes_sheet
from offshop.shop import InputError
from offshop.support.arrays import Bools
from offshop.support.errors import unknown_name

LeaveOut = Mapping[str, str | Sequence[str]]  # by header, the values whose rows are left out


def read_bookings(
    log: Any, routing: Any, jobs: Any, spelling: Spelling, leave_out: LeaveOut
) -> tuple[Bookings, list[str]]:
    """Returns the bookings, and the log's columns that are not used."""
    faults = Faults()
    table = _log_table(log, spelling, faults)
    left_out = _left_out(table, leave_out)
    table = _without_cells(table, left_out)
    orders = None if jobs is None else record_table(jobs, "jobs", JOBS, spelling, faults)
    routes = [] if routing is None else _routes(record_table(routing, "routing", ROUTING, spelling, faults))

    dates = [each[name] for each in (table, orders) if each for name in ("release", "due")]
    order = settled_order([table[name] for name in TIMES] + dates)
    times = read_times(table, order)
    offset = refuse_mixed_offsets(times)
    facts = _job_facts(table, times.dated, order, offset)
    if orders is not None:
        _join(facts, table, orders, _job_facts(orders, times.dated, order, offset))
    _refuse_conflicts(facts, table)
    names, role = _names(table, left_out), np.where(left_out, LEFT_OUT, BOOKING)
    columns: dict[str, Any] = names | facts | _spans(times) | {"role": role}
    faults.raise_if_any()

    bookings = Bookings(table.place, times.dated, routes, table["job"].row_numbers, **columns)
    used = list(leave_out)
    if not times.has_lengths:
        if lifecycle := lifecycle_column(_column(table, header) for header in table.unused):
            bookings = paired(bookings, lifecycle)
            used.append(lifecycle.header)
            faults.raise_if_any()
        else:
            _require_both_times(table, times)
    return bookings, [header for header in table.unused if key(header) not in map(key, used)]


def _log_table(log: Any, spelling: Spelling, faults: Faults) -> Table:
    for name in (spelling.columns or {}).values():
        if name != IGNORE and not LOG.claims([name], None):
            raise unknown_name("column", name, LOG.names)
    table = record_table(xes_sheet(Path(log)) if is_xes(log) else log, "log", LOG, spelling, faults)
    if not table.rows:
        raise InputError(f"{table.place}: the log has a header but no rows")
    return table


def _column(table: Table, header: str) -> Column:
    """Returns any of the log's columns by its header, whether or not it has a meaning."""
    jobs = table["job"]
    known = {key(column.header): column for column in table.columns.values() if is_filled(column)}
    if key(header) in known:
        return known[key(header)]
    if key(header) not in map(key, table.unused):
        raise unknown_name("column of the log", header, [*table.unused, *(each.header for each in known.values())])
    layout = Layout({"job": ""}, {"wanted": ""})
    found = find_table(jobs.sheet, layout, Spelling({jobs.header: "job", header: "wanted"}), Faults())
    if found is None:
        raise InputError(f"{table.place}: several columns are headed {shown(header)}; rename one")
    return replace(found["wanted"], faults=jobs.faults)


def _left_out(table: Table, leave_out: LeaveOut) -> Bools:
    """Marks the rows that the user wants left out. A value that no row holds is taken for a slip."""
    marked = np.zeros(table.rows, bool)
    for header, values in leave_out.items():
        column = _column(table, header)
        texts = np.array([text.casefold() for text in column.texts], object)
        for value in values if isinstance(values, list | tuple | set) else [values]:
            if not (matches := texts == tidy(str(value)).casefold()).any():
                raise InputError(
                    f"{table.place}, column {column.header}: no row to leave out holds {shown(value)}; "
                    f"choose among {listing([shown(text) for text in column.texts])}"
                )
            marked |= matches[column.codes]
    if marked.all():
        raise InputError(f"{table.place}: every row is left out; leave out fewer")
    return marked


def _without_cells(table: Table, rows: Bools) -> Table:
    """Empties all but the names in those rows, so that their faults do not count."""

    def emptied(column: Column) -> Column:
        blank = column.texts.index("") if "" in column.texts else len(column.texts)
        used, codes = np.unique(np.where(rows, blank, column.codes), return_inverse=True)
        texts = [*column.texts, ""]
        return replace(column, texts=[texts[code] for code in used.tolist()], codes=codes)

    return replace(
        table, columns={name: each if name in NAMED else emptied(each) for name, each in table.columns.items()}
    )


def _names(table: Table, left_out: Bools) -> dict[str, Names]:
    """Reads the columns of names, in which the likes of NULL mean none."""
    names = {}
    for name in NAMED:
        column = table[name]
        texts, codes = np.unique(
            np.array(["" if text.lower() in NOTHING else text for text in column.texts], object), return_inverse=True
        )
        names[name] = Names.of(texts.tolist(), codes[column.codes])
        if name == "machine":
            _refuse_lookalikes(column, names[name].given & ~left_out)
        else:
            column.warn_of_lookalikes()
    for name, other in (("step", "activity"), ("activity", "step")):
        if not names[name].given.any():
            names[name] = names[other]
    return names


def _refuse_lookalikes(machines: Column, wanted: Bools) -> None:
    """Refuses `Saw 1` beside `SAW-1`, which as two machines would double the plant's capacity."""
    first: dict[str, str] = {}
    for row in np.flatnonzero(wanted)[np.unique(machines.codes[wanted], return_index=True)[1]].tolist():
        name = machines.text(row)
        if (other := first.setdefault(key(name), name)) != name:
            machines.fault(row, f"{shown(name)} looks like {shown(other)}; spell them alike, or rename one")


def _spans(times: Times) -> dict[str, Any]:
    """Returns the columns of times. Where no row has a length, `start` holds whichever time each row has."""
    start, end = times
    if times.has_lengths:
        return {"start": start.values, "end": booking_ends(times), "offset": utc_offsets(start)}
    has_start = start.values != BLANK
    return {
        "start": np.where(has_start, start.values, end.values),
        "end": np.where(has_start, end.values, BLANK),
        "offset": np.where(has_start, utc_offsets(start), utc_offsets(end)),
    }


def _require_both_times(table: Table, times: Times) -> None:
    for name, found in times._asdict().items():
        if not is_filled(found.column):
            raise InputError(
                f"{table.place}: no column holds the {name} of each booking; "
                f'say which of {listing(table.unused) or "them"} it is with --column "YOUR HEADER={name}". '
                "A log with a row for each event needs a column that says start or complete, and rows of both kinds"
            )


def _job_facts(table: Table, dated: bool, order: str | None, offset: int | None) -> dict[str, Any]:
    release, due = (moments_in_order(table[name], False, order).without_placeholders() for name in ("release", "due"))
    refuse_mixed_offsets([release, due], offset)
    for found in (release, due):
        stray = (found.values != BLANK) & (found.dated != dated)
        found.column.refuse(stray, "must be a date if the log has dates, and a plain number if it has not")
    weight = numbers(table["weight"], required=False)
    table["weight"].refuse((weight < 0) | (weight > MAX_WEIGHT), f"is not within 0 to {MAX_WEIGHT:,}")
    return {"release": release.values.copy(), "due": due.values + DAY * (due.kinds == DATE), "weight": weight}


def _refuse_conflicts(facts: dict[str, Any], log: Table) -> None:
    """Refuses an order whose rows give it several due dates or weights."""
    jobs = log["job"]
    named = np.array([bool(text) for text in jobs.texts])[jobs.codes]
    for name in ("due", "weight"):
        rows = np.flatnonzero(named & (facts[name] > BLANK))
        _, first, order = np.unique(jobs.codes[rows], return_index=True, return_inverse=True)
        differs = np.zeros(log.rows, bool)
        differs[rows] = facts[name][rows] != facts[name][rows[first[order]]]
        log[name].refuse(differs, "differs from an earlier row of its order; make them agree, or give it in --jobs")


def _join(facts: dict[str, Any], log: Table, jobs: Table, listed_facts: dict[str, Any]) -> None:
    """Lets what the jobs table says outrank the log's own columns."""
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
    for name, values in listed_facts.items():
        given = (rows >= 0) & (values[rows] > BLANK)
        facts[name][given] = values[rows[given]]


def _routes(table: Table) -> list[Route]:
    table.warn_of_unused()
    if not is_filled(table["activity"]) and not is_filled(table["step"]):
        table["machine"].faults.add(table.place, "a routing table needs a column for the activity or the step")
    return list(map(Route, *(table[name].names(required=name == "machine") for name in Route._fields)))
