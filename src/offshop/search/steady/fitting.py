"""One thread's schedule for the search in gaps: made from a plan, and read back as one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from offshop.dispatch.compiling import records
from offshop.dispatch.costs import costs_of
from offshop.dispatch.random import Stream, stream
from offshop.dispatch.shop_arrays import NEVER, floor_with_extras
from offshop.dispatch.timing import schedule_from, timeline_of
from offshop.search.steady.gaps import CHANGE, HOME, LINE, MOST_CHANGES, ROW, SPARE_STINTS, WALK, Gaps, try_fits
from offshop.search.steady.sweeps import old_places
from offshop.shop import NO_PIN, Objective, Schedule, violations
from offshop.shop.moves import MoveCosts
from offshop.support.arrays import Bools, offsets
from offshop.support.pacer import Pacer

MOST_PASSES = 4  # of the checker, each of which may show rows that held only because of those just taken out


class Fitter:
    def __init__(self, plan: Schedule, stays: Bools, objective: Objective, chance: Stream) -> None:
        """The rows that stay must be feasible among themselves. The others are fitted in by the first move."""
        shop, moves = plan.shop, objective.moves or MoveCosts.of(plan)
        floor = self._floor = floor_with_extras(shop)
        self._shop, count = shop, shop.operations
        stints = np.unique(plan.stints[stays[plan.stints[:, 0]]], axis=0)
        timeline = timeline_of(floor, plan, stints)
        table = np.resize(timeline.details.stints, len(timeline.details.stints) + 20 * SPARE_STINTS)
        self._timeline = timeline._replace(details=timeline.details._replace(stints=table))
        first_stint = 2 * shop.operators + offsets(np.bincount(stints[:, 0], minlength=count))

        rows, own = records(ROW, count + shop.machines, fitted_by=-1), slice(count)
        rows["is_in"][own], rows["option"][own], rows["machine"][own] = stays, plan.options(), plan.machine
        rows["begin"][own], rows["start"][own], rows["end"][own] = plan.setup_start, plan.start, plan.end
        rows["first_stint"][own], rows["stop_stint"][own] = first_stint[:-1], first_stint[1:]
        rows["family"] = np.append(floor.operations["family"], shop.first_family)
        rows["start"][count:], rows["end"][count:] = -NEVER, shop.available
        lined = np.flatnonzero(stays)
        if len(lined):
            part = plan.part(lined) if len(lined) < count else plan
            rows["setup"][lined] = setup = part.turns().setup
            rows["begin"][lined] = np.where((setup > 0) & (part.setup_start == part.start), -NEVER, part.setup_start)
        lined = lined[np.lexsort((plan.rank[lined], plan.end[lined], plan.start[lined]))]
        machine = np.append(np.arange(shop.machines), plan.machine[lined])
        ring = np.append(np.arange(count, count + shop.machines), lined)[np.argsort(machine, kind="stable")]
        machine.sort()
        following = np.where(np.diff(machine, append=-1) == 0, np.roll(ring, -1), count + machine)
        rows["after"][ring], rows["before"][following] = following, ring

        place, first, size = old_places(moves, shop.machines)
        weight, room = moves.weight * (moves.home >= 0), 8 * count + MOST_CHANGES
        waiting = shop.precedence.repaired(np.argsort(np.where(plan.rank < 0, 0, plan.start), kind="stable"))
        waiting = waiting[~stays[waiting]]
        prices = {name: getattr(moves, name) for name in ("share", "least", "most")}
        self._gaps = Gaps(
            rows,
            records(
                HOME,
                count,
                machine=moves.home,
                place=place,
                weight=weight,
                start=moves.start,
                is_pinned=shop.pin != NO_PIN,
            ),
            np.empty(room, CHANGE),
            np.pad(waiting, (0, room)),
            records(LINE, shop.machines, first=first, size=size),
            np.zeros(count + 1),
            records(WALK, 1, cost=np.inf, weight=weight.sum(), waiting=len(waiting), most_changes=room, **prices),
            costs_of(objective, shop),
            chance,
        )

    @property
    def cost(self) -> float:
        return float(self._gaps.walk["cost"][0])

    def walk(self, temperature: float, moves: int, give_up: Callable[[], bool]) -> int:
        """Tries up to so many moves, and returns how many."""
        self._gaps.walk["temperature"] = temperature
        return Pacer(1).run(partial(try_fits, self._floor, self._timeline, self._gaps), moves, give_up)

    def schedule(self) -> Schedule | None:
        """Returns the present schedule, if the checker passes it."""
        rows, placed = self._gaps.rows[: self._shop.operations], self._timeline.placed
        if not rows["is_in"].all():
            return None
        placed["setup_start"] = np.where(rows["begin"] == -NEVER, rows["start"], rows["begin"])
        placed["start"], self._timeline.details.steps["station"] = rows["start"], rows["machine"]
        found = schedule_from(self._shop, self._timeline)
        found = replace(found, rank=np.argsort(self._shop.precedence.repaired(found.order())))
        return None if violations(found) else found


def with_gaps_filled(old: Schedule, objective: Objective, now: int) -> Schedule | None:
    """Keeps the rows of a plan that still hold exactly as they are, and fits all other work into their gaps."""
    stays = (old.options() >= 0) & (old.setup_start >= now)
    for _ in range(MOST_PASSES):
        if not len(rows := np.flatnonzero(stays)):
            return None
        part = old.part(rows)
        if not (faults := violations(part)):
            fitter = Fitter(old, stays, objective, stream(0))
            fitter.walk(0.0, 1, lambda: False)
            return fitter.schedule()
        opener = part.turns().opener
        stays[rows[np.isin(opener, opener[np.array([fault.operation for fault in faults])])]] = False
    return None
