"""Every method on shops that mix all the constraints, with the checker and brute force as oracles."""

import copy
import dataclasses
import pickle

import numpy as np
import pytest
from brute_force import OBJECTIVES, best_key, tiny_works
from shops import random_plant, random_shop, random_works, with_pins

import offshop
from offshop import Options, solve_shop
from offshop.dispatch.rules import PRIORITIES
from offshop.dispatch.timing import time_decisions, timed
from offshop.search import genetic
from offshop.search.loosening import LOOSENED, loosened
from offshop.shop import Objective, Trait, violations

POLICIES = ("offline", "refined", "plant", "plant-refined")
WAYS = [*({"rule": rule} for rule in PRIORITIES), *({"policy": name, "samples": 2} for name in POLICIES)]
KINDS = {"classic": random_shop, "plant": random_plant, "works": random_works}


def pinned_works(seed):
    return with_pins(offshop.solve(random_works(seed), rule="random", seed=seed).schedule, seed)


@pytest.mark.parametrize("seed", range(60))
def test_every_method_gives_a_feasible_plan_and_holding_back_keeps_it_so(seed):
    shop = pinned_works(seed) if seed % 3 == 2 else random_works(seed)
    objective = Objective.of(shop, OBJECTIVES[seed // 3 % len(OBJECTIVES)], margin=seed % 2 * 300)
    for way in ({"iterations": 200}, WAYS[seed % len(WAYS)], WAYS[(seed + 5) % len(WAYS)]):
        early, late = (offshop.solve(shop, objective=objective, just_in_time=flag, **way) for flag in (False, True))
        assert violations(early.schedule) == violations(late.schedule) == []
        assert early.lower_bound <= early.value * (1 + 1e-12)
        assert (late.schedule.start >= early.schedule.start).all()
        assert objective.key(late.schedule)[:4] == objective.key(early.schedule)[:4]


@pytest.mark.parametrize("seed", range(10))
def test_the_genetic_algorithm_finds_the_best_plan_under_the_constraints_that_it_declares(seed):
    shop = tiny_works(seed, genetic.SUPPORTED, most_lists=60)
    objective = Objective.of(shop, OBJECTIVES[seed % 4])
    plan = offshop.solve(shop, method="ga", objective=objective, iterations=5).schedule
    assert objective.key(plan)[0] == best_key(shop, objective)[0]


@pytest.mark.parametrize("seed", [*range(38), 90, 145, 162])
def test_auto_finds_the_best_plan_of_a_tiny_plant(seed):
    shop = tiny_works(seed, frozenset() if seed // 6 % 3 == 0 else None)
    objective = Objective.of(shop, OBJECTIVES[seed % len(OBJECTIVES)], margin=seed % 5 * 100)
    assert objective.key(offshop.solve(shop, objective=objective).schedule) <= best_key(shop, objective)


@pytest.mark.parametrize("kind", KINDS)
def test_by_default_any_number_of_threads_gives_the_same_plan(kind):
    shop = next(shop for seed in range(1, 99) if (shop := KINDS[kind](seed, jobs=5, steps=3)).operations == 8)
    alone, together = (offshop.solve(shop, threads=threads).schedule for threads in (1, 3))
    assert (alone.machine.tolist(), alone.start.tolist()) == (together.machine.tolist(), together.start.tolist())


@pytest.mark.parametrize("kind", KINDS)
def test_each_better_plan_is_passed_on_and_the_caller_can_stop_the_search(kind):
    shop, plans = KINDS[kind](7, jobs=30), []
    result = solve_shop(shop, Options(time=10**6), stop=lambda: bool(plans), on_better=plans.append)
    keys = [result.aim.key(plan) for plan in plans]
    assert keys == sorted(set(keys), reverse=True)
    assert keys[-1] == result.aim.key(result.schedule)
    assert not any(map(violations, plans))
    assert not result.interrupted


def test_the_search_passes_on_what_it_gains():
    shop, plans = random_works(7, jobs=30), []
    result = solve_shop(shop, Options(iterations=3000), on_better=plans.append)
    assert result.aim.value(plans[0]) > result.aim.value(plans[-1]) == result.value


def test_the_result_says_what_a_limit_left_out():
    shop = random_works(7, jobs=30)
    assert offshop.solve(shop, time=0).left_out == ("policy", "search")
    assert offshop.solve(shop, iterations=0).left_out == ("search",)
    assert offshop.solve(shop, iterations=50).left_out == ()


@pytest.mark.parametrize("kind", KINDS)
def test_a_copied_shop_needs_no_kernels_of_its_own(kind):
    shop = KINDS[kind](1)
    decisions = shop.first_option[shop.precedence.order]
    ends, signatures = timed(shop, decisions).end, len(time_decisions.signatures)
    for other in (copy.copy(shop), copy.deepcopy(shop), pickle.loads(pickle.dumps(shop))):
        assert other.traits == shop.traits
        assert np.array_equal(timed(other, decisions).end, ends)
    assert len(time_decisions.signatures) == signatures


def test_other_steps_fill_a_pinned_load():
    shop = offshop.Shop.from_jobs([[{0: 100}], [{0: 90}], [{0: 80}]], batch_size=[2], pin=[50, -1, -1])
    plan = offshop.solve(shop).schedule
    assert (plan.start.tolist(), plan.end.tolist()) == ([50, 50, 150], [150, 150, 230])


def test_just_in_time_takes_a_component_along_with_its_parent():
    shop = offshop.Shop.from_jobs({"top": [{"bench": 2}], "part": [{"mill": 3}]}, arcs=[(1, 0)], due={"top": 100})
    assert offshop.solve(shop, just_in_time=True, margin=10).schedule.start.tolist() == [88, 85]


def test_a_pin_that_the_policy_would_miss_costs_it_little():
    (shop,) = offshop.generate("plant", jobs=40, machines=5, seed=1)
    pinned = dataclasses.replace(shop, pin=np.where(np.arange(shop.operations) == 50, 3125, -1))
    free, held = (offshop.solve(one, method="policy", policy="plant-refined") for one in (shop, pinned))
    assert held.value <= 1.3 * free.value


def test_a_loosened_shop_has_a_weighty_due_date_for_a_pin_and_a_quick_machine_for_an_oven():
    shop = offshop.Shop.from_jobs(
        [[{0: 5}, {0: 10}, {1: 30}, {0: 1}]], due=[99], pin=[-1, 20, -1, -1], batch_size=[0, 4]
    )
    loose = loosened(shop)
    assert (loose.due.tolist(), loose.weight.tolist(), loose.step_release[1]) == ([30, 99], [20, 1], 20)
    assert (loose.option_duration[2], loose.wait[2]) == (10, 20)
    assert not loose.traits & LOOSENED


@pytest.mark.parametrize("seed", range(6))
def test_a_search_that_a_loosened_shop_guides_keeps_every_constraint(seed, monkeypatch):
    monkeypatch.setattr("offshop.search.improving.SMALL", 1)
    shop = random_works(seed, set(Trait) - {Trait.OPERATORS})
    shop = with_pins(offshop.solve(shop, rule="random").schedule, seed)
    result = offshop.solve(shop, iterations=60)
    assert result.value <= result.stages["rule"] and not violations(result.schedule)


def test_a_pool_does_not_wait_for_the_station_that_a_pin_holds():
    shop = offshop.Shop.from_jobs([[{0: 60}]] * 6, machines=3, twin_of=[-1, 0, 0], pin=[60, -1, -1, -1, -1, -1])
    assert offshop.solve(shop, rule="spt").makespan == 120
