"""What has happened on the shop floor."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from offshop.formats.cells.faults import Faults
from offshop.formats.cells.lookalikes import refuse_lookalike_columns
from offshop.formats.cells.numbers import BLANK, durations
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.table import Table
from offshop.formats.layouts import PROGRESS
from offshop.formats.records import (
    record_table,
    row_machine_name,
    row_operation_name,
    row_operations,
    row_stations,
    row_times,
)
from offshop.formats.values import whole_ticks
from offshop.shop import Shop
from offshop.support.arrays import Ints

NOT_GIVEN = BLANK
STILL_RUNNING = np.iinfo(np.int64).max


class Progress(NamedTuple):
    """One entry for each operation that has begun. Times are ticks, and may be negative."""

    operation: Ints
    machine: Ints
    start: Ints
    end: Ints  # NOT_GIVEN while it runs
    remaining: Ints  # or NOT_GIVEN


def read_progress(
    shop: Shop,
    source: Any,
    *,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    decimal: str | None = None,
) -> Progress:
    """Reads progress from a CSV file, a workbook (its sheet `progress`) or a data frame."""
    faults = Faults()
    table = record_table(source, "progress", PROGRESS, Spelling(columns, dates, decimal, shop.clock.zone), faults)
    refuse_lookalike_columns(table)
    table.warn_of_unused()
    operations, stations = row_operations(shop, table), row_stations(shop, table)
    start, end = row_times(shop, table, {"start": True, "end": False})
    remaining = durations(table["remaining"], required=False, rounded=shop.clock.origin is not None)
    table["end"].refuse((end != BLANK) & (end < start), "is before the start")
    table["remaining"].refuse((end != BLANK) & (remaining > 0), "is left of an operation that has ended")
    _refuse_strangers(table, operations, stations)
    faults.raise_if_any()
    start, end, remaining = whole_ticks(shop.clock, np.stack((start, end, remaining)), table.place)
    return Progress(operations, _machines(stations, start, end), start, end, remaining)


def _refuse_strangers(table: Table, operations: Ints, stations: list[list[int]]) -> None:
    first_row: dict[int, int] = {}
    for row, operation in enumerate(operations.tolist()):
        name, machine = row_operation_name(table, row), row_machine_name(table, row)
        if operation < 0:
            table["job"].fault(row, f"{name} is not in the shop")
        elif (first := first_row.setdefault(operation, row)) != row:
            table["job"].fault(row, f"{name} is already in row {table['job'].row_numbers[first]}")
        if machine and not stations[row]:
            table["machine"].fault(row, f"the shop has no machine {machine}")


def _machines(stations: list[list[int]], start: Ints, end: Ints) -> Ints:
    """Picks each row's station. A row that names none gets the one that has been free longest."""
    machine = np.zeros(len(stations), np.int64)
    free: dict[int, int] = {}
    until = np.where(end == NOT_GIVEN, STILL_RUNNING, end)
    for row in np.lexsort((until, start)):
        station = min(stations[row], key=lambda station: free.get(station, BLANK))
        machine[row], free[station] = station, max(free.get(station, BLANK), until[row])
    return machine
