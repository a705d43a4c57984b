"""The past without a progress table: the old plan has run until now, as far as the tables let it."""

from dataclasses import replace

import numpy as np

from offshop.past.facts import NOT_GIVEN, Facts
from offshop.shop import InputError, Status
from offshop.shop.open_time import FAR
from offshop.support.arrays import Bools


def enter_as_planned(facts: Facts, source: str) -> None:
    """Takes the work that was to start before now as begun, except where it was held up."""
    shop, old = facts.shop, facts.old
    reached = (old.rank >= 0) & (facts.start < facts.now) & ~facts.done
    if (lost := np.flatnonzero(reached & (old.machine < 0))).size:
        raise InputError(
            f"{source}: {shop.operation_name(lost[0])} began on a machine that the shop lacks; "
            "keep the machine in the shop, and give it downtime"
        )
    before, after = shop.precedence.arcs.T
    if (skipped := np.flatnonzero(reached[after] & (old.rank[before] < 0))).size:
        name, earlier = (shop.operation_name(ends[skipped[0]]) for ends in (after, before))
        raise InputError(
            f"{source}: {name} has begun, but the plan lacks {earlier}, which comes before it; "
            "give that step the status complete, or say what has begun with --progress"
        )
    was_begun = facts.begun
    facts.status[reached] = np.where(facts.end[reached] <= facts.now, Status.DONE, Status.RUNNING)
    cut = _cut_short(facts, reached)
    facts.status[cut] = Status.RUNNING
    if cut.any() or (shop.earliest[reached] > facts.now).any() or (facts.begun[after] & ~facts.begun[before]).any():
        _hold_up(facts, reached, was_begun, cut)


def _cut_short(facts: Facts, reached: Bools) -> Bools:
    """Marks the work that had its time but for downtime that the plan did not allow for."""
    shop, old = facts.shop, facts.old
    if not any(calendar.downtime for calendar in shop.calendars):
        return np.zeros_like(reached)
    placed = replace(old, machine=np.maximum(old.machine, 0))
    options = placed.options()
    needed = np.where(options < 0, 0, shop.option_duration[options])
    cut = reached & (placed.working_time(old.start, old.end) < needed)
    for operation in np.flatnonzero(cut).tolist():
        regular = shop.regular_time(old.machine[operation])
        cut[operation] = regular.work_between(old.start[operation], old.end[operation]) >= needed[operation]
    return cut


def _hold_up(facts: Facts, reached: Bools, was_begun: Bools, cut: Bools) -> None:
    """Delays the work that was cut short or is not released yet, and whatever then had to wait for it."""
    shop, old, now = facts.shop, facts.old, facts.now
    delay = np.where(facts.begun, 0, FAR)  # of each operation's end
    last: dict[int, int] = {}  # the latest delayed operation of each machine
    order = shop.precedence.repaired(old.order())
    for operation in order[reached[order]].tolist():
        machine, start = int(old.machine[operation]), int(old.start[operation])
        hours, ready = shop.machine_time(machine), start
        if not was_begun[operation]:
            for other in shop.precedence.before(operation).tolist():
                # A step that overlapped the other by a transfer batch still does.
                if delay[other] and not _runs_on_early_pieces(facts, operation, other):
                    ready = max(ready, min(old.end[other] + shop.wait[other], start) + delay[other])
            if (ahead := last.get(machine)) is not None and old.start[ahead] < start and ready < now:
                setup = hours.work_between(old.setup_start[operation], start)
                ready = max(ready, hours.after_work(facts.end[ahead], setup) if facts.begun[ahead] else now)
            ready = now if shop.earliest[operation] > now else ready
        if ready == start and not cut[operation]:
            continue
        ready = start if was_begun[operation] else hours.next_span(min(ready, now))[0]
        if ready >= now:
            facts.status[operation], delay[operation] = Status.PLANNED, FAR
        else:
            if ready > start:
                facts.enter(operation, Status.RUNNING, machine, ready, ready)
                facts.work_done_at[operation] = NOT_GIVEN
            since = max(old.end[operation], ready)
            end = hours.after_work(since, max(facts.duration(operation) - facts.worked(operation, since), 0))
            end = hours.after_work(ready, facts.duration(operation)) if ready > start else end
            facts.status[operation], facts.end[operation] = Status.DONE if end <= now else Status.RUNNING, end
            delay[operation] = max(end - old.end[operation], 0)
        if not shop.unlimited[machine]:
            last[machine] = operation


def _runs_on_early_pieces(facts: Facts, operation: int, other: int) -> bool:
    """Says whether a step is still at work on transfer batches from another, which was held up only after its start."""
    old, machine = facts.old, facts.old.machine[other]
    start, end = old.start[operation], old.end[other]
    if not (facts.begun[other] and facts.start[other] == old.start[other] and start < end):
        return False
    hours, regular = facts.shop.machine_time(machine), facts.shop.regular_time(machine)
    down_since = regular.work_between(start, end) - hours.work_between(start, end)
    return bool(old.end[operation] > facts.now and facts.duration(other) - facts.worked(other, end) <= down_since)
