"""Reading a plan that any program or person wrote."""

import math
import os
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Literal

import numpy as np

from offshop.formats.cells.column import Column
from offshop.formats.cells.dates import as_datetime
from offshop.formats.cells.faults import Faults
from offshop.formats.cells.moments import moments_together, refuse_mixed_offsets
from offshop.formats.cells.numbers import BLANK, GRAINS, numbers
from offshop.formats.cells.sheet import Sheets
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.table import Table
from offshop.formats.cells.zones import GRAIN
from offshop.formats.crews import assign_operators
from offshop.formats.dispatch_sheets import dispatch_disagreements
from offshop.formats.layouts import PLAN
from offshop.formats.names import family_names
from offshop.formats.plan_columns import row_pins, row_statuses
from offshop.formats.plan_writing import PLAN_KIND, TIME_COLUMNS, plan_rows
from offshop.formats.records import (
    plan_spelling,
    record_sheet,
    record_table,
    row_machine_name,
    row_operation_name,
    row_operations,
    row_stations,
    row_times,
)
from offshop.formats.stations import assign_stations
from offshop.formats.stints import ListedStints, listed_stints
from offshop.formats.text import decode, is_json, parse_json, read_bytes
from offshop.past import NOT_GIVEN, Departed
from offshop.shop import NO_FAMILY, InputError, Schedule, Shop, Status, Trait, Violation
from offshop.support.arrays import Bools, Ints
from offshop.support.limits import MAX_TICKS


def read_plan(
    shop: Shop,
    source: Any,
    *,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    decimal: str | None = None,
) -> tuple[Schedule, list[Violation]]:
    """Returns the plan in a CSV or JSON file, a workbook or a data frame, and the rows that do not match the shop.

    An operation on an unknown machine has machine -1; a missing one has machine and rank -1. Where the plan's
    times fall between the shop's ticks, the schedule's shop is a copy with finer ticks. Its `status` and
    `pinned` hold those columns, if the plan has them. Stations and operators that the plan leaves open are assigned.
    """
    faults = Faults()
    spelling = Spelling(columns, dates, decimal, shop.clock.zone)
    table, sheets = _plan_table(source, spelling, faults)
    operations, stations = row_operations(shop, table), row_stations(shop, table)
    start, end, setup_start, noted_at = row_times(shop, table, TIME_COLUMNS | {"work_done_at": False})
    work_done = numbers(table["work_done"], required=False)
    is_noted = (noted_at != BLANK) & (abs(work_done) < MAX_TICKS)
    marks = {
        "status": row_statuses(table),
        "pinned": row_pins(table),
        "former_family": _families(shop, table["former_family"]),
    }
    listed = listed_stints(shop, table)
    stint_times = np.stack(row_times(shop, listed.table, {"start": False, "end": False}))
    is_timed = (stint_times != BLANK).all(axis=0)
    listed.table["operator"].refuse((stint_times != BLANK).any(axis=0) & ~is_timed, "needs both a start and an end")
    faults.raise_if_any()
    own_times = np.stack((start, end, np.where(setup_start == BLANK, start, setup_start)))
    shop, (times, stint_times, noted_at) = _in_ticks(
        shop, table, own_times, stint_times * is_timed, noted_at * is_noted
    )
    marks["work_done"] = np.rint(np.where(is_noted, work_done, 0) * shop.clock.scale).astype(np.int64)
    marks["work_done_at"] = np.where(is_noted, noted_at, NOT_GIVEN)

    row_of = np.full(shop.operations, -1)
    known = np.flatnonzero(operations >= 0)
    found, firsts = np.unique(operations[known], return_index=True)
    row_of[found] = known[firsts]
    # Row -1, that of a missing operation, is an extra one with no machine and no time.
    stations.append([])
    machine = np.array([choices[0] if choices else -1 for choices in stations])[row_of]
    start, end, setup_start = np.pad(times, ((0, 0), (0, 1)))[:, row_of]
    blanks = {"former_family": NO_FAMILY, "work_done_at": NOT_GIVEN}
    marks = {name: np.append(marks[name], blanks.get(name, 0))[row_of] for name in marks if name in table.present}
    schedule = Schedule(shop, machine, start, end, setup_start, row_of, **marks)
    if unsettled := {op: stations[row] for op, row in enumerate(row_of.tolist()) if len(stations[row]) > 1}:
        assign_stations(schedule, unsettled)
    if Trait.OPERATORS in shop.traits:
        stints = _stints(schedule, "operators" in table.present, listed, operations, stint_times, is_timed)
        schedule = replace(schedule, stints=stints)
    mismatches = _mismatches(schedule, table, operations) + _strangers(table, listed)
    return schedule, mismatches + dispatch_disagreements(shop, table, sheets, spelling)


def departed_rows(shop: Shop, source: Any, **spelling: Any) -> list[Departed]:
    """Lists the rows of a plan that has been read, whose operations the shop lacks and whose machines it has."""
    table, _ = _plan_table(source, Spelling(**spelling, zone=shop.clock.zone), Faults())
    _, ((start, end),) = _in_ticks(shop, table, np.stack(row_times(shop, table, {"start": True, "end": True})))
    families = (_families(shop, table[name]) for name in ("family", "former_family"))
    columns = (start, end, row_statuses(table) == Status.DONE, *families)
    stations = row_stations(shop, table)
    return [
        Departed(stations[row][0], *(column[row].item() for column in columns))
        for row in np.flatnonzero(row_operations(shop, table) < 0).tolist()
        if stations[row]
    ]


def plan_families(source: Any, spelling: Spelling) -> list[str]:
    """Names the families in a plan, which its machines may still be set up for."""
    table, _ = _plan_table(source, spelling, Faults())
    return [*table["family"].texts, *table["former_family"].texts]


def _families(shop: Shop, column: Column) -> Ints:
    numbered = {
        name: number for number, name in enumerate(family_names(shop)) if name and number < shop.setups.shape[-1]
    }
    return np.array([numbered.get(text, NO_FAMILY) for text in column.texts], np.int64)[column.codes]


def operator_detail(shop: Shop, source: Any, **spelling: Any) -> Literal["none", "names", "times"]:
    """Says how much a plan tells of its operators. With `names`, some come without their times."""
    table, _ = _plan_table(source, Spelling(**spelling), Faults())
    if "operators" not in table.present:
        return "none"
    return "names" if "" in listed_stints(shop, table).table["start"].texts else "times"


def recorded_clock(source: Any) -> tuple[datetime | None, str | None]:
    """Returns the start and the zone that a schedule, or a JSON plan of offshop's, records."""
    if isinstance(source, Schedule):
        clock = source.shop.clock
        return clock.origin and clock.unmistakable(clock.origin), clock.zone
    if not (isinstance(source, str | os.PathLike) and os.path.isfile(source)):  # noqa: PTH113 (Path's may raise)
        return None, None
    data = read_bytes(Path(source))
    if PLAN_KIND.encode() not in data or data.startswith(b"PK") or not is_json(text := decode(data, source)):
        return None, None
    if not isinstance(document := parse_json(text, source), dict) or not isinstance(document.get("start"), str):
        return None, None
    try:
        return datetime.fromisoformat(document["start"]), Spelling(zone=document.get("zone")).zone
    except (InputError, ValueError) as error:
        raise InputError(f"{source}: its start or zone cannot be read: {error}") from None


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
    return record_table(sheet, "plan", PLAN, plan_spelling(sheet, spelling), faults), sheets


def _in_ticks(shop: Shop, table: Table, *grains: Ints) -> tuple[Shop, list[Ints]]:
    needed = GRAINS // math.gcd(GRAINS, *(int(np.gcd.reduce(times, axis=None)) for times in grains))
    scale = math.lcm(shop.clock.scale, needed)
    try:
        shop = shop.refined(scale // shop.clock.scale)
    except InputError as error:
        raise InputError(f"{table.place}: {error}, as this plan needs; round its times") from None
    return shop, [times // (GRAINS // needed) * (scale // needed) for times in grains]


def _stints(
    schedule: Schedule, has_column: bool, listed: ListedStints, operations: Ints, times: Ints, is_timed: Bools
) -> Ints:
    """Returns the stints that the plan lists, and finds those of rows that give only names, or no operators at all."""
    shop, operation = schedule.shop, operations[listed.row]
    counts = (operation >= 0) & (schedule.rank[operation] == listed.row) & (listed.operator >= 0)
    stints = np.column_stack((operation, listed.operator, *times))[counts & is_timed]
    choices: dict[int, list[int]] = {}
    for named, operator in np.column_stack((operation, listed.operator))[counts & ~is_timed].tolist():
        choices.setdefault(named, []).append(operator)
    if not has_column:
        crews = [np.flatnonzero(skilled).tolist() for skilled in shop.skills.T]
        choices = {op: crews[machine] for op, machine in enumerate(schedule.machine.tolist())}
    if choices := {op: crew for op, crew in choices.items() if schedule.machine[op] >= 0}:
        stints = assign_operators(replace(schedule, machine=np.maximum(schedule.machine, 0), stints=stints), choices)
    return stints[np.lexsort((stints[:, 2], stints[:, 0]))]


def _strangers(table: Table, listed: ListedStints) -> list[Violation]:
    unknown = np.flatnonzero(listed.operator < 0).tolist()
    names = dict.fromkeys((listed.row[at], listed.table["operator"].text(at)) for at in unknown)
    return [
        Violation("operator", f"{row_operation_name(table, row)} has operator {name}, whom the shop lacks")
        for row, name in names
    ]


def _mismatches(schedule: Schedule, table: Table, operations: Ints) -> list[Violation]:
    shop, row_of, row_numbers = schedule.shop, schedule.rank, table["job"].row_numbers
    found = []
    for row in np.flatnonzero((operations < 0) | (row_of[operations] != np.arange(table.rows))).tolist():
        name = f"{row_operation_name(table, row)} in row {row_numbers[row]}"
        if operations[row] < 0:
            found.append(Violation("unknown", f"{name} is not in the shop"))
        else:
            found.append(Violation("repeated", f"{name} is already in row {row_numbers[row_of[operations[row]]]}"))
    for operation in np.flatnonzero(schedule.machine < 0).tolist():
        name, row = shop.operation_name(operation), row_of[operation]
        if row < 0:
            found.append(Violation("missing", f"{name} is missing from the plan"))
        else:
            found.append(Violation("machine", f"{name} is on {row_machine_name(table, row)}, which the shop lacks"))
        found[-1].operation = operation
    return found
