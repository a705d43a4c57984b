"""The workbook's lists: what each machine and each operator is to do, and how each order fares."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from offshop.formats.names import job_names, step_names
from offshop.formats.plan_columns import carried_columns, fact_columns
from offshop.formats.stints import operators_cell
from offshop.formats.ticks import user_moments
from offshop.report.measures import crews, late_jobs, queues, setup_times, station_names
from offshop.report.sheets import SheetColumns
from offshop.report.waits import main_causes
from offshop.shop import NO_DUE, Schedule, Shop, Status, Trait
from offshop.support.arrays import Ints


def dispatch_list(schedule: Schedule) -> tuple[SheetColumns, Ints]:
    """Lists the open work of each machine in its order. Also returns each row's machine."""
    shop, operations = schedule.shop, queues(schedule).operations
    operations = operations[~schedule.has_status(Status.DONE)[operations]]
    facts, table = fact_columns(schedule), _names(schedule, operations)
    table |= _picked({name: facts[name] for name in ("family", "load") if name in facts}, operations)
    if shop.traits & {Trait.CHANGEOVERS, Trait.STEP_SETUPS}:
        table["setup from"] = _moments(
            shop, np.where(setup_times(schedule) > 0, schedule.setup_start, NO_DUE)[operations]
        )
    table["start"] = _moments(shop, schedule.start[operations])
    table["end"] = _moments(shop, schedule.end[operations])
    further: SheetColumns = {name: facts[name] for name in ("status", "pinned") if name in facts}
    if Trait.OPERATORS in shop.traits:
        further["operators"] = list(map(operators_cell, crews(schedule)))
    further["next machine"] = _next_machines(schedule)
    if shop.has_due_dates:
        further["due"] = _moments(shop, shop.due[shop.operation_job])
    return table | _picked({**further, **carried_columns(shop)}, operations), schedule.machine[operations]


def _next_machines(schedule: Schedule) -> list[str]:
    """Names, for each operation, the machines of the steps that follow it, in its own order or in an assembly."""
    stations, before, after = station_names(schedule.shop), *schedule.shop.precedence.arcs.T
    following: dict[int, dict[str, None]] = {}
    for operation, machine in zip(before.tolist(), schedule.machine[after].tolist(), strict=True):
        following.setdefault(operation, {})[stations[machine]] = None
    return [", ".join(following.get(operation, ())) for operation in range(schedule.shop.operations)]


def operator_list(schedule: Schedule) -> tuple[SheetColumns, Ints]:
    """Lists the open stints of each operator in time order. Also returns each row's operator."""
    shop, stints = schedule.shop, schedule.stints[~schedule.has_status(Status.DONE)[schedule.stints[:, 0]]]
    operations, operators, start, end = stints[np.lexsort((stints[:, 2], stints[:, 1]))].T
    run_start = schedule.start[operations]
    table: SheetColumns = {
        "operator": [shop.operator_name(operator) for operator in operators.tolist()],
        "start": _moments(shop, start),
        "end": _moments(shop, end),
        "work": np.select([end <= run_start, start >= run_start], ["set up", "run"], "set up and run").tolist(),
    }
    facts = {name: cells for name, cells in fact_columns(schedule).items() if name in ("family", "load")}
    return table | _names(schedule, operations) | _picked({**facts, **carried_columns(shop)}, operations), operators


def late_orders(schedule: Schedule) -> SheetColumns:
    shop, jobs = schedule.shop, late_jobs(schedule)
    unit, size = _long_unit(shop)
    lateness = schedule.lateness[jobs] / size
    return {
        "job": [shop.job_name(job) for job in jobs.tolist()],
        "due": _moments(shop, shop.due[jobs]),
        "end": _moments(shop, schedule.completion[jobs]),
        f"late by{unit}": lateness.tolist(),
        "weight": shop.weight[jobs].tolist(),
        f"weighted{unit}": (lateness * shop.weight[jobs]).tolist(),
        "main cause": main_causes(schedule, jobs),
    } | _picked(carried_columns(shop, of_steps=False), shop.first_operation[jobs])


def all_orders(schedule: Schedule) -> SheetColumns:
    """Lists every order with its finish. Slack is negative for a late one, and flow time counts from the release."""
    shop, end, firsts = schedule.shop, schedule.completion, schedule.shop.first_operation[:-1]
    unit, size = _long_unit(shop)
    start = np.minimum.reduceat(schedule.start, firsts)
    return {
        "job": job_names(shop),
        "start": _moments(shop, start),
        "end": _moments(shop, end),
        "due": _moments(shop, shop.due),
        f"slack{unit}": [
            None if due == NO_DUE else slack
            for due, slack in zip(shop.due.tolist(), ((shop.due - end) / size).tolist(), strict=True)
        ],
        # Work reported from the floor may have begun before the release.
        f"flow time{unit}": ((end - np.minimum(shop.release, start)) / size).tolist(),
        "weight": shop.weight.tolist(),
    } | _picked(carried_columns(shop, of_steps=False), firsts)


def _long_unit(shop: Shop) -> tuple[str, int]:
    """Returns a header's suffix and the unit's ticks. Days of lateness would be hard to read in minutes."""
    return (" (hours)", 60 * shop.clock.scale) if shop.clock.origin else ("", shop.clock.scale)


def _names(schedule: Schedule, operations: Ints) -> SheetColumns:
    shop, stations = schedule.shop, station_names(schedule.shop)
    return {
        "machine": [stations[machine] for machine in schedule.machine[operations].tolist()],
        "job": [shop.job_name(job) for job in shop.operation_job[operations].tolist()],
    } | _picked({"step": step_names(shop)}, operations)


def _picked(columns: Mapping[str, Sequence[Any]], rows: Ints) -> SheetColumns:
    return {title: [cells[row] for row in rows.tolist()] for title, cells in columns.items()}


def _moments(shop: Shop, ticks: Ints) -> list[datetime | float | None]:
    """Returns cells for times. An empty one stands for NO_DUE."""
    known = ticks != NO_DUE
    moments = user_moments(shop.clock, ticks * known)
    return [moment if is_known else None for moment, is_known in zip(moments, known.tolist(), strict=True)]
