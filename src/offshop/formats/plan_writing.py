"""Writing a plan in the user's names and units."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from offshop.formats.cells.writing import as_text, write_rows
from offshop.formats.kinds import PLANS
from offshop.formats.names import family_names, job_names, machine_names, step_names
from offshop.formats.outputs import require_output
from offshop.formats.plan_columns import carried_columns, fact_columns
from offshop.formats.stints import operators_cell, stint_lists
from offshop.formats.ticks import user_lengths, user_moments, written_moments
from offshop.past import NOT_GIVEN
from offshop.shop import Clock, InputError, Schedule, Trait
from offshop.support.arrays import Ints
from offshop.support.files import PathLike, replacing

PLAN_KIND = "offshop plan"
PLAN_VERSION = 1
TIME_COLUMNS = {"start": True, "end": True, "setup_start": False}  # and whether each is required


def plan_rows(schedule: Schedule) -> tuple[list[str], list[tuple[Any, ...]]]:
    """Returns the header, and a row for each operation in time order. Times are numbers, or datetimes."""
    columns = _columns(schedule, user_moments)
    return list(columns), list(zip(*columns.values(), strict=True))


def write_csv(schedule: Schedule, path: PathLike) -> None:
    require_output(path, PLANS[".csv"])
    columns = _columns(schedule, written_moments)
    for name, cells in columns.items():
        if name not in (*TIME_COLUMNS, "work_done_at") and isinstance(cells[0], str):
            columns[name] = as_text(cells)
    write_rows(path, as_text(list(columns)), zip(*columns.values(), strict=True))


def write_json(schedule: Schedule, path: PathLike) -> None:
    require_output(path, PLANS[".json"])
    shop, columns = schedule.shop, _columns(schedule, written_moments, as_cell=list)
    document = {
        "kind": PLAN_KIND,
        "version": PLAN_VERSION,
        "shop": shop.name,
        "start": written_moments(shop.clock, np.zeros(1, np.int64))[0],
        "zone": shop.clock.zone,
        "makespan": shop.clock.units(schedule.makespan),
        "tardiness": shop.clock.units(schedule.tardiness) if shop.has_due_dates else None,
        "warnings": shop.warnings,
        "operations": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)],
    }
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(document) + "\n", encoding="utf-8")


def _columns(
    schedule: Schedule, moments: Callable[[Clock, Ints], list[Any]], as_cell: Callable[[Any], Any] = operators_cell
) -> dict[str, list[Any]]:
    """Returns the cells in time order. `as_cell` makes one of an operation's stints."""
    shop, order = schedule.shop, schedule.order()
    if (schedule.machine < 0).any():
        raise InputError(f"the plan lacks {shop.operation_name(int(schedule.machine.argmin()))}")
    machine = schedule.machine[order]
    columns = {
        "job": _take(job_names(shop), shop.operation_job[order]),
        "step": _take(step_names(shop), order),
        "machine": _take(machine_names(shop), machine),
        "start": moments(shop.clock, schedule.start[order]),
        "end": moments(shop.clock, schedule.end[order]),
    }
    if shop.has_stations:
        columns["station"] = _take(shop.stations, machine)
    if shop.traits & {Trait.CHANGEOVERS, Trait.STEP_SETUPS}:
        columns["setup_start"] = moments(shop.clock, schedule.setup_start[order])
    further: dict[str, Any] = fact_columns(schedule)
    if Trait.OPERATORS in shop.traits:
        further["operators"] = list(map(as_cell, stint_lists(schedule)))
    further |= _notes(schedule, moments)
    return columns | {title: _take(cells, order) for title, cells in (further | carried_columns(shop)).items()}


def _notes(schedule: Schedule, moments: Callable[[Clock, Ints], list[Any]]) -> dict[str, list[Any]]:
    """Returns the columns in which a re-plan tells the next one what its rows do not show."""
    clock, notes = schedule.shop.clock, dict[str, list[Any]]()
    if schedule.former_family is not None:
        notes["former_family"] = _take(family_names(schedule.shop), schedule.former_family)
    if schedule.work_done is not None and schedule.work_done_at is not None:
        is_noted = schedule.work_done_at != NOT_GIVEN
        for name, cells in (
            ("work_done", user_lengths(clock, schedule.work_done)),
            ("work_done_at", moments(clock, schedule.work_done_at * is_noted)),
        ):
            notes[name] = [cell if shown else None for cell, shown in zip(cells, is_noted.tolist(), strict=True)]
    return notes


def _take(values: Sequence[Any], places: Ints) -> list[Any]:
    return [values[place] for place in places.tolist()]
