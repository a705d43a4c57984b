"""The old plan made to fit the work that has not begun."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from offshop.planning.remainder import remainder
from offshop.planning.situation import Situation
from offshop.shop import Schedule, Shop
from offshop.shop.earliest import heads
from offshop.support.arrays import Bools, Ints


class Repair(NamedTuple):
    old: Schedule  # of the shop of the work that has not begun
    frozen: Ints  # decisions that come first in any new plan
    drafts: list[Ints]  # the other decisions: with new work at the end, and with new work first


def repair(situation: Situation) -> Repair:
    past, whole = situation.past, situation.old
    shop, left, _ = remainder(past.actual, past.begun, situation.now)
    columns = (whole.machine, whole.start, whole.end, whole.setup_start, whole.rank)
    old = Schedule(shop, *(column[left] for column in columns))
    kept, options = old.options() >= 0, _options(old)
    orders = [_order(old, np.full(shop.operations, old.makespan + 1)), _order(old, heads(shop))]

    setting_up = past.setting_up[left] & kept
    due_soon = kept & (old.start < situation.now + situation.freeze) & (situation.freeze > 0)
    frozen = _with_predecessors(shop, options, orders[0], setting_up | due_soon)
    first = options[orders[0][frozen[orders[0]]]]
    shop = _crediting_setups(shop, first, setting_up, past.actual.setup_start[left], situation)
    return Repair(replace(old, shop=shop), first, [options[order[~frozen[order]]] for order in orders])


def _options(old: Schedule) -> Ints:
    """The old machine, or else the one that would be done with its work first."""
    shop, options = old.shop, old.options()
    load, kept = shop.available.copy(), options[options >= 0]
    np.add.at(load, shop.option_machine[kept], shop.option_duration[kept])
    for op in np.flatnonzero(options < 0).tolist():
        own = np.arange(shop.first_option[op], shop.first_option[op + 1])
        options[op] = own[np.argmin(load[shop.option_machine[own]] + shop.option_duration[own])]
        load[shop.option_machine[options[op]]] += shop.option_duration[options[op]]
    return options


def _order(old: Schedule, new_start: Ints) -> Ints:
    """The old order, with new operations at the given times, and none before an earlier step of its job."""
    known = old.order()[old.rank[old.order()] >= 0]
    place = 2 * np.searchsorted(old.start[known], new_start)
    place[known] = 2 * np.arange(len(known)) + 1
    apart = old.shop.operation_job * (place.max() + 1)  # so that the running minimum stays within a job
    return np.argsort(np.minimum.accumulate((place + apart)[::-1])[::-1] - apart, kind="stable")


def _with_predecessors(shop: Shop, options: Ints, order: Ints, marked: Bools) -> Bools:
    """Also marks whatever must run before marked work, in its job or on its machine."""
    jobs, machines, closed = set(), set(), marked.copy()
    backwards = order[::-1]
    places = shop.operation_job[backwards].tolist(), shop.option_machine[options[backwards]].tolist()
    for op, job, machine in zip(backwards.tolist(), *places, strict=True):
        if marked[op] or job in jobs or machine in machines:
            closed[op] = True
            jobs.add(job)
            machines.add(machine)
    return closed


def _crediting_setups(shop: Shop, frozen: Ints, setting_up: Bools, since: Ints, situation: Situation) -> Shop:
    """A machine that is setting up for its next operation has been available since that setup began."""
    machines, firsts = np.unique(shop.option_machine[frozen], return_index=True)
    next_up = shop.option_operation[frozen[firsts]]
    credited = setting_up[next_up] & (shop.available[machines] == situation.now)
    available = shop.available.copy()
    floor = situation.old.shop.available[machines]
    available[machines[credited]] = np.maximum(since[next_up], floor)[credited]
    return replace(shop, available=available)
