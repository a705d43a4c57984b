"""The old plan, made to fit the work that is left."""

import numpy as np

from offshop.dispatch.timing import timed
from offshop.search.priorities.pins import keeping_pins, pinned_work
from offshop.search.steady.fitting import with_gaps_filled
from offshop.shop import Objective, Schedule, Shop, Trait
from offshop.shop.earliest import heads
from offshop.shop.open_time import FAR
from offshop.support.arrays import Ints


def repair(old: Schedule, objective: Objective, now: int) -> Schedule:
    """Returns the best of a few plans that keep the old machines and orders wherever those still work.

    Work leaves a machine that is down, and work that cannot run for a while lets the rest pass. New work goes first,
    last or by its due date. With operators, a further plan keeps all the times that still hold, and uses their gaps.
    """
    shop = old.shop
    if Trait.PINS in shop.traits:
        pinned_work(shop)
    is_new, resumes = old.rank < 0, back_in_service(old, now)
    options, ready = _options(old, resumes, now)
    turn = np.minimum(old.setup_start, old.start) if Trait.OPERATORS in shop.traits else old.start
    lengths = np.where(is_new, shop.option_duration[options] + shop.option_setup[options], old.end - turn)
    before = shop.precedence.arcs[:, 0]
    arc_lengths = shop.wait[before] + lengths[before] * (shop.arc_transfer == 0)

    turns = [turn]
    if is_new.any():
        turns = [np.where(is_new, starts, turn) for starts in _new_starts(old, now)]
    blocked = ~is_new & (ready > np.maximum(old.start, now) + shop.shortest.mean())
    if blocked.any():
        held = shop.precedence.forward(np.where(blocked, ready, -FAR), arc_lengths)
        turns += [np.maximum(one, held) for one in turns]
    orders = [shop.precedence.repaired(np.lexsort((old.rank, old.end, old.start, one))) for one in turns]
    drafts = [keeping_pins(timed(shop, options[order])) for order in orders]
    if Trait.OPERATORS in shop.traits and (patched := with_gaps_filled(old, objective, now)):
        drafts.append(patched)
    return min(drafts, key=objective.key) if len(drafts) > 1 else drafts[0]


def back_in_service(old: Schedule, now: int) -> Ints:
    """Finds when the machine is back, for each operation that downtime would hold up for long. Others get -FAR."""
    shop, options, resumes = old.shop, old.options(), np.full(old.shop.operations, -FAR)
    for machine in (number for number, calendar in enumerate(shop.calendars) if calendar.downtime):
        rows = np.flatnonzero((old.machine == machine) & (options >= 0))
        hours, regular = shop.machine_time(machine), shop.regular_time(machine)
        start, run = np.maximum(old.start[rows], now), np.maximum(shop.option_duration[options[rows]], 1)
        end = hours.moment(hours.worked(start) + run - 1) + 1
        lost = regular.worked(end) - regular.worked(np.maximum(old.end[rows], start)) - run * (old.end[rows] <= start)
        is_down = regular.worked(end) - regular.worked(start) > run
        stranded = is_down & (lost > np.minimum(run, shop.shortest.mean()))
        resumes[rows[stranded]] = np.maximum(end - run, start)[stranded]
    return resumes


def _options(old: Schedule, resumes: Ints, now: int) -> tuple[Ints, Ints]:
    """Keeps each operation's machine or, if that cannot take it, picks the one on which it would end first.

    Also returns from when each can run there.
    """
    shop, options = old.shop, old.options()
    ready, free = shop.earliest.copy(), shop.available.tolist()
    homeless = np.flatnonzero((options < 0) | (resumes > -FAR))
    starts = np.where(old.rank < 0, heads(shop), np.maximum(old.start, now)) if len(homeless) else old.start
    hours = [shop.machine_time(machine) for machine in range(shop.machines)]
    for operation in homeless[np.argsort(starts[homeless], kind="stable")].tolist():
        offers = []
        for option in range(shop.first_option[operation], shop.first_option[operation + 1]):
            machine = int(shop.option_machine[option])
            start, closes = hours[machine].next_span(max(free[machine], starts[operation]))
            end = start + int(shop.option_duration[option] + shop.option_setup[option])
            end = end if end <= closes else hours[machine].after_work(start, end - start)
            offers.append((end, machine != old.machine[operation], option, machine, start))
        end, _, options[operation], machine, start = min(offers)
        free[machine] = free[machine] if shop.unlimited[machine] else end
        ready[operation] = max(ready[operation], start)
    return options, np.maximum(ready, _busy_until(shop, options, old))


def _busy_until(shop: Shop, options: Ints, old: Schedule) -> Ints:
    """Finds when the machine of each operation has done its running work."""
    return np.where(old.rank < 0, 0, shop.available[shop.option_machine[options]])


def _new_starts(old: Schedule, now: int) -> list[Ints]:
    """Lists times for new work: as soon as it can run, spread out up to its due date, and after all the old work."""
    shop, known = old.shop, old.rank >= 0
    lag = min(int(old.start[known].min(initial=now)) - now, 0)  # the old plan may be behind
    head, last = heads(shop), int(old.end[known].max(initial=now)) + 1
    starts = [head + lag, head - now + last]
    if shop.has_due_dates:
        job, way = shop.operation_job, head - now + shop.shortest + shop.tail
        time_allowed = np.clip(shop.due[job] - now, way, np.maximum(last - now, way))
        starts.append(
            now + ((head - now + shop.shortest / 2) * (0.7 * time_allowed / np.maximum(way, 1))).astype(np.int64)
        )
    return starts
