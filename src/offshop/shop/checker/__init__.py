"""Whether a schedule is feasible. It shares only the calendars with the simulator, so that each tests the other."""

from typing import NamedTuple

import numpy as np

from offshop.shop.checker.evidence import Evidence
from offshop.shop.checker.machines import loads, machine_order, runs
from offshop.shop.checker.operators import operators
from offshop.shop.checker.steps import pins, step_order
from offshop.shop.schedule import Schedule, Status
from offshop.support.arrays import Bools


class _Finding(NamedTuple):
    kind: str
    message: str


class Violation(_Finding):
    """A pair of kind and message. If it concerns an operation of the shop, it also holds that and its times."""

    operation: int | None = None
    start: int | None = None  # in ticks
    end: int | None = None


def violations(schedule: Schedule, begun: Bools | None = None) -> list[Violation]:
    """Lists every constraint that the schedule breaks.

    `begun` marks operations whose times are facts from the shop floor. They are not judged themselves, but
    the others must still keep clear of them. By default the schedule's `status` says which they are.
    """
    shop = schedule.shop
    if begun is None and schedule.status is not None:
        begun = schedule.has_status(Status.RUNNING, Status.DONE)

    def violation(kind: str, op: int, fault: str) -> Violation:
        found = Violation(kind, f"{shop.operation_name(op)} {fault}")
        found.operation, found.start, found.end = op, int(schedule.start[op]), int(schedule.end[op])
        return found

    if (stray := np.flatnonzero((schedule.machine < 0) | (schedule.machine >= shop.machines))).size:
        return [violation("machine", op, "is on no known machine") for op in stray.tolist()]
    evidence = Evidence(schedule, begun)
    return [
        violation(kind, operation, fault)
        for rule in (runs, step_order, machine_order, loads, operators, pins)
        for kind, operation, fault in rule(evidence)
        if begun is None or not begun[operation]
    ]
