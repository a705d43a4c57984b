"""The operations table as routes."""

import math
import re
from dataclasses import dataclass, field

import numpy as np

from offshop.formats.cells.column import Column
from offshop.formats.cells.faults import warn
from offshop.formats.cells.lookalikes import how_to_ignore
from offshop.formats.cells.numbers import BLANK
from offshop.formats.cells.table import Table
from offshop.formats.plant.machines import Machines
from offshop.formats.plant.steps import step_places
from offshop.formats.plant.timeline import Timeline
from offshop.formats.text import listing
from offshop.support.limits import MAX_OPTIONS

ROW_COUNTER = re.compile(r"(Unnamed: \d+|index)?")  # the headers that data frames give their row numbers


@dataclass(slots=True)
class Operation:
    row: int  # its first
    step: str
    family: str = ""
    durations: dict[str, int] = field(default_factory=dict)  # grains, by machine


def fill_in_jobs(table: Table) -> None:
    """Gives rows without a job the one above, in a table that names each job once, on its first step."""
    column = table["job"]
    if "" not in column.texts[1:]:
        return
    named = column.codes != column.texts.index("")
    if np.count_nonzero(named) > len(column.texts) - 1:
        return
    steps = table["step"].quietly()
    rises = np.diff(step_places(steps, []))[~named[1:]]
    if (rises >= 0).all() and (rises > 0).any():
        names = [text for text in column.texts if text]
        column.texts, column.codes = names, np.cumsum(named) - 1


def read_routes(
    table: Table, machines: Machines, idle: dict[str, str], timeline: Timeline
) -> dict[str, list[Operation]]:
    """Returns each job's operations in order. Jobs are in order of appearance."""
    jobs = table["job"].names()
    places = step_places(table["step"], jobs).tolist()
    scopes, lengths = table["machine"].names(), timeline.lengths(table["duration"]).tolist()
    steps, families = table["step"].names(required=False), table["family"].names(required=False)
    _refuse_too_many(table, machines, scopes)
    carried = [column for column in table.others if not ROW_COUNTER.fullmatch(column.header)]
    routes: dict[str, dict[float, Operation]] = {job: {} for job in jobs}
    stated: dict[tuple[str, float, str], int] = {}  # the row that names a machine or a group for a step
    for row, (job, place, scope, length) in enumerate(zip(jobs, places, scopes, lengths, strict=True)):
        if not job or not scope or math.isnan(place) or length == BLANK:
            continue
        operation = routes[job].setdefault(place, Operation(row, "".join(steps[row].split())))
        operation.family = operation.family or families[row]
        if families[row] not in ("", operation.family):
            table["family"].fault(row, f"job {job} step {steps[row]} already has family {operation.family}")
        if operation.row != row:
            _refuse_disagreement(table, carried, operation.row, row)
        for name in machines.lists.get(scope, [scope]):
            if (first := stated.setdefault((job, place, name), row)) != row:
                what = "another duration on" if lengths[first] != length else "a row for"
                fault = (
                    f"job {job} step {steps[row]} already has {what} {name}, in row {table['job'].row_numbers[first]}"
                )
                table["step"].fault(row, f"{fault}; delete one, or give each its own step")
                continue
            for machine in machines.members(name):
                if machine == name:  # a machine's own row overrides its group's
                    operation.durations[machine] = length
                elif (job, place, machine) not in stated and operation.durations.setdefault(machine, length) != length:
                    fault = f"job {job} step {steps[row]} already has another duration on {machine}"
                    table["duration"].fault(row, fault)
                    break
    ordered = {job: [route[place] for place in sorted(route)] for job, route in routes.items()}
    if idle:
        _drop_idle(table, ordered, idle)
    return ordered


def _refuse_disagreement(table: Table, carried: list[Column], first: int, row: int) -> None:
    """Refuses a second row of a step that describes other work than the first."""
    for column in carried:
        if column.codes[row] != column.codes[first] and column.text(row) and column.text(first):
            column.fault(
                row,
                f"row {column.row_numbers[first]} has the same job and step but another {column.header}; give each "
                f"its own step or, if they are alternatives, {how_to_ignore(table, column)}",
            )
            return


def _refuse_too_many(table: Table, machines: Machines, scopes: list[str]) -> None:
    column = table["machine"]
    stations = {scope: sum(machines.capacity[name] for name in machines.members(scope)) for scope in column.texts}
    if sum(stations[scope] for scope in scopes if scope) > MAX_OPTIONS:
        column.faults.add(table.place, f"more than {MAX_OPTIONS:,} pairs of an operation and a machine")
        column.faults.raise_if_any()


def _drop_idle(table: Table, routes: dict[str, list[Operation]], idle: dict[str, str]) -> None:
    dropped: dict[str, str] = {}
    for job, route in routes.items():
        for operation in route:
            reasons = {name: f"{name} ({idle[name]})" for name in operation.durations if name in idle}
            for name in reasons:
                del operation.durations[name]
            if operation.durations:
                dropped |= reasons
            else:
                fault = f"job {job} step {operation.step} has only machines that never work"
                table["machine"].fault(operation.row, f"{fault}: {listing(list(reasons.values()))}")
    if dropped:
        warn(table.place, f"machines that never work get no operations: {listing(list(dropped.values()))}")
