"""Whether a plan from any source is feasible."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from offshop.formats.plan_reading import operator_detail, read_plan
from offshop.formats.progress import read_bookings
from offshop.formats.reading import read_for_plan
from offshop.past import establish
from offshop.shop import InputError, Schedule, Shop, Status, Trait, Violation, violations
from offshop.support.arrays import Bools

ORDER_IN_JOB = ("release", "precedence", "pin")  # the kinds that do not depend on the machine
GIVE_TIMES = "if the plan holds, give each step's `operators` with their times, as offshop's own plans do"


def check(shop: Any, plan: Any, *, progress: Any = None, **options: Any) -> list[Violation]:
    """Lists every violation of a plan; none if it is feasible. `options` are those of `read`.

    Without a start in the options or the settings, a dated plan begins when it says, or at its earliest time.
    Work that has begun, by the plan's `status` or by a `progress` table, is not judged, but the rest must fit it.
    """
    return _judged(shop, plan, progress, options)[1]


def checked_plan(shop: Any, plan: Any, **options: Any) -> Schedule:
    """Reads a shop with a plan that passes `check`, or raises an error that names its first violation."""
    schedule, faults = _judged(shop, plan, None, options)
    _refuse(plan, faults)
    return schedule


def _refuse(plan: Any, faults: list[Violation]) -> None:
    if faults:
        name = plan if isinstance(plan, str | os.PathLike) else "the plan"
        raise InputError(f"{name} is not feasible: {faults[0].message} (violation 1 of {len(faults)})")


def _judged(shop: Any, plan: Any, progress: Any, options: dict[str, Any]) -> tuple[Schedule, list[Violation]]:
    if isinstance(plan, Schedule) and plan.shop is shop and progress is None:
        return plan, violations(plan)
    shop, spelling = read_for_plan(shop, plan, **options)
    schedule, mismatches = read_plan(shop, plan, **spelling)
    if progress is not None:
        schedule = _with_bookings(schedule, progress, spelling)
        lacking = {
            one.operation for one in mismatches if one.operation is not None and schedule.machine[one.operation] < 0
        }
        mismatches = [one for one in mismatches if one.operation is None or one.operation in lacking]
    return schedule, mismatches + _explained(_violations(schedule), schedule, plan, spelling)


def _with_bookings(schedule: Schedule, source: Any, spelling: dict[str, Any]) -> Schedule:
    """Puts the facts in place of their rows, as of the latest time that the bookings or the plan's notes have."""
    _, progress, name = read_bookings(schedule.shop, source, spelling)
    noted = np.zeros(0, np.int64) if schedule.work_done_at is None else schedule.work_done_at
    known = (progress.start, progress.end, noted, schedule.end[schedule.has_status(Status.DONE)])
    actual = establish(schedule, int(np.concatenate(known).max(initial=0)), progress, source=name).actual
    # When running work will end is the plan's to say, since only it knows at what time the bookings were read.
    goes_on = (
        actual.has_status(Status.RUNNING) & (actual.machine == schedule.machine) & (actual.start == schedule.start)
    )
    goes_on &= schedule.has_status(Status.RUNNING)
    own, anew = goes_on[schedule.stints[:, 0]], ~goes_on[actual.stints[:, 0]]
    stints = np.concatenate((schedule.stints[own], actual.stints[anew]))
    end = np.where(goes_on, schedule.end, actual.end)
    return replace(actual, end=end, stints=stints, former_family=schedule.former_family)


def feasible_plan(shop: Shop, plan: Any, **options: Any) -> Schedule:
    """Returns the plan as a schedule of the shop, or an error that names its first violation."""
    spelling = {name: options.get(name) for name in ("columns", "dates", "decimal")}
    schedule, faults = (
        (plan, []) if isinstance(plan, Schedule) and plan.shop is shop else read_plan(shop, plan, **spelling)
    )
    if schedule.status is not None:  # all of it is to be planned again, so all of it is judged
        schedule = replace(schedule, status=None)
    _refuse(plan, faults or _explained(violations(schedule), schedule, plan, spelling))
    return schedule


def _explained(found: list[Violation], schedule: Schedule, plan: Any, spelling: dict[str, Any]) -> list[Violation]:
    """Sets apart the faults that may come only from our guess at operators that the plan leaves open."""
    if not found or Trait.OPERATORS not in schedule.shop.traits:
        return found
    if (detail := operator_detail(schedule.shop, plan, **spelling)) == "times":
        return found
    doubtful = _depending_on_operators(found, schedule)
    set_apart = set(doubtful)
    certain = [one for one in found if one not in set_apart]
    if detail == "names":
        guess = "the operators' times were chosen in time order"
        return certain + [_reworded(one, f"{one.message}; {guess}; {GIVE_TIMES}") for one in doubtful]
    if not doubtful:
        return certain
    first = min(doubtful, key=lambda one: one.start or 0)
    count = len({one.operation for one in doubtful})
    verdict = f"the plan names no operators, and assigning them in time order fails for {count:,} of its steps"
    return [*certain, _reworded(first, f"{verdict}. The first: {first.message}; {GIVE_TIMES}")]


def _depending_on_operators(found: list[Violation], schedule: Schedule) -> list[Violation]:
    """Picks the faults of operators, and the wrong durations that other stints might mend."""
    if (schedule.machine < 0).any():  # the faults are then numbered as in a part of the shop
        return [one for one in found if one.kind == "operator"]
    shop, options = schedule.shop, schedule.options()
    has_room = schedule.working_time(schedule.start, schedule.end) >= shop.option_duration[options]
    may_pause = has_room & (shop.option_attended[options] > 0)
    return [one for one in found if one.kind == "operator" or (one.kind == "duration" and may_pause[one.operation])]


def _reworded(found: Violation, message: str) -> Violation:
    reworded = Violation("operator", message)
    reworded.operation, reworded.start, reworded.end = found.operation, found.start, found.end
    return reworded


def _violations(schedule: Schedule) -> list[Violation]:
    """Judges as much of a plan as is known."""
    placed, timed = schedule.machine >= 0, schedule.rank >= 0
    if placed.all():
        return violations(schedule)
    in_jobs = [found for found in _violations_among(schedule, timed) if found.kind in ORDER_IN_JOB]
    return in_jobs + [found for found in _violations_among(schedule, placed) if found.kind not in ORDER_IN_JOB]


def _violations_among(schedule: Schedule, kept: Bools) -> list[Violation]:
    """Judges part of a plan against the same part of its shop."""
    if not kept.any():
        return []
    return violations(replace(schedule, machine=np.maximum(schedule.machine, 0)).part(np.flatnonzero(kept)))
