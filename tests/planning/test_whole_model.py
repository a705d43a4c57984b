"""What holds for re-plans and a planner's questions, on random plants with every constraint."""

from dataclasses import replace

import numpy as np
import pytest
from shops import random_works

import offshop
from offshop.formats import plan_rows
from offshop.shop import Calendar, Shop, Status, Trait, violations
from offshop.shop.model import ARRAY_FIELDS

SEEDS = range(24)
QUICK = {"iterations": 2000, "threads": 1}


def under_way(seed):
    """A plant, a poor plan, and a moment within it."""
    shop = random_works(seed, jobs=8)
    old = offshop.solve(shop, rule="random", seed=seed).schedule
    return shop, old, max(int(np.random.default_rng(seed).choice(old.start)) + seed % 3 * 7 - 7, 0)


def as_file(plan, kept=lambda row: True):
    header, rows = plan_rows(plan)
    return dict(zip(header, zip(*filter(kept, rows), strict=True), strict=True))


def broken(shop, now):
    """Stops the first machine and its twins for a while, from before now."""
    calendars = [
        replace(own, downtime=(*own.downtime, (now - 150, now + 900))) if pool == shop.pool[0] else own
        for own, pool in zip(shop.calendars or [Calendar()] * shop.machines, shop.pool, strict=True)
    ]
    return replace(shop, calendars=tuple(calendars))


def bookings(old, now, seed):
    """Books what was to have begun a while ago, at other times and partly as still running."""
    rng, shop, ops = np.random.default_rng(seed), old.shop, np.flatnonzero(old.start < now - 30)
    return {
        "job": (shop.operation_job[ops] + 1).tolist(),
        "step": list(map(shop.step_name, ops)),
        "machine": (old.machine[ops] + 1).tolist(),
        "start": (old.start[ops] - rng.integers(0, 2, len(ops)) * 20).tolist(),
        "end": [int(time) if time < now - 100 else None for time in old.end[ops]],
    }


def same(old, new):
    return all((getattr(old, name) == getattr(new, name)).all() for name in ("machine", "start", "end"))


@pytest.mark.parametrize("event", ["nothing", "breakdown", "freeze", "bookings", "longer"])
@pytest.mark.parametrize("seed", SEEDS)
def test_every_replan_passes_check_and_a_second_changes_nothing(seed, event):
    shop, old, now = under_way(seed)
    options = {"freeze": {"freeze": 400}, "bookings": {"progress": bookings(old, now, seed)}}.get(event, {})
    if event in ("breakdown", "freeze"):
        shop = broken(shop, now)
    elif event == "longer":
        shop = replace(shop, option_duration=shop.option_duration + 25 * ~shop.option_unbroken)
    first = offshop.replan(shop, as_file(old), now=now, **options, **QUICK).schedule
    assert offshop.check(shop, as_file(first)) == []
    assert offshop.check(shop, as_file(first), progress=options.get("progress")) == []
    assert (first.start[first.has_status(Status.PLANNED)] >= now).all()
    assert (first.end[first.has_status(Status.DONE)] <= now).all()
    if event == "freeze":  # frozen work may have slid out of the window, and is then free to move
        options["stability"] = "strict"
    assert same(first, offshop.replan(shop, as_file(first), now=now, **options, **QUICK).schedule)
    assert_accounts_add_up(shop, first)


@pytest.mark.parametrize("seed", SEEDS)
def test_strict_leaves_a_sound_plan_as_it_is(seed):
    shop, old, now = under_way(seed)
    assert same(old, offshop.replan(shop, old, now=now, stability="strict").schedule)


def assert_accounts_add_up(shop, plan):
    for order in offshop.explain(shop, plan).orders:
        assert order.work + sum(wait.minutes for wait in order.waits) == max(order.end, 0)
        assert all(wait.minutes > 0 for wait in order.waits)
        assert order.work >= 0
        assert 0 <= order.unavoidable <= order.late


@pytest.mark.parametrize("seed", range(60))
def test_work_and_waits_add_up_exactly(seed):
    shop, old, _ = under_way(seed)
    assert_accounts_add_up(shop, old)
    if not shop.traits & {Trait.BRANCHES, Trait.TRANSFERS}:
        work = np.add.reduceat(shop.option_duration[old.options()], shop.first_operation[:-1])
        assert [order.work for order in offshop.explain(shop, old).orders] == work.tolist()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_harmless_promise_makes_no_order_late_or_later(seed):
    shop = random_works(seed, set(Trait) - {Trait.BRANCHES} if seed % 2 else {Trait.OPERATORS}, jobs=8)
    if shop.jobs == 1:
        return
    old = offshop.solve(shop.part(np.arange(shop.first_operation[-2])), rule="fifo").schedule
    found = offshop.promise(shop, old, order=str(shop.jobs), now=seed % 4 * 100, threads=1)
    deadline = np.maximum(old.completion, shop.due[:-1])
    assert violations(found.harmless) == violations(found.fastest) == []
    assert (found.harmless.completion[:-1] <= deadline).all()
    assert found.fastest.completion[-1] == found.fastest_end <= found.harmless_end == found.harmless.completion[-1]
    assert {str(job + 1) for job in np.flatnonzero(found.fastest.completion[:-1] > deadline)} <= {
        row.job for row in found.hurt
    }


def with_another_machine(shop):
    shop, model = shop.unpooled(), shop.option_machine[0]
    every = np.append(np.arange(shop.machines), model)
    copied = {name: getattr(shop, name)[every] for name, one in ARRAY_FIELDS.items() if one.axis == "machines"}
    calendars = tuple(shop.calendars[machine] for machine in every) if shop.calendars else ()
    wider = replace(shop, **copied, machines=len(every), skills=shop.skills[:, every], calendars=calendars)
    options = np.sort(np.append(np.arange(shop.options), np.flatnonzero(shop.option_machine == model)))
    is_copy = np.diff(options, prepend=-1) == 0
    return wider.with_options(options, option_machine=np.where(is_copy, shop.machines, shop.option_machine[options]))


@pytest.mark.parametrize("seed", range(12))
def test_a_plant_gains_nothing_on_itself_and_loses_nothing_by_a_machine(seed):
    shop, hurried = random_works(seed, jobs=10), {"iterations": 6, "threads": 1}
    itself = offshop.compare(shop, shop, **hurried)
    assert (itself.before.tardiness, itself.gains, itself.losses) == (itself.after.tardiness, [], [])
    before, after = offshop.compare(shop, with_another_machine(shop), **hurried).figures()["tardiness"]
    assert after <= before


@pytest.mark.parametrize(("down_from", "start"), [(60, 55), (57, 55), (5, 550)])
def test_a_breakdown_takes_back_a_start_on_transfer_batches_only_if_it_came_first(down_from, start):
    shop = Shop.from_jobs([[{0: 100}, {1: 50}]], transfer=[0.1, 0])
    old = offshop.solve(shop, rule="fifo").schedule
    assert old.start[1] == 55
    broken = replace(shop, calendars=(Calendar(downtime=((down_from, 500),)), Calendar()))
    new = offshop.replan(broken, old, now=60, iterations=10).schedule
    assert new.start[1] == start
    assert new.end[1] > new.end[0] == 600 - down_from
