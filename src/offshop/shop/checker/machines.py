"""The checker's rules for runs, machines and ovens."""

import numpy as np

from offshop.shop.checker.evidence import Evidence, Faults, where
from offshop.shop.traits import Trait


def runs(seen: Evidence) -> Faults:
    """Checks that each operation is on a machine that can run it, for exactly its time."""
    schedule, shop, eligible = seen.schedule, seen.shop, seen.options >= 0
    start, end = schedule.start, schedule.end
    for op in where(~eligible):
        yield "machine", op, f"cannot run on machine {seen.machine_name(op)}"
    done = seen.work_done(end)
    for op in where(eligible & ((done != seen.run) | (end < start))):
        has, span = seen.units(done[op]), seen.span(start[op], end[op])
        if done[op] < seen.attended[op]:
            yield "operator", op, f"has an operator for {has} {span}, but needs one for {seen.units(seen.attended[op])}"
        else:
            yield "duration", op, f"has {has} of working time {span}, but takes {seen.units(seen.run[op])}"
    if shop.has_calendars and (instant := eligible & (seen.run == 0)).any():
        for op in where(instant & (schedule.working_time(start, start + 1) == 0)):
            yield "duration", op, f"takes no time, but its machine is closed at {seen.text(start[op])}"
    if shop.traits & {Trait.UNBROKEN, Trait.OVENS}:
        for op in where(eligible & shop.option_unbroken[seen.options] & (done == seen.run) & (end - start > done)):
            yield "pause", op, f"may not pause, but does {seen.span(start[op], end[op])}"


def machine_order(seen: Evidence) -> Faults:
    """Checks that a machine takes one turn at a time, each after its setup."""
    schedule, shop, turns = seen.schedule, seen.shop, seen.turns
    free = np.where(turns.previous < 0, shop.available[schedule.machine], schedule.end[turns.previous])
    if (schedule.start < free).any():
        yield from _overlaps(seen)
    if not turns.setup.any():
        return
    # A plan without setup times has setup_start = start, and then the whole gap counts.
    begin = np.where(schedule.setup_start != schedule.start, np.maximum(schedule.setup_start, free), free)
    open_time, in_order = schedule.working_time(begin, schedule.start), schedule.start >= free
    for op in where((open_time < turns.setup) & in_order):
        span = seen.span(begin[op], schedule.start[op])
        yield "setup", op, f"needs a setup of {seen.units(turns.setup[op])}, which does not fit {span}"
    if Trait.OPERATORS in shop.traits:
        staffed = np.where(shop.staffed[schedule.machine], seen.staffed_work(begin, schedule.start), open_time)
        for op in where((staffed < turns.setup) & (open_time >= turns.setup) & in_order):
            has, needs = seen.units(staffed[op]), seen.units(turns.setup[op])
            yield "operator", op, f"has an operator for {has} of its setup, but needs one for {needs}"


def _overlaps(seen: Evidence) -> Faults:
    schedule, shop = seen.schedule, seen.shop
    machine, holder, free = -1, "", 0
    for op in seen.turns.order[seen.turns.opens_turn[seen.turns.order]].tolist():
        if schedule.machine[op] != machine:
            machine = schedule.machine[op]
            holder, free = "is not available", shop.available[machine]
        if schedule.start[op] < free:
            place = f"at {seen.text(schedule.start[op])} on machine {shop.machine_name(machine)}"
            yield "overlap", op, f"starts {place}, which {holder} until {seen.text(free)}"
        if schedule.end[op] > free and not shop.unlimited[machine]:
            holder, free = f"runs {shop.operation_name(op)}", schedule.end[op]


def loads(seen: Evidence) -> Faults:
    """Checks that the steps of a load are of one family, and fit the oven."""
    if Trait.OVENS not in seen.shop.traits:
        return
    shop, opener = seen.shop, seen.turns.opener
    for op in where(shop.family != shop.family[opener]):
        yield "load", op, f"shares a load with {shop.operation_name(opener[op])}, which is of another family"
    size, room = np.bincount(opener, minlength=shop.operations), shop.batch_size[seen.schedule.machine]
    for op in where((room > 0) & (size > room)):
        yield "load", op, f"is in a load of {size[op]} steps, but machine {seen.machine_name(op)} takes {room[op]}"
