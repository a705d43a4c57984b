"""From a log, and the optional routing and jobs tables, to bookings."""

from pathlib import Path
from typing import Any

import numpy as np

from offshop.formats.cells.faults import Faults
from offshop.formats.cells.moments import refuse_mixed_offsets, settled_order
from offshop.formats.cells.numbers import BLANK
from offshop.formats.cells.spelling import IGNORE, Spelling
from offshop.formats.cells.table import Table, key
from offshop.formats.records import record_table
from offshop.formats.text import listing
from offshop.logs.bookings import BOOKING, LEFT_OUT, Bookings
from offshop.logs.events import lifecycle_column, paired
from offshop.logs.layouts import JOBS, LOG, ROUTING, TIMES
from offshop.logs.naming import read_names
from offshop.logs.orders import order_facts
from offshop.logs.selecting import LeaveOut, rows_left_out, without_cells
from offshop.logs.times import Times, booking_ends, is_filled, read_times, utc_offsets
from offshop.logs.xes import is_xes, xes_sheet
from offshop.shop import InputError
from offshop.support.errors import unknown_name


def read_bookings(
    log: Any, routing: Any, jobs: Any, spelling: Spelling, leave_out: LeaveOut
) -> tuple[Bookings, list[str]]:
    """Returns the bookings, and the log's columns that are not used."""
    faults = Faults()
    table = _log_table(log, spelling, faults)
    left_out = rows_left_out(table, leave_out)
    table = without_cells(table, left_out)
    orders = None if jobs is None else record_table(jobs, "jobs", JOBS, spelling, faults)
    allowed = None if routing is None else record_table(routing, "routing", ROUTING, spelling, faults)

    dates = [each[name] for each in (table, orders) if each for name in ("release", "due")]
    order = settled_order([table[name] for name in TIMES] + dates)
    times = read_times(table, order)
    facts = order_facts(table, orders, times.dated, order, refuse_mixed_offsets(times))
    names, routes = read_names(table, allowed, ~left_out)
    columns: dict[str, Any] = names | facts | _spans(times) | {"role": np.where(left_out, LEFT_OUT, BOOKING)}
    faults.raise_if_any()

    bookings = Bookings(table.place, times.dated, routes, table["job"].row_numbers, **columns)
    used = list(leave_out)
    if not times.has_lengths:
        if lifecycle := lifecycle_column(table.others):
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
