"""The typed core of `replan`: repair the old plan, and change it further only where that pays."""

import math
from collections.abc import Callable
from dataclasses import replace
from time import perf_counter

import numpy as np

from offshop.dispatch.just_in_time import held_back
from offshop.past import Past, remainder
from offshop.plan import Plan
from offshop.planning.freezing import after_frozen_work
from offshop.planning.repairing import repair
from offshop.planning.stability import DEFAULT_STABILITY, LEAST_GAIN, move_costs, scale_of
from offshop.search.improving import default_iterations, search_for
from offshop.shop import NO_PIN, InputError, Objective, Pinned, Schedule, Shop, lower_bound, violations
from offshop.solving import Options, Result, solve_shop
from offshop.solving.options import TAKEN_BY
from offshop.solving.remaining import checked, for_the_whole, options_for, without_choices

AFRESH_SHARE = 0.25  # of the effort goes to a plan made afresh, which must gain more than all its moves cost
SOUND_SHARE = 0.1  # of the effort goes into moves for a plan that needs no repair: enough for plain gains, not for luck
FEWEST_SWEEPS = 300


def reschedule(
    past: Past,
    options: Options | None = None,
    stability: str = DEFAULT_STABILITY,
    freeze: int = 0,
    stop: Callable[[], bool] | None = None,
) -> tuple[Result, int]:
    """Plans the work that has not begun. Returns the result for the whole plan, and how many operations were frozen."""
    options, scale = options or Options(), scale_of(stability)
    objective = Objective.of(past.actual.shop, options.objective)
    actual = replace(past.actual, shop=pinned_shop(past))
    placed, is_sound = past.begun | past.setting_up(), needs_no_repair(past, actual)
    rest = (
        actual
        if placed.all()
        else after_frozen_work(remainder(actual, placed, past.now, past.family), past.now, freeze)
    )
    frozen = int((~past.begun).sum())
    if isinstance(rest, Schedule):
        return without_choices(past, actual if is_sound else rest, objective, options), frozen

    began, asked, old = perf_counter(), options_for(rest, options), rest.cut(actual)
    aim = Objective.of(rest.shop, asked.objective)
    steady = replace(aim, moves=move_costs(old, aim, past.now, scale)) if scale else aim
    start = old if is_sound and not violations(old) else repair(old, steady, past.now)
    if stability == "strict" or (is_sound and scale and not aim.value(old)):
        bound = rest.shop.clock.units(lower_bound(rest.shop, aim))
        result = Result(Plan.of(start), aim, bound, str(options.method), 0.0)
    else:
        result = _improve(start, replace(asked, just_in_time=False), steady, SOUND_SHARE if is_sound else 1, stop)
    found = held_back(result.schedule, aim) if asked.just_in_time else result.schedule
    stages = result.stages | {"initial": rest.shop.clock.units(aim.value(start))}
    result = for_the_whole(past, rest, replace(result, schedule=Plan.of(found), stages=stages), objective)
    if is_sound:
        standing, price = checked(past, actual), steady.value(found) - aim.value(found)
        gain = objective.value(standing) - objective.value(result.schedule) - price
        pays = stability != "strict" and gain > 0 and gain >= scale * LEAST_GAIN * aim.value(old)
        if not (pays if scale else objective.key(result.schedule) < objective.key(standing)):
            bound = min(result.lower_bound, standing.shop.clock.units(objective.value(standing)))
            result = replace(result, schedule=standing, lower_bound=bound)
    return replace(result, seconds=result.seconds or perf_counter() - began), frozen - len(rest.operations)


def pinned_shop(past: Past) -> Shop:
    """Returns the shop with the old plan's pins added, and an option for each twin so that work can keep its own."""
    old, shop = past.actual, past.actual.shop.unpooled()
    if old.pinned is None:
        return shop
    marks = np.where(past.begun | shop.pinned | (shop.pin != NO_PIN), Pinned.NO, old.pinned)  # the tables' own pins win
    on_machine, in_time = marks & Pinned.MACHINE > 0, marks & Pinned.START > 0
    options = replace(old, shop=shop).options()
    if (lost := np.flatnonzero(on_machine & (options < 0))).size:
        raise InputError(
            f"{shop.operation_name(lost[0])} is pinned in the old plan to a machine that cannot run it; "
            "empty its `pinned` cell"
        )
    kept = ~on_machine[shop.option_operation] | (options[shop.option_operation] == np.arange(shop.options))
    pin = np.where(in_time, np.maximum(old.start, 0), shop.pin)
    return shop.with_options(np.flatnonzero(kept), pin=pin, pinned=shop.pinned | on_machine)


def needs_no_repair(past: Past, actual: Schedule) -> bool:
    """Says whether the old plan has all of the work, and can run from now on as it is."""
    begins = np.minimum(actual.setup_start, actual.start) if past.is_booked else actual.start
    if (actual.machine < 0).any() or (begins[~past.begun] < past.now).any():
        return False
    return not violations(past.with_families(actual))


def _improve(
    start: Schedule, options: Options, steady: Objective, share: float, stop: Callable[[], bool] | None
) -> Result:
    """Solves afresh and, with the method auto, then searches among the moves that pay."""
    shop, aim = start.shop, replace(steady, moves=None)
    initial = start if options.method in TAKEN_BY["initial"] and not options.rule else None
    if options.method != "auto" or steady.moves is None:
        result = solve_shop(shop, replace(options, initial=initial), stop)
        return replace(result, schedule=Plan.of(min(start, result.schedule, key=steady.key)))

    iterations = options.iterations
    if iterations is None and options.time is None:
        iterations = default_iterations(shop, aim)

    def part(share: float, objective: Objective, initial: Schedule, fewest: int = 0) -> Options:
        speeds = [search_for(shop, one).iterations_a_second(shop) for one in (objective, aim)]
        count = iterations and max(math.ceil(iterations * share * speeds[0] / speeds[1]), fewest)
        time = options.time and options.time * share
        return replace(options, objective=objective, initial=initial, time=time, iterations=count)

    afresh = solve_shop(shop, part(AFRESH_SHARE, aim, start), stop)
    best = min(start, afresh.schedule, key=steady.key)
    if afresh.interrupted:
        return replace(afresh, schedule=Plan.of(best))
    share *= 1 - AFRESH_SHARE * (options.time is not None)
    result = solve_shop(shop, part(share, steady, best, FEWEST_SWEEPS), stop)
    return replace(
        afresh,
        schedule=result.schedule,
        seconds=afresh.seconds + result.seconds,
        stages=afresh.stages | {"search": shop.clock.units(aim.value(result.schedule))},
        iterations=afresh.iterations + result.iterations,
        interrupted=result.interrupted,
    )
