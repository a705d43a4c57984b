"""Keeps work at its old time where starting sooner would gain nothing."""

import numpy as np

from offshop.dispatch.compiling import Record, Records, inlined, kernel
from offshop.dispatch.hours import moment, worked
from offshop.dispatch.placing import place, setup_time
from offshop.dispatch.shop_arrays import Floor, floor_of
from offshop.dispatch.state import PLACED
from offshop.dispatch.timing import schedule_of
from offshop.shop import Schedule
from offshop.support.arrays import Ints

LOOSE = -1


def held(earliest: Schedule, decisions: Ints, old: Schedule, deadlines: Ints) -> Schedule:
    """The decisions' earliest schedule, with as many old starts as leave each job within its deadline."""
    shop = earliest.shop
    pins = np.where((earliest.machine == old.machine) & (earliest.start <= old.start), old.start, LOOSE)
    if not (pins > earliest.start).any():
        return earliest
    floor, placed = floor_of(shop), np.zeros(shop.operations, PLACED)
    _drop_costly_pins(floor, decisions, deadlines, pins, np.empty_like(pins), np.full(shop.machines, -1))
    _place_pinned(floor, decisions, pins, placed, shop.available.copy(), shop.first_family.copy())
    return schedule_of(shop, placed)


@kernel
def _drop_costly_pins(
    floor: Floor, decisions: Ints, deadlines: Ints, pins: Ints, latest: Ints, following: Ints
) -> None:
    """Goes backwards, finding each operation's latest start. A pin that is kept becomes that start."""
    for rank in range(len(decisions) - 1, -1, -1):
        option = floor.options[decisions[rank]]
        op, machine, after = option.operation, floor.machines[option.machine], following[option.machine]
        job, family = floor.operations[op].job, floor.operations[op].family
        end_by = deadlines[job] if op + 1 == floor.jobs[job].stop else latest[op + 1]
        # Work of no length still needs a moment at which the machine is open.
        work = _count(floor, machine, end_by + (option.duration == 0)) - max(option.duration, 1)
        if after >= 0:
            setup = setup_time(floor, option.machine, family, floor.operations[after].family)
            work = min(work, _count(floor, machine, latest[after]) - setup - option.duration)
        pinned = _count(floor, machine, pins[op])
        if pins[op] != LOOSE and pinned <= work and _count(floor, machine, pins[op] + 1) > pinned:
            latest[op] = pins[op]
        else:
            pins[op] = LOOSE
            latest[op] = moment(floor.hours, machine.calendar, work)
        following[option.machine] = op


@inlined
def _count(floor: Floor, machine: Record, time: int) -> int:
    return worked(floor.hours, machine.calendar, time)


@kernel
def _place_pinned(floor: Floor, decisions: Ints, pins: Ints, placed: Records, free: Ints, family: Ints) -> None:
    for rank in range(len(decisions)):
        option = floor.options[decisions[rank]]
        op, machine = option.operation, option.machine
        job, row = floor.jobs[floor.operations[op].job], placed[op]
        ready = max(job.release if op == job.first else placed[op - 1].end, pins[op])
        setup = setup_time(floor, machine, family[machine], floor.operations[op].family)
        row.setup_start, row.start, row.end = place(floor, machine, free[machine], ready, setup, option.duration)
        row.option, row.rank = decisions[rank], rank
        free[machine], family[machine] = row.end, floor.operations[op].family
