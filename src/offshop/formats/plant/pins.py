"""The pins table: operations whose machine or start the planner has fixed."""

from typing import NamedTuple

import numpy as np

from offshop.formats.cells.numbers import BLANK
from offshop.formats.cells.table import Table
from offshop.formats.plant.machines import Machines
from offshop.formats.plant.timekeeper import Timekeeper
from offshop.formats.plant.work import Work
from offshop.formats.text import shown


class Pin(NamedTuple):
    row: int
    machine: str  # a cell's text, or nothing
    start: int  # grains, or BLANK


def read_pins(table: Table, work: Work, machines: Machines, timekeeper: Timekeeper) -> dict[int, Pin]:
    """Returns the pins by operation. That of a complete step has nothing left to fix."""
    jobs, steps, scopes = table["job"].names(), table["step"].names(), machines.scopes(table["machine"])
    starts = timekeeper.note(table["start"], timekeeper.moments(table["start"])).tolist()
    is_stated = table["machine"].named() | table["start"].filled()
    number = {job: order for order, job in enumerate(work.jobs)}
    keys = work.order * len(work.routes.row) + work.step  # ascending
    pins: dict[int, Pin] = {}
    for row, (job, name, scope, start) in enumerate(zip(jobs, steps, scopes, starts, strict=True)):
        if not job or not name or work.orders.facts["status"].get(job):
            continue
        if job not in number:
            table["job"].fault(row, f"{shown(job)} is not an order; delete the pin if the order has left")
            continue
        if (step := work.routes.find(work.orders.routes[job], name)) is None:
            table["step"].fault(row, f"job {job} has no step {shown(name)}; delete the pin if the step is over")
            continue
        if work.routes.facts["status"][step]:
            continue
        operation = int(np.searchsorted(keys, number[job] * len(work.routes.row) + step))
        pin = Pin(row, scope, start)
        if not is_stated[row]:
            table["start"].fault(row, "the pin has neither a machine nor a start; give it one, or delete the row")
        elif BLANK < start < 0:
            table["start"].fault(
                row, f"the pin of {work.describe(operation)} cannot hold: it is before the plan's start"
            )
        elif (other := pins.setdefault(operation, pin))[1:] != pin[1:]:
            fault = f"{work.describe(operation)} has another pin in row {table['job'].row_numbers[other.row]}; keep one"
            table["step"].fault(row, fault)
    return pins
