import numpy as np
from shops import random_plant

import offshop
from offshop.search.prices.pricing import dispatch_by_target, find_prices
from offshop.shop import Shop, violations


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
