"""Among equally good plans, finds one that moves little."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from offshop.dispatch.timing import timed
from offshop.planning.changes import has_moved
from offshop.planning.holding import held
from offshop.planning.repairing import Repair
from offshop.shop import Criterion, Schedule
from offshop.support.arrays import Ints
from offshop.support.budget import Budget


class Draft(NamedTuple):
    cost: tuple[float, int]
    movement: tuple[int, int, int]  # operations moved, machines changed, and the sum of the shifts in time
    decisions: Ints  # after the frozen ones
    schedule: Schedule


class Settler:
    """Keeps the best of the decisions offered to it. Work that has begun ends by `begun_end`."""

    def __init__(self, repair: Repair, objective: Criterion, begun_end: int) -> None:
        self._old, self._frozen, self._shop = repair.old, repair.frozen, repair.old.shop
        self._objective, self._begun_end = objective, begun_end
        drafts = [self._draft(decisions, *self._earliest(decisions)) for decisions in repair.drafts]
        self.best = self.repaired = min(drafts, key=lambda draft: draft[:2])

    def offer(self, decisions: Ints) -> None:
        earliest, cost = self._earliest(decisions)
        if cost <= self.best.cost:
            self.best = min(self.best, self._draft(decisions, earliest, cost), key=lambda draft: draft[:2])

    def _earliest(self, decisions: Ints) -> tuple[Schedule, tuple[float, int]]:
        earliest = timed(self._shop, np.concatenate((self._frozen, decisions)))
        makespan = max(earliest.makespan, self._begun_end)
        # Rounded, so that adding up the same tardiness in another order is no gain.
        return earliest, (
            float(f"{earliest.tardiness:.14g}") if self._objective == "tardiness" else 0,
            makespan,
        )

    def _draft(self, decisions: Ints, earliest: Schedule, cost: tuple[float, int]) -> Draft:
        shop, old = self._shop, self._old
        deadlines = np.full(shop.jobs, cost[1])
        if self._objective == "tardiness":
            no_later = np.maximum(earliest.completion, shop.due)
            deadlines = np.where(shop.weight > 0, np.minimum(deadlines, no_later), deadlines)
        new = held(earliest, np.concatenate((self._frozen, decisions)), old, deadlines)
        moved = has_moved(old, new)
        changed, shift = (new.machine != old.machine)[moved], abs(new.start - old.start)[moved]
        return Draft(cost, (int(moved.sum()), int(changed.sum()), int(shift.sum())), decisions, new)

    def undo_needless_changes(self, budget: Budget) -> None:
        """Puts groups of operations back as the repaired plan has them. An iteration is one attempt."""
        before = self.repaired
        while self.best is not before:
            before = self.best
            for group in self._groups():
                if budget.over() or not self.best.movement[0]:
                    return
                for decisions in self._restorations(group):
                    self.offer(decisions)
                budget.iterations_done += 1

    def _groups(self) -> Iterator[Ints]:
        """Changed operations that are close in time, on a machine or in a job: many at first, then fewer."""
        repaired, free = self.repaired.schedule, self._shop.option_operation[self.repaired.decisions]
        size = len(free)
        while size:
            changed = free[has_moved(repaired, self.best.schedule)[free]]
            size = min(size, len(changed))
            by_machine = changed[np.argsort(repaired.machine[changed], kind="stable")]
            for line in (changed, by_machine, np.sort(changed)) if 1 < size < len(changed) else (changed,):
                yield from (line[max(stop - size, 0) : stop] for stop in range(len(line), 0, -max(size, 1)))
            size = (size + 1) // 2 if size > 1 else 0

    def _restorations(self, group: Ints) -> Iterator[Ints]:
        """The group on its former machines: in its former order, and then also at its former times."""
        owner, former, present = self._shop.option_operation, self.repaired, self.best
        grouped = np.zeros(self._shop.operations, bool)
        grouped[group] = True
        restored = grouped[owner[present.decisions]]
        decisions = present.decisions.copy()
        decisions[restored] = former.decisions[grouped[owner[former.decisions]]]
        yield self._in_job_order(decisions)
        ops = owner[decisions]
        start = np.where(restored, former.schedule.start[ops], present.schedule.start[ops])
        yield self._in_job_order(decisions[np.argsort(2 * start - restored, kind="stable")])

    def _in_job_order(self, decisions: Ints) -> Ints:
        jobs = self._shop.operation_job[self._shop.option_operation[decisions]]
        ordered = np.empty_like(decisions)
        ordered[np.argsort(jobs, kind="stable")] = np.sort(decisions)
        return ordered
