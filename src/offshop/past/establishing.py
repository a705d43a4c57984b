"""From an old plan, the time and any bookings to what has happened."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from offshop.past.booked import enter_bookings
from offshop.past.facts import Departed, Facts, Progress
from offshop.past.planned import enter_as_planned
from offshop.past.running import finish_running_work
from offshop.shop import NO_FAMILY, InputError, Schedule, Status, violations
from offshop.support.arrays import Bools, Ints

# What tells a machine's family, from the oldest news to the latest.
REPORTED_BEFORE, NOTED_IN_THE_PLAN, BEGUN_SINCE = range(3)


@dataclass(frozen=True, eq=False)
class Past:
    actual: Schedule  # the old plan, with the facts in place of the rows that have begun
    now: int
    family: Ints  # what each machine is set up for, after the work that has begun
    is_booked: bool  # whether a progress table said what has happened

    @property
    def begun(self) -> Bools:
        return self.actual.has_status(Status.RUNNING, Status.DONE)

    def with_families(self, plan: Schedule) -> Schedule:
        """Notes, on each machine's next work, a family that the plan's own rows do not show."""
        shop, plan = plan.shop, replace(plan, former_family=None)
        if not shop.has_setups:
            return plan
        previous, begun = plan.turns().previous, self.begun
        shown = np.where(previous < 0, shop.first_family[plan.machine], shop.family[previous])
        is_hidden = ~begun & ((previous < 0) | begun[previous]) & (shown != self.family[plan.machine])
        is_hidden &= ~shop.unlimited[plan.machine]
        noted = np.where(is_hidden, self.family[plan.machine], NO_FAMILY)
        return replace(plan, former_family=noted) if is_hidden.any() else plan

    def setting_up(self) -> Bools:
        """Marks the work whose setup is under way, and can go on as planned."""
        actual, begun = self.actual, self.begun
        marked = ~begun & (actual.machine >= 0) & (actual.setup_start < self.now) & (actual.start >= self.now)
        before, after = actual.shop.precedence.arcs.T
        marked[after[~begun[before]]] = False
        while marked.any() and not self.is_booked:
            rows = np.flatnonzero(begun | marked)
            part = replace(self, actual=actual.part(rows))
            if not (faults := violations(part.with_families(part.actual))):
                return marked
            marked[rows[np.array([fault.operation for fault in faults])]] = False
        return np.zeros_like(marked)


def establish(
    old: Schedule,
    now: int,
    progress: Progress | None = None,
    departed: Sequence[Departed] = (),
    source: str = "the old plan",
) -> Past:
    """Works out what has happened. `source` names the progress table in errors or, if there is none, the plan."""
    facts = Facts(old, now)
    if progress is None:
        enter_as_planned(facts, source)
    else:
        enter_bookings(facts, progress, source)
    if (lost := np.flatnonzero(facts.begun & (facts.machine < 0))).size:
        raise InputError(
            f"{old.shop.operation_name(lost[0])} began on a machine that the shop lacks; "
            "keep the machine in the shop, and give it downtime"
        )
    finish_running_work(facts)
    return Past(facts.schedule(), now, _families(facts, departed), progress is not None)


def _families(facts: Facts, departed: Sequence[Departed]) -> Ints:
    """Finds the family of each machine's last work, even if that order has left the tables."""
    shop, old, family = facts.shop, facts.old, facts.shop.first_family.copy()
    if not shop.has_setups:
        return family
    is_old_news = old.has_status(Status.DONE) & (old.end == facts.end)
    news = [
        (REPORTED_BEFORE if is_old_news[op] else BEGUN_SINCE, facts.end[op], place, facts.machine[op], shop.family[op])
        for place, op in enumerate(np.lexsort((old.rank, facts.start)).tolist())
        if facts.status[op] != Status.PLANNED
    ]
    notes = [(row.machine, row.former_family) for row in departed]
    if old.former_family is not None:
        notes += zip(old.machine.tolist(), old.former_family.tolist(), strict=True)
    news += [(NOTED_IN_THE_PLAN, 0, 0, machine, former) for machine, former in notes if former != NO_FAMILY]
    news += [
        (REPORTED_BEFORE if row.was_reported else BEGUN_SINCE, min(row.end, facts.now), -1, row.machine, row.family)
        for row in departed
        if row.start < facts.now and row.family != NO_FAMILY
    ]
    for *_, machine, own in sorted(news):
        if machine >= 0:
            family[machine] = own
    return family
