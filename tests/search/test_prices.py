from dataclasses import replace

import numpy as np
import pytest
from brute_force import every_plan, tiny_works
from shops import random_plant, random_works, with_pins

import offshop
from offshop.data.plants import plant
from offshop.search.prices.bound import price_bound
from offshop.search.prices.pricing import dispatch_by_target, find_prices
from offshop.shop import NO_DUE, Calendar, Objective, Shop, lower_bound, violations


def test_targets_put_the_heavy_orders_first_and_only_a_busy_machine_has_a_price():
    shop = Shop.from_jobs([[{0: 60}, {1: 1}]] * 40, due=[0] * 40, weight=[1, 5] * 20)
    prices = find_prices(shop)
    assert prices.end[1::2][1::2].max() < prices.end[1::2][::2].min() + 120
    assert prices.price[0, 5] > 20 * prices.price[1, 5]


def test_targets_keep_the_order_of_steps_on_awkward_plants():
    for seed in range(40):
        shop = random_plant(seed)
        prices = find_prices(shop, sweeps=5, seed=seed, buckets=32)
        follows = np.diff(shop.operation_job) == 0
        assert (prices.start[1:] >= prices.end[:-1] - 0.1)[follows].all()
        assert (prices.start >= shop.release[shop.operation_job] - 0.1).all()
        assert violations(dispatch_by_target(shop, prices.start)) == []


def test_dispatching_by_target_beats_the_rule_for_tardiness():
    (shop,) = offshop.generate("plant", jobs=300, machines=14, seed=1)
    prices = find_prices(shop)
    plan = dispatch_by_target(shop, prices.start + prices.end)
    assert plan.tardiness < 0.9 * offshop.solve(shop, rule="atc").schedule.tardiness


def test_targets_can_be_dispatched_on_any_works():
    for seed in range(40):
        shop = random_works(seed)
        prices = find_prices(shop, sweeps=5, seed=seed, buckets=32)
        assert np.isfinite([prices.start, prices.end]).all()
        assert (prices.price >= 0).all()
        assert violations(dispatch_by_target(shop, prices.start)) == []


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_short_stops_at_very_large_times_leave_the_prices_finite():
    far = 9 * 10**10
    calendar = Calendar((), tuple((far + tick, far + tick + 9) for tick in range(0, 600, 25)))
    shop = Shop.from_jobs([[{0: 2}, {0: 3}]] * 40, release=[far] * 40, due=[far] * 40, calendars=(calendar,))
    prices = find_prices(shop, sweeps=5)
    assert np.isfinite(prices.price).all()
    assert (prices.end > far).all()


def test_a_component_is_as_urgent_as_its_assembly():
    routes = [[{0: 60}]] * 20 + [[{1: 10}]]
    shop = Shop.from_jobs(
        routes, due=[900] * 19 + [NO_DUE, 0], weight=[1] * 20 + [9], arcs=[(19, 20)], wait=[0] * 19 + [300, 0]
    )
    prices = find_prices(shop, stretch=1)
    assert prices.start[19] < 30
    assert prices.start[20] == pytest.approx(prices.end[19] + 300, abs=5)


@pytest.mark.parametrize(
    ("fields", "last_end"),
    [
        ({"skills": [[1, 1]]}, 2400),
        ({"skills": [[1, 1]], "attendance": [0.25, 0.25]}, 1200),
        ({"batch_size": [4, 4]}, 400),
        ({"unlimited": [1, 1]}, 60),
    ],
)
def test_targets_spread_over_the_time_that_the_scarcest_resource_needs(fields, last_end):
    shop = Shop.from_jobs([[{0: 60}], [{1: 60}]] * 20, due=[0] * 40, weight=np.geomspace(1, 9, 40), **fields)
    assert find_prices(shop, stretch=1).end.max() == pytest.approx(last_end, rel=0.3)


BOUNDED = ("tardiness", "late-orders", "flow-time", "tardiness=2,makespan=0.5,setups=3")


def pressed(shop):
    """Orders that come at once and are soon due, so that they compete and machines get prices."""
    return replace(shop, release=shop.release // 10, due=np.minimum(shop.due, 3000) // 8)


def test_no_plan_of_a_tiny_works_beats_the_bound():
    gains = 0
    for seed in range(80):
        shop = pressed(tiny_works(seed, most_lists=60))
        if (spread := shop.unpooled()).options > shop.options + 2:
            continue
        start = offshop.solve(shop, rule="edd").schedule
        for asked, seconds in zip(BOUNDED, np.roll([0.02, 0.02, 0.015, 0.012], seed), strict=True):
            objective = Objective.of(shop, asked)
            bound = price_bound(start, objective, seconds, lambda: False)
            assert bound <= min(map(objective.value, every_plan(spread))) * (1 + 1e-12)
            gains += bound > lower_bound(shop, objective)
    assert gains > 20


def test_no_plan_of_a_busy_works_with_pins_beats_the_bound():
    gains = 0
    for seed in range(24):
        shop = pressed(random_works(seed, jobs=30, steps=3))
        shop = with_pins(offshop.solve(shop, rule="edd").schedule, seed, share=0.05 * (seed % 2))
        result = offshop.solve(shop, objective=BOUNDED[seed % 4], iterations=3000)
        bound = price_bound(result.schedule, result.aim, 0.02, lambda: False)
        assert max(bound, result.lower_bound) <= result.value * (1 + 1e-12)
        gains += bound > lower_bound(shop, result.aim)
    assert gains > 4


def test_the_bound_comes_close_to_the_optimum_of_one_busy_machine():
    lengths = np.random.default_rng(0).integers(1, 100, 200)
    shop = Shop.from_jobs([[{0: length}] for length in lengths], due=[0] * 200)
    bound = price_bound(dispatch_by_target(shop, lengths), Objective(tardiness=1), 0.1, lambda: False)
    assert 0.97 < bound / np.sort(lengths).cumsum().sum() <= 1


def test_solve_reports_a_bound_near_its_plan_on_a_generated_plant():
    result = offshop.solve(
        plant(np.random.default_rng([13, 2000]), 333, 17, "plant", detailed=False), iterations=2_400_000
    )
    assert 0.5 < result.lower_bound / result.tardiness < 1
