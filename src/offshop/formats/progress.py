"""Reading what the floor has booked."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from offshop.formats.cells.faults import Faults, collecting_warnings
from offshop.formats.cells.lookalikes import refuse_lookalike_columns
from offshop.formats.cells.numbers import BLANK, durations, numbers
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.table import Table
from offshop.formats.layouts import PROGRESS
from offshop.formats.records import record_table, row_machine_name, row_operations, row_stations, row_times
from offshop.formats.values import whole_ticks
from offshop.past import NOT_GIVEN, Progress
from offshop.shop import Shop
from offshop.support.arrays import Bools, Ints

STILL_RUNNING = np.iinfo(np.int64).max


def read_progress(
    shop: Shop,
    source: Any,
    *,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    decimal: str | None = None,
) -> Progress:
    """Reads a CSV file, a workbook (its sheet `progress`) or a data frame. Work that the shop lacks is passed over."""
    faults = Faults()
    table = record_table(source, "progress", PROGRESS, Spelling(columns, dates, decimal, shop.clock.zone), faults)
    refuse_lookalike_columns(table)
    table.warn_of_unused()
    operations, stations = row_operations(shop, table), row_stations(shop, table)
    start, end = row_times(shop, table, {"start": True, "end": False})
    remaining = durations(table["remaining"], required=False, rounded=shop.clock.origin is not None)
    pieces, known = numbers(table["pieces"], required=False), operations >= 0
    table["end"].refuse((end != BLANK) & (end < start), "is before the start")
    table["pieces"].refuse(pieces < 0, "is negative")
    table["pieces"].refuse(
        known & (pieces >= 0) & (shop.quantity[operations] == 0),
        'counts pieces of a step with no quantity; give its order one, or add --column "'
        f'{table["pieces"].header}=ignore"',
    )
    _refuse_unknown_machines(table, known, stations)
    faults.raise_if_any()
    times = np.stack((start, end, remaining))[:, known]
    start, end, remaining = np.where(times == BLANK, NOT_GIVEN, whole_ticks(shop.clock, times, table.place))
    machine = _machines(shop, [stations[row] for row in np.flatnonzero(known).tolist()], start, end)
    bookings = (operations[known], machine, start, end, remaining, pieces[known])
    # An export that overlaps the one before it repeats rows, which are not further work.
    keys = np.column_stack((operations[known], start, end == NOT_GIVEN, end, np.nan_to_num(pieces[known], nan=-1)))
    once = np.sort(np.unique(keys, axis=0, return_index=True)[1])
    closed = {(operation, begin) for operation, begin, is_open, *_ in keys.tolist() if not is_open}
    once = once[
        np.array(
            [not is_open or (operation, begin) not in closed for operation, begin, is_open, *_ in keys[once].tolist()],
            bool,
        )
    ]
    return Progress(*(column[once] for column in bookings))


def read_bookings(shop: Shop, source: Any, spelling: Mapping[str, Any]) -> tuple[Shop, Progress, str]:
    """Reads a progress table. Returns the shop with any warnings from that, the bookings, and the table's name."""
    with collecting_warnings() as warnings:
        progress = read_progress(shop, source, **spelling)
    shop = replace(shop, warnings=(*shop.warnings, *warnings)) if warnings else shop
    return shop, progress, str(source) if isinstance(source, str | os.PathLike) else "the progress table"


def _refuse_unknown_machines(table: Table, known: Bools, stations: list[list[int]]) -> None:
    for row in np.flatnonzero(known).tolist():
        if not stations[row] and (machine := row_machine_name(table, row)):
            table["machine"].fault(row, f"the shop has no machine {machine}")


def _machines(shop: Shop, stations: list[list[int]], start: Ints, end: Ints) -> Ints:
    """Gives a row that names no station the one that has been free longest, or the load that began with it."""
    machine = np.zeros(len(stations), np.int64)
    free: dict[int, int] = {}
    loads: dict[tuple[int, int], int] = {}  # the steps, by station and start
    until = np.where(end == NOT_GIVEN, STILL_RUNNING, end)
    for row in np.lexsort((until, start)).tolist():
        with_room = [one for one in stations[row] if 0 < loads.get((one, start[row]), 0) < shop.batch_size[one]]
        station = min(with_room or stations[row], key=lambda station: free.get(station, BLANK))
        machine[row], free[station] = station, max(free.get(station, BLANK), until[row])
        loads[station, start[row]] = loads.get((station, start[row]), 0) + 1
    return machine
