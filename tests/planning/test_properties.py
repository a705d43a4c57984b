"""What holds for every re-plan of a random plant."""

from dataclasses import replace

import numpy as np
import pytest
from shops import random_plant

from offshop import replan, solve
from offshop.formats import plan_rows
from offshop.shop import Calendar, violations

SEEDS = range(20)


def under_way(seed):
    """A plant, a poor plan, and a moment within it."""
    shop = random_plant(seed, jobs=8)
    old = solve(shop, rule="random", seed=seed).schedule
    return shop, old, int(np.random.default_rng(seed).choice(old.start)) + seed % 3 * 7 - 7


def again(shop, old, now, **options):
    return replan(shop, old, now=now, threads=1, **(options if "rule" in options else {"iterations": 200, **options}))


def broken(shop, now):
    calendars = shop.calendars or (Calendar(),) * shop.machines
    repair = Calendar(calendars[0].shifts, (*calendars[0].downtime, (now - 150, now + 500)))
    return replace(shop, calendars=(repair, *calendars[1:]))


def same(old, new, which):
    return all((getattr(old, name) == getattr(new, name))[which].all() for name in ("machine", "start", "end"))


@pytest.mark.parametrize("objective", ["makespan", "tardiness"])
@pytest.mark.parametrize("seed", SEEDS)
def test_when_nothing_has_happened_only_a_gain_moves_anything(seed, objective):
    shop, old, now = under_way(seed)
    for options in ({}, {}, {"rule": "lwkr"}):
        result = again(shop, old, now, objective=objective, **options)
        new = result.schedule
        assert violations(new) == []
        assert same(old, new, old.start < now)
        assert (new.start[old.start >= now] >= now).all()
        before, after = ((getattr(plan, objective), plan.makespan) for plan in (old, new))
        assert after <= before
        assert bool(result.moved) == (after < before)
        assert result.lower_bound <= result.value <= result.stages.get("initial", result.value) or not result.moved
        old = new


@pytest.mark.parametrize("seed", SEEDS)
def test_a_breakdown_gives_a_feasible_plan_that_a_second_look_keeps(seed):
    shop, old, now = under_way(seed)
    first = again(broken(shop, now), old, now).schedule
    assert violations(first) == []
    assert same(old, first, old.end < now - 150)
    assert (first.machine == old.machine)[old.start < now - 150].all()
    second = again(first.shop, first, now, freeze=10**7)
    assert second.moved == []
    assert same(first, second.schedule, slice(None))


@pytest.mark.parametrize("seed", SEEDS)
def test_frozen_work_keeps_its_machine_and_order_when_orders_are_added(seed):
    shop, old, now = under_way(seed)
    header, rows = plan_rows(old)
    known = (shop.operation_job % 3 != 1) | (shop.jobs == 1)
    rows = [row for row in rows if int(row[0]) % 3 != 2]
    new = again(shop, dict(zip(header, zip(*rows, strict=True), strict=True)), now, freeze=600).schedule
    assert violations(new, known & (old.start < now)) == []
    assert (new.start[~known] >= now).all()
    frozen = known & (old.start < now + 600)
    for machine in range(shop.machines):
        before, after = (plan.order()[plan.machine[plan.order()] == machine] for plan in (old, new))
        assert after[: frozen[before].sum()].tolist() == before[frozen[before]].tolist()


@pytest.mark.parametrize("seed", SEEDS)
def test_reported_times_stand_however_far_from_the_plan(seed):
    shop, old, now = under_way(seed)
    rng, ops = np.random.default_rng(seed), np.flatnonzero(old.start <= max(now, old.start.min()))
    now = max(now, old.start.min())
    start, end = old.start[ops] - rng.integers(0, 50, len(ops)), old.end[ops]
    progress = {
        "job": (shop.operation_job[ops] + 1).tolist(),
        "step": list(map(shop.step_name, ops)),
        "machine": (old.machine[ops] + 1).tolist(),
        "start": start.tolist(),
        "end": [int(time) if time < now - 100 else None for time in end],
        "remaining": [None if time < now - 100 else 30 for time in end],
    }
    first = again(shop, old, now, progress=progress)
    new, running = first.schedule, ops[end >= now - 100]
    assert new.start[ops].tolist() == start.tolist()
    assert (new.end[running] >= now + 30).all()
    assert (np.delete(new.start, ops) >= now).all()
    assert again(shop, first, now, progress=progress, freeze=10**7).moved == []
