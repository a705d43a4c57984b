"""The operations table as routes."""

import math
from dataclasses import dataclass, field

from offshop.formats.cells.faults import warn
from offshop.formats.cells.numbers import BLANK, numbers
from offshop.formats.cells.table import Table
from offshop.formats.plant.machines import Machines
from offshop.formats.plant.timeline import Timeline
from offshop.formats.text import listing
from offshop.support.limits import MAX_OPTIONS


@dataclass(slots=True)
class Operation:
    row: int  # its first
    step: str
    family: str = ""
    durations: dict[str, int] = field(default_factory=dict)  # grains, by machine


def read_routes(
    table: Table, machines: Machines, idle: dict[str, str], timeline: Timeline
) -> dict[str, list[Operation]]:
    """Each job's operations in order. Jobs are in order of appearance."""
    jobs, places = table["job"].names(), numbers(table["step"]).tolist()
    scopes, lengths = table["machine"].names(), timeline.lengths(table["duration"]).tolist()
    steps, families = table["step"].names(required=False), table["family"].names(required=False)
    _refuse_too_many(table, machines, scopes)
    for name in ("job", "machine", "family"):
        table[name].warn_of_lookalikes()
    routes: dict[str, dict[float, Operation]] = {job: {} for job in jobs}
    stated: dict[tuple[str, float, str], int] = {}
    for row, (job, place, scope, length) in enumerate(zip(jobs, places, scopes, lengths, strict=True)):
        if not job or not scope or math.isnan(place) or length == BLANK:
            continue
        operation = routes[job].setdefault(place, Operation(row, steps[row]))
        operation.family = operation.family or families[row]
        if families[row] not in ("", operation.family):
            table["family"].fault(row, f"job {job} step {steps[row]} already has family {operation.family}")
        stated.setdefault((job, place, scope), length)
        for machine in machines.members(scope):
            # A machine's own row overrides its group's.
            if machine != scope and (job, place, machine) in stated:
                continue
            earlier = stated[job, place, scope] if machine == scope else operation.durations.get(machine, length)
            if earlier != length:
                table["duration"].fault(row, f"job {job} step {steps[row]} already has another duration on {machine}")
                break
            operation.durations[machine] = length
    ordered = {job: [route[place] for place in sorted(route)] for job, route in routes.items()}
    if idle:
        _drop_idle(table, ordered, idle)
    return ordered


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
