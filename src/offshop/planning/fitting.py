"""Fitting new work into the gaps of a plan, in which nothing else changes its machine, time or operators."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from offshop.past.facts import Stint
from offshop.past.roster import Roster
from offshop.shop import NO_FAMILY, Schedule, Shop
from offshop.shop.open_time import FAR
from offshop.support.arrays import Bools, Ints


class Slot(NamedTuple):
    end: int
    start: int
    begin: int
    machine: int
    stints: list[Stint]
    following: int = -1  # the operation after it, whose setup must then begin at `limit`
    limit: int = FAR


def fitted(plan: Schedule, stays: Bools, new: Ints) -> Schedule:
    """Gives each new operation, in the order given, the gap among the rows that stay in which it ends first.

    The shop must have no twins. Other rows are left as they are, and are not in the way.
    """
    shop, stays = plan.shop, stays.copy()
    plan = replace(
        plan, **{name: getattr(plan, name).copy() for name in ("machine", "start", "end", "setup_start", "rank")}
    )
    stints = plan.stints[stays[plan.stints[:, 0]]].tolist()
    roster = Roster(shop, (tuple(row[1:]) for row in stints))
    for operation in new.tolist():
        before = shop.precedence.before(operation)
        ready = int((plan.end + shop.wait)[before].max(initial=max(shop.earliest[operation], shop.pin[operation])))
        best = Slot(FAR, FAR, FAR, -1, [])
        for option in range(shop.first_option[operation], shop.first_option[operation + 1]):
            best = _first_slot(plan, stays, roster, option, ready, best)
        roster.book(best.stints)
        stints += [[operation, *stint] for stint in best.stints]
        plan.end[operation], plan.start[operation], plan.setup_start[operation], plan.machine[operation] = best[:4]
        plan.rank[operation], stays[operation] = plan.rank.max() + 1, True
        if best.following >= 0:
            load = stays & (plan.machine == best.machine) & (plan.start == plan.start[best.following])
            plan.setup_start[load] = np.minimum(plan.setup_start[load], best.limit)
    return replace(plan, stints=np.array(stints, np.int64).reshape(-1, 4))


def _first_slot(plan: Schedule, stays: Bools, roster: Roster, option: int, ready: int, best: Slot) -> Slot:
    """Returns an option's earliest slot, if that ends before the best so far."""
    shop, machine = plan.shop, int(plan.shop.option_machine[option])
    hours, family, run = (
        shop.machine_time(machine),
        shop.family[shop.option_operation[option]],
        shop.option_duration[option],
    )
    queue = np.flatnonzero(stays & (plan.machine == machine) & ~shop.unlimited[machine])
    queue = queue[np.lexsort((plan.rank[queue], plan.end[queue], plan.start[queue]))]
    start, end = plan.start[queue], plan.end[queue]
    if shop.batch_size[machine] and not shop.option_setup[option]:
        for step in queue[(start >= ready) & (end - start >= max(run, 1)) & (shop.family[queue] == family)].tolist():
            if plan.end[step] < best.end and (start == plan.start[step]).sum() < shop.batch_size[machine]:
                best = Slot(plan.end[step], plan.start[step], plan.setup_start[step], machine, [])
    free, former = np.append(shop.available[machine], end), np.append(shop.first_family[machine], shop.family[queue])
    into, out_of = _changeovers(shop, machine, former, family), _changeovers(shop, machine, family, former[1:])
    longer = out_of - _changeovers(shop, machine, former[:-1], former[1:])
    next_setup = out_of + shop.option_setup[plan.options()[queue]] if len(queue) else out_of
    limit = np.minimum(
        plan.setup_start[queue], np.where(next_setup, hours.moment(hours.worked(start) - next_setup), start)
    )
    setup = shop.option_setup[option] + into
    room = hours.worked(limit) - np.maximum(hours.worked(free[:-1]) + setup[:-1], hours.worked(np.array(ready)))
    # No operator is booked for a longer changeover into the next step.
    is_open = (room >= max(run, 1)) & ~(shop.staffed[machine] & (longer > 0))
    for gap in [*np.flatnonzero(is_open).tolist(), len(queue)]:
        if max(free[gap], ready) + run >= best.end:
            break
        slot = _placed(shop, roster, option, int(free[gap]), ready, int(setup[gap]))
        if gap == len(queue):
            return min(best, slot, key=lambda one: one.end)
        if slot.end <= limit[gap] and slot.start < start[gap]:
            return min(best, slot._replace(following=queue[gap], limit=limit[gap]), key=lambda one: one.end)
    return best


def _changeovers(shop: Shop, machine: int, before: Ints, after: Ints) -> Ints:
    counts = (before != NO_FAMILY) & (after != NO_FAMILY) & ~shop.unlimited[machine]
    return shop.setups[shop.setup_table[machine], before, after] * counts if shop.has_setups else 0 * counts


def _placed(shop: Shop, roster: Roster, option: int, free: int, ready: int, setup: int) -> Slot:
    """Times a setup and a run at their earliest, with the operators that are free."""
    machine, run, attended = (
        int(of[option]) for of in (shop.option_machine, shop.option_duration, shop.option_attended)
    )
    hours, staffed = shop.machine_time(machine), shop.staffed_time(machine)
    while True:
        time = max(free, int(staffed.moment(staffed.worked(np.array(ready)) - setup)) if setup else ready)
        stints = roster.attend(machine, time, setup + attended) if shop.staffed[machine] else []
        begin = stints[0][1] if stints else hours.next_span(time)[0]
        alone = stints[-1][2] if stints else hours.after_work(time, setup)
        if not attended:
            alone = hours.next_span(max(alone, ready))[0]
        start, left = alone, attended
        for _, since, until in reversed(stints):
            if left > 0:
                start, left = max(since, until - left), left - (until - since)
        end = hours.after_work(alone, run - attended)
        if not shop.option_unbroken[option] or end - start == run:
            return Slot(end, start, begin if setup else start, machine, stints)
        ready = min([hours.next_span(start)[1], *(until for _, _, until in stints[:-1] if until > start)])
