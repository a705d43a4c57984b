"""Reading a plan that any program or person wrote."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timezone
from typing import Any

import numpy as np

from offshop.formats.cells.dates import as_datetime
from offshop.formats.cells.faults import Faults
from offshop.formats.cells.moments import moments_together, refuse_mixed_offsets
from offshop.formats.cells.numbers import BLANK, GRAINS
from offshop.formats.cells.sheet import Sheets
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.table import Table
from offshop.formats.cells.zones import GRAIN
from offshop.formats.dispatch_sheets import TIME_COLUMNS, dispatch_disagreements
from offshop.formats.layouts import PLAN
from offshop.formats.plan_writing import plan_rows
from offshop.formats.records import (
    record_sheet,
    record_table,
    row_machine_name,
    row_operation_name,
    row_operations,
    row_stations,
    row_times,
)
from offshop.formats.stations import assign_stations
from offshop.shop import InputError, Schedule, Shop, Violation
from offshop.support.arrays import Ints


def read_plan(
    shop: Shop,
    source: Any,
    *,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    decimal: str | None = None,
) -> tuple[Schedule, list[Violation]]:
    """The plan in a CSV or JSON file, a workbook or a data frame, and the rows that do not match the shop.

    An operation on an unknown machine has machine -1; a missing one has machine and rank -1. Where the plan's
    times fall between the shop's ticks, the schedule's shop is a copy with finer ticks.
    """
    faults = Faults()
    spelling = Spelling(columns, dates, decimal, shop.clock.zone)
    table, sheets = _plan_table(source, spelling, faults)
    operations, stations = row_operations(shop, table), row_stations(shop, table)
    start, end, setup_start = row_times(shop, table, TIME_COLUMNS)
    faults.raise_if_any()
    shop, times = _in_ticks(shop, table, np.stack((start, end, np.where(setup_start == BLANK, start, setup_start))))

    row_of = np.full(shop.operations, -1)
    known = np.flatnonzero(operations >= 0)
    found, firsts = np.unique(operations[known], return_index=True)
    row_of[found] = known[firsts]
    # Row -1, that of a missing operation, is an extra one with no machine and no time.
    stations.append([])
    machine = np.array([choices[0] if choices else -1 for choices in stations])[row_of]
    start, end, setup_start = np.pad(times, ((0, 0), (0, 1)))[:, row_of]
    schedule = Schedule(shop, machine, start, end, setup_start, row_of)
    if unsettled := {op: stations[row] for op, row in enumerate(row_of.tolist()) if len(stations[row]) > 1}:
        assign_stations(schedule, unsettled)
    return schedule, _mismatches(schedule, table, operations) + dispatch_disagreements(shop, table, sheets, spelling)


def plan_start(
    source: Any,
    *,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    zone: str | None = None,
) -> datetime | None:
    """Returns the earliest time of a dated plan, with its offset from UTC if that is known."""
    faults = Faults()
    table, _ = _plan_table(source, Spelling(columns, dates, decimal, zone), faults)
    found = moments_together({table[name]: required for name, required in TIME_COLUMNS.items()})
    found[-1] = found[-1].without_placeholders()
    refuse_mixed_offsets(found)
    faults.raise_if_any()
    if not found[0].dated.any():
        return None
    times = [(times.real()[times.dated], times.values[times.dated], times.offsets[times.dated]) for times in found]  # type: ignore[index]
    real, wall, offset = np.concatenate(times, axis=1)
    first = real.argmin()
    return as_datetime(wall[first]).replace(tzinfo=None if offset[first] == BLANK else timezone(offset[first] * GRAIN))


def _plan_table(source: Any, spelling: Spelling, faults: Faults) -> tuple[Table, Sheets]:
    if isinstance(source, Schedule):
        header, rows = plan_rows(source)
        source = dict(zip(header, zip(*rows, strict=True), strict=True))
    sheet, sheets = record_sheet(source, "plan")
    if sheet.separator == "," and list(next(iter(sheet.rows()), ()))[:5] == list(PLAN.required):
        spelling = replace(spelling, decimal=None)  # as offshop writes it, whatever mark the plant's tables have
    return record_table(sheet, "plan", PLAN, spelling, faults), sheets


def _in_ticks(shop: Shop, table: Table, grains: Ints) -> tuple[Shop, Ints]:
    needed = GRAINS // math.gcd(GRAINS, int(np.gcd.reduce(grains, axis=None)))
    scale = math.lcm(shop.clock.scale, needed)
    try:
        shop = shop.refined(scale // shop.clock.scale)
    except InputError as error:
        raise InputError(f"{table.place}: {error}, as this plan needs; round its times") from None
    return shop, grains // (GRAINS // needed) * (scale // needed)


def _mismatches(schedule: Schedule, table: Table, operations: Ints) -> list[Violation]:
    shop, row_of, numbers = schedule.shop, schedule.rank, table["job"].row_numbers
    found = []
    for row in np.flatnonzero((operations < 0) | (row_of[operations] != np.arange(table.rows))).tolist():
        name = f"{row_operation_name(table, row)} in row {numbers[row]}"
        if operations[row] < 0:
            found.append(Violation("unknown", f"{name} is not in the shop"))
        else:
            found.append(Violation("repeated", f"{name} is already in row {numbers[row_of[operations[row]]]}"))
    for operation in np.flatnonzero(schedule.machine < 0).tolist():
        name, row = shop.operation_name(operation), row_of[operation]
        if row < 0:
            found.append(Violation("missing", f"{name} is missing from the plan"))
        else:
            found.append(Violation("machine", f"{name} is on {row_machine_name(table, row)}, which the shop lacks"))
    return found
