"""`promise`: when an order that the plan lacks can be done, and whom that hurts."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from offshop.dispatch.timing import timed
from offshop.formats.ticks import Moment, user_moments
from offshop.past import Past, Remainder, remainder
from offshop.plan import Plan, plan_paths
from offshop.planning.fitting import fitted
from offshop.planning.repairing import repair
from offshop.planning.rescheduling import needs_no_repair, pinned_shop, reschedule
from offshop.planning.situation import read_situation
from offshop.report.explaining import job_named
from offshop.search.priorities.pins import keeping_pins, pinned_work
from offshop.search.steady.search import improve_steadily
from offshop.shop import NO_DUE, InputError, Objective, Schedule, Shop, Trait, violations
from offshop.shop.moves import MoveCosts
from offshop.solving.remaining import checked
from offshop.support.arrays import Bools, Ints
from offshop.support.budget import spending, usable_cores
from offshop.support.errors import require_range
from offshop.support.limits import MAX_SEED

PLACEMENTS = 3_000_000  # in each of the two searches
LEADS = (0, 1, 2, 4, 8, 16, np.inf)  # by how many mean runs the order goes ahead of the work that was planned then
DOMINANT = 1e4  # the weight of what comes first, in each search
MOVE_PRICE = 0.02  # mean runs


class Hurt(NamedTuple):
    job: str
    old_end: Moment
    end: Moment


@dataclass(frozen=True)
class Promise:
    order: str
    due: Moment | None
    harmless_end: Moment | None  # None if no such plan was found, as when a planned order needs this one
    fastest_end: Moment
    hurt: list[Hurt]  # by the fastest plan: the orders that it makes late, or later
    left_out: list[str]  # other orders that the plan lacks
    harmless: Plan | None
    fastest: Plan

    def figures(self) -> dict[str, Any]:
        """Returns everything but the plans, ready for JSON."""
        names = ("order", "due", "harmless_end", "fastest_end", "left_out")
        return {name: getattr(self, name) for name in names} | {"hurt": [row._asdict() for row in self.hurt]}


def promise(
    shop: Any,
    plan: Any,
    *,
    order: str,
    now: Any = None,
    progress: Any = None,
    threads: int | None = None,
    seed: int = 0,
    out: Any = (),
    **reading: Any,
) -> Promise:
    """Finds the earliest end of a new order that makes no other late or later, and the earliest of all.

    Args:
        shop: the shop with the order in its tables.
        plan: the present plan, which lacks it.
        now, progress: as for `replan`. By default nothing has happened beyond what the plan says.
        out: files to save the harmless plan in.
    """
    require_range("threads", threads or 1, 1, 1024)
    require_range("seed", seed, 0, MAX_SEED)
    paths, past = plan_paths(out, shop, plan, progress), read_situation(shop, plan, now, progress, reading).past
    whole, job = past.actual.shop, job_named(past.actual.shop, order)
    name, known, asked = whole.job_name(job), past.actual.rank >= 0, whole.operation_job == job
    if known[asked].all():
        raise InputError(f"the plan already has the order {name}; explain says when it ends, and why")
    needed = whole.precedence.backward((known | asked).astype(np.int64), 0 * whole.precedence.arcs[:, 0]) > 0
    left_out = [whole.job_name(other) for other in np.unique(whole.operation_job[~needed]).tolist()]
    past = _repaired(past if needed.all() else replace(past, actual=past.actual.part(np.flatnonzero(needed))))
    old, job = past.actual, job_named(past.actual.shop, name)
    deadline = _deadlines(old, job)
    plans = _plans(past, job, deadline, threads or usable_cores(), seed)

    def earliest(candidates: list[Schedule]) -> Plan | None:
        def rank(one: Schedule) -> tuple[float, float]:
            return one.completion[job], (one.shop.weight * np.maximum(one.completion - deadline, 0)).sum()

        return checked(past, min(candidates, key=rank)) if candidates else None

    fastest, harmless = earliest(plans), earliest([one for one in plans if (one.completion <= deadline).all()])
    assert fastest is not None
    if harmless:
        harmless.save_all(paths)
    elif paths:
        raise InputError(f"no plan was found in which {name} makes no other order later, so none is saved; use replan")
    clock, due = old.shop.clock, old.shop.due[job]
    hurt = np.flatnonzero(fastest.completion > deadline)
    hurt = hurt[np.argsort((deadline - fastest.completion)[hurt] * old.shop.weight[hurt], kind="stable")]
    ends = (user_moments(clock, one.completion[hurt]) for one in (old, fastest))
    return Promise(
        name,
        None if due == NO_DUE else user_moments(clock, np.array([due]))[0],
        user_moments(clock, harmless.completion[[job]])[0] if harmless else None,
        user_moments(clock, fastest.completion[[job]])[0],
        list(map(Hurt, map(old.shop.job_name, hurt.tolist()), *ends)),
        left_out,
        harmless,
        fastest,
    )


def _repaired(past: Past) -> Past:
    """Repairs the plan without the new work, so that the order is not blamed for what else has changed."""
    rows = np.flatnonzero(past.actual.rank >= 0)
    before = replace(past, actual=past.actual.part(rows))
    if needs_no_repair(before, before.actual):
        return past
    mended = reschedule(before, stability="strict")[0].schedule
    return replace(past, actual=Remainder(mended.shop, rows, past.actual).joined(mended))


def _deadlines(old: Schedule, job: int) -> Ints:
    """Finds until when each other order is not hurt. A component without a due date is judged by its parent."""
    shop = old.shop
    components, parents = shop.operation_job[shop.arcs].T
    deadline = np.where(shop.due == NO_DUE, old.completion, np.maximum(shop.due, old.completion))
    is_free = np.isin(np.arange(shop.jobs), components[components != parents]) & (shop.due == NO_DUE)
    is_free |= ~np.logical_or.reduceat(old.rank >= 0, shop.first_operation[:-1])
    is_free[job] = True
    return np.where(is_free, NO_DUE, deadline)


def _plans(past: Past, job: int, deadline: Ints, threads: int, seed: int) -> list[Schedule]:
    """Makes whole plans with the order: in the old plan's gaps, ahead of all else, and by a search from each."""
    actual = replace(past.actual, shop=pinned_shop(past))
    rest = remainder(actual, past.begun | past.setting_up(), past.now, past.family)
    old, jobs = rest.cut(actual), np.unique(actual.shop.operation_job[rest.operations])
    is_new, is_asked = old.rank < 0, jobs == job
    new = rest.shop.precedence.order[is_new[rest.shop.precedence.order]]
    in_gaps = fitted(old, ~is_new, new)
    found = [] if violations(in_gaps) else [in_gaps]
    unit = float(rest.shop.shortest.mean()) or 1.0
    due, weight = (
        np.where(is_asked, past.now, deadline[jobs]),
        np.maximum(rest.shop.weight / (rest.shop.weight.mean() or 1), 0.01),
    )
    for is_harmless in (True, False):
        shop = replace(rest.shop, due=due, weight=np.minimum(weight * DOMINANT ** (is_asked != is_harmless), 1e9))
        if Trait.PINS in shop.traits:
            pinned_work(shop)
        price = MOVE_PRICE * unit
        objective = Objective(tardiness=1, moves=MoveCosts.of(old, least=price, most=price))
        if not is_harmless:
            start = _ahead_of_all(shop, fitted(old, np.zeros_like(is_new), new), is_new, unit)
        else:
            start = replace(in_gaps, shop=shop) if found else repair(replace(old, shop=shop), objective, past.now)
        with spending(threads, iterations=min(PLACEMENTS // shop.operations, 200 * shop.operations) + 1) as budget:
            found.append(improve_steadily([start], objective, 0, budget, seed))
    return [rest.joined(one) for one in found]


def _ahead_of_all(shop: Shop, alone: Schedule, is_new: Bools, unit: float) -> Schedule:
    """Puts the new work into the old order early enough to get the times that it would have alone."""
    drafts = []
    for lead in LEADS:
        order = np.lexsort(
            (alone.rank, alone.end, alone.start, np.where(is_new, alone.setup_start - lead * unit, alone.setup_start))
        )
        drafts.append(keeping_pins(timed(shop, alone.options()[shop.precedence.repaired(order)])))
    return min(drafts, key=lambda draft: draft.tardiness)
