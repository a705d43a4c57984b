"""Schedules the work that has not begun: `solve` improves it, and needless changes are undone."""

import math
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.plan import Plan
from offshop.planning.remainder import joined, remainder
from offshop.planning.repairing import Repair
from offshop.planning.settling import Settler
from offshop.planning.situation import Situation
from offshop.shop import Criterion, Objective, Schedule, Shop
from offshop.solving import Result, solve
from offshop.solving.options import DEFAULT_SECONDS, TAKEN_BY
from offshop.support.arrays import Bools
from offshop.support.budget import spending

SETTLING_SHARE = 0.12  # of the time
SETTLING_WORK = 500_000  # attempts times operations, where time is no limit
MOST_ATTEMPTS = 500


def reschedule(situation: Situation, repair: Repair, objective: Criterion, options: dict[str, Any]) -> Result:
    """`options` are those of `solve`. The result is that of the whole shop."""
    actual, begun, _ = situation.past
    shop, waiting = repair.old.shop, np.flatnonzero(~begun)
    settler = Settler(repair, objective, int(actual.end[begun].max(initial=0)))
    repaired = joined(actual, waiting, settler.repaired.schedule)
    frozen = np.isin(np.arange(shop.operations), shop.option_operation[repair.frozen])
    if frozen.all():
        return without_choices(repaired, objective, options)

    rest = remainder(timed(shop, repair.frozen), frozen, situation.now)
    initial = timed(rest.shop, np.searchsorted(rest.options, settler.repaired.decisions))
    time, asked = _time_limit(options), _asked_of(rest.shop, objective, options, initial)
    asked["time"] = time and time * (1 - SETTLING_SHARE)
    result = solve(rest.shop, **asked)

    began = perf_counter()
    settler.offer(rest.options[decisions_in_time_order(result.schedule)])
    interrupted = result.interrupted or _settle(settler, shop, time, result.seconds, options)
    whole = joined(actual, waiting, settler.best.schedule)
    fixed = begun.copy()
    fixed[waiting[frozen]] = True
    earliest = joined(actual, waiting, timed(shop, repair.frozen))
    return replace(
        _for_the_whole(result, earliest, fixed, objective),
        schedule=Plan.of(whole),
        seconds=result.seconds + perf_counter() - began,
        interrupted=interrupted,
    )


def without_choices(whole: Schedule, objective: Criterion, options: dict[str, Any]) -> Result:
    value = whole.shop.clock.units(whole.cost(objective)[0])
    return Result(
        Plan.of(whole), Objective.of(whole.shop, objective), value, options["method"], 0.0, {"initial": value}
    )


def _starts_from_a_plan(options: dict[str, Any]) -> bool:
    return not options["rule"] and options["method"] in TAKEN_BY["initial"]


def _time_limit(options: dict[str, Any]) -> float | None:
    if options["time"] is not None or options["iterations"] is not None:
        return options["time"]
    return {"auto": 1.0, **DEFAULT_SECONDS}.get(options["method"])


def _asked_of(rest: Shop, objective: Criterion, options: dict[str, Any], initial: Schedule) -> dict[str, Any]:
    asked = options | {"objective": objective, "initial": initial if _starts_from_a_plan(options) else None}
    if not rest.has_due_dates:  # the jobs that had any are all placed
        asked["objective"] = "makespan"
        asked["rule"] = "mwkr" if options["rule"] in ("edd", "atc") else options["rule"]
    return asked


def _settle(settler: Settler, shop: Shop, time: float | None, spent: float, options: dict[str, Any]) -> bool:
    """Returns whether Ctrl-C ended it."""
    seconds = math.inf if time is None else min(time * 0.98 - spent, 4 * time * SETTLING_SHARE)
    counted = time is None or options["iterations"] is not None
    attempts = min(SETTLING_WORK // shop.operations + 1, MOST_ATTEMPTS) if counted else None
    with spending(1, seconds, attempts) as budget:
        budget.map(settler.undo_needless_changes, [budget])
        return budget.interrupted


def _for_the_whole(result: Result, earliest: Schedule, fixed: Bools, objective: Criterion) -> Result:
    """Adds the part of the begun and frozen work to the bound and stages of the rest."""
    shop = earliest.shop
    closed = fixed[shop.first_operation[1:] - 1]

    def whole(value: float) -> float:
        if objective == "makespan":
            return max(value, shop.clock.units(earliest.end[fixed].max(initial=0)))
        settled = shop.clock.units((shop.weight * earliest.lateness)[closed].sum())
        return settled + value * (result.objective == objective)

    stages = {stage: whole(value) for stage, value in result.stages.items()}
    return replace(result, aim=Objective.of(shop, objective), lower_bound=whole(result.lower_bound), stages=stages)
