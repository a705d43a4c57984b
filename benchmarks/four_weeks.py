"""Lives through four weeks of a generated plant, with a new plan each morning, for each way of making that plan.

Durations are off by 15%, machines break down and orders arrive. The planner learns of each the next morning, from the
bookings. The floor keeps to the machines and orders of its lists. After four weeks it works off the last plan.

`python benchmarks/four_weeks.py [PLANTS [ITERATIONS]]`
"""

import sys
from dataclasses import replace

import erp_plants
import numpy as np

import offshop
from offshop.dispatch.rules import latest_start
from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.past import NOT_GIVEN, Progress, empty_plan, establish, remainder
from offshop.planning.changes import moves
from offshop.planning.rescheduling import reschedule
from offshop.planning.stability import STABILITIES
from offshop.search.prices.pricing import dispatch_by_target
from offshop.shop import Status
from offshop.solving.remaining import solve_after

DAYS, NEW_A_DAY, NOISE, BREAKDOWNS_A_DAY = 20, 10, 0.15, 0.5
FIRST_EFFORT = 4  # times that of a re-plan
FOREMAN, POLICY = "foreman's rule", "policy alone"


def plant(seed):
    """Returns the plant with all orders that will arrive, in that order, as planned and as it really is."""
    rng, tables = np.random.default_rng([seed, 4]), erp_plants.tables(seed)
    for number in range(NEW_A_DAY * (DAYS - 1)):
        day = 1 + number // NEW_A_DAY
        dates = erp_plants.working_day(day), erp_plants.working_day(day + rng.uniform(5, 14))
        part, quantity = f"P-{rng.integers(erp_plants.PARTS)}", rng.choice([20, 20, 40, 40, 60, 100])
        tables["orders"].append((f"NEW-{number + 1}", part, quantity, *dates, rng.choice([1, 1, 2, 4]), ""))
    shop = offshop.read(
        {name: dict(zip(rows[0], zip(*rows[1:], strict=True), strict=True)) for name, rows in tables.items()}
    )
    factor = np.maximum(rng.normal(1, NOISE, shop.operations), 0.5)[shop.option_operation]
    duration = np.ceil(shop.option_duration * factor).astype(int)
    true = replace(shop, option_duration=duration, option_fixed=np.minimum(shop.option_fixed, duration))
    breakable = np.flatnonzero(~shop.unlimited & (shop.batch_size == 0))
    breakdowns = []
    for day in np.flatnonzero(rng.random(DAYS) < BREAKDOWNS_A_DAY):
        start = morning(shop, day) + int(rng.uniform(0, 16) * 60) * shop.clock.scale
        breakdowns.append((rng.choice(breakable), start, start + int(rng.uniform(2, 48) * 60) * shop.clock.scale))
    return shop, true, breakdowns


def morning(shop, day):
    return (erp_plants.working_day(day) - erp_plants.MONDAY).days * 24 * 60 * shop.clock.scale


def as_of(shop, day, breakdowns, until):
    """Returns the shop with the orders that have arrived by a morning, and the breakdowns that begin before a time."""
    calendars = list(shop.calendars)
    for machine, start, end in breakdowns:
        if start < until:
            calendars[machine] = replace(calendars[machine], downtime=(*calendars[machine].downtime, (start, end)))
    arrived = shop.first_operation[shop.jobs - NEW_A_DAY * (DAYS - 1 - day)]
    return replace(shop, calendars=tuple(calendars)).part(np.arange(arrived))


def widened(plan, shop):
    """Returns a plan as one of a shop that has further orders."""

    def padded(name, blank):
        return np.pad(getattr(plan, name), (0, shop.operations - len(plan.start)), constant_values=blank)

    blanks = dict(machine=-1, rank=-1, start=0, end=0, setup_start=0, status=0, work_done=0, work_done_at=NOT_GIVEN)
    return replace(
        plan,
        shop=shop,
        **{name: padded(name, blank) for name, blank in blanks.items() if getattr(plan, name) is not None},
    )


def followed(plan, truth):
    """Works off the plan's lists in the real plant, from what has really happened."""
    rest = remainder(truth.actual, truth.begun, truth.now, truth.family)
    return rest.joined(timed(rest.shop, decisions_in_time_order(rest.cut(plan))))


def bookings(truth):
    actual, rows = truth.actual, np.flatnonzero(truth.begun)
    end = np.where(actual.has_status(Status.DONE), actual.end, NOT_GIVEN)[rows]
    return Progress(
        rows, actual.machine[rows], actual.start[rows], end, np.full_like(rows, NOT_GIVEN), np.full(len(rows), np.nan)
    )


def live(planned, true, breakdowns, first, way, iterations):
    """Returns the realised weighted tardiness in hours, and the moves on an average morning."""
    plan, reality, moved = first, empty_plan(first.shop), []
    for day in range(DAYS):
        now = morning(planned, day)
        real = widened(reality, as_of(true, day, breakdowns, morning(planned, day + 1)))
        truth = establish(real, now)
        old = widened(plan, as_of(planned, day, breakdowns, now))
        past = establish(old, now, bookings(truth))
        if way == FOREMAN:  # always takes the step that must start soonest
            rest = remainder(past.actual, past.begun, now, past.family)
            plan = rest.joined(dispatch_by_target(rest.shop, latest_start(rest.shop)[rest.shop.first_option[:-1]]))
        elif way == POLICY:
            plan = solve_after(past, offshop.Options("policy", threads=1)).schedule
        elif day:
            plan = reschedule(past, offshop.Options(iterations=iterations, threads=1, seed=day), way)[0].schedule
        if day:
            moved.append(len(moves(old, plan, past.begun)[1]))
        reality = followed(plan, truth)
    return reality.tardiness / planned.clock.scale / 60, np.mean(moved)


def main(plants=4, iterations=4000):
    results = {way: [] for way in (FOREMAN, POLICY, *STABILITIES)}
    for seed in range(1, plants + 1):
        planned, true, breakdowns = plant(seed)
        first = offshop.solve(as_of(planned, 0, (), 0), iterations=FIRST_EFFORT * iterations, threads=1).schedule
        for way, found in results.items():
            found.append(live(planned, true, breakdowns, first, way, iterations))
            print(f"plant {seed}, {way}: {found[-1][0]:,.0f} h, {found[-1][1]:.0f} moves", file=sys.stderr, flush=True)
    foreman = np.array(results[FOREMAN])[:, 0]
    print(
        "| Each morning | Realised weighted tardiness (h) | Of the foreman's | Range | Moves a day |\n"
        + "| --- " * 5
        + "|"
    )
    for way, found in results.items():
        hours, moved = np.array(found).T
        share = hours / foreman
        spread = f"{share.min():.0%} to {share.max():.0%}"
        print(f"| {way} | {hours.mean():,.0f} | {share.mean():.0%} | {spread} | {moved.mean():.0f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
