from dataclasses import replace

import numpy as np
import pytest
from brute_force import OBJECTIVES, best_key, every_plan, tiny_works
from shops import random_works

import offshop
from offshop.data.plants import plant
from offshop.dispatch.costs import costs_of
from offshop.dispatch.random import stream
from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.search.annealing import rolling
from offshop.search.annealing.annealer import TRAITS, Annealer
from offshop.search.annealing.chain import Chain
from offshop.search.annealing.effort import Effort
from offshop.search.annealing.network import new_network
from offshop.shop import Objective, violations
from offshop.support.budget import spending


def random_start(shop, seed=0):
    return offshop.solve(shop, rule="random", seed=seed).schedule


def some_traits(seed):
    rng = np.random.default_rng(seed)
    return frozenset(trait for trait in sorted(TRAITS) if rng.random() < 0.7)


def annealed(start, objective, iterations, rolls=False):
    with spending(1, iterations=iterations) as budget:
        return Annealer(start, objective, 0, budget, 0).run(rolls)


@pytest.mark.parametrize("longest", [1, 400])
def test_a_chain_keeps_true_times_and_costs_through_thousands_of_kept_and_undone_moves(longest):
    objective = Objective(tardiness=1, late_orders=50, flow_time=0.5, setups=2, margin=100)
    for seed in range(60):
        shop = random_works(seed, some_traits(seed), jobs=12, steps=7, longest=longest).unpooled()
        chain = Chain(shop, new_network(shop), objective, stream(seed))
        chain.net.goal["costs"] = costs_of(objective, shop, tie_weight=0)
        ends = np.arange(shop.options, len(chain.net.options))
        chain.load(np.append(decisions_in_time_order(random_start(shop, seed)), ends))
        with spending(1, iterations=1) as budget:
            chain.cool(2000, 100, Effort(budget, 0.002), keeps_best=True)
        key, best = chain.best()
        plan, best = (timed(shop, options[options < shop.options]) for options in (chain.decisions(), best))
        assert violations(plan) == []
        assert chain.net.nodes["times"]["end"][: shop.operations].tolist() == plan.end.tolist()
        assert chain.cost == pytest.approx(objective.value(plan))
        assert key[0] == np.inf or key == pytest.approx(objective.key(best))


@pytest.mark.parametrize("asked", OBJECTIVES)
def test_the_best_plan_of_a_tiny_plant_is_found_from_the_worst_with_its_ties_broken(asked):
    for seed in range(25):
        shop = tiny_works(seed, some_traits(seed))
        objective = Objective.of(shop, asked, margin=200)
        worst = max(every_plan(shop), key=objective.key)
        found = annealed(worst, objective, 30_000)
        assert violations(found) == []
        assert objective.key(found) <= best_key(shop, objective)  # which leaves the choice of a twin to a rule


def test_rolling_windows_place_every_operation_of_any_works(monkeypatch):
    monkeypatch.setattr(rolling, "window_width", lambda *_: 8)
    gains = 0
    for seed in range(30):
        start, objective = random_start(random_works(seed, some_traits(seed), jobs=14)), Objective(tardiness=1)
        offered = []
        with spending(1, iterations=100_000) as budget:
            search = Annealer(start, objective, 0, budget, seed)
            monkeypatch.setattr(search, "_cool", lambda *_: None)
            monkeypatch.setattr(search, "_offer", offered.append)
            search.run(rolls=True)
        shop = start.shop.unpooled()
        for decisions in offered:
            assert len(set(decisions)) == len(decisions) >= shop.operations
            plan = timed(shop, decisions[decisions < shop.options])
            assert violations(plan) == []
            gains += plan.tardiness < start.tardiness
    assert gains > 35


@pytest.mark.parametrize("seed", [1, 3])
def test_rolling_windows_leave_a_quarter_less_tardiness_than_the_rule(seed):
    shop = plant(np.random.default_rng(seed), 250, 14, "plant", detailed=seed == 3)
    ruled = offshop.solve(shop, rule="atc").schedule
    assert annealed(ruled, Objective(tardiness=1), 600_000, rolls=True).tardiness < 0.75 * ruled.tardiness


def test_a_plan_with_no_lateness_still_gains_margin_and_sheds_setups():
    shop = plant(np.random.default_rng(5), 30, 6, "plant", detailed=True)
    start = random_start(shop)
    shop = replace(shop, due=start.completion + 2000)
    start, objective = replace(start, shop=shop), Objective(tardiness=1, margin=2500)
    _, tardiness, within_margin, setups, _ = objective.key(annealed(start, objective, 400_000))
    assert tardiness == 0
    assert within_margin < 0.5 * objective.key(start)[2]
    assert setups < start.setup_time
