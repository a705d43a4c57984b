import pytest
from shops import random_plant

import offshop
from offshop.search.improving import search_for
from offshop.shop import Objective, violations
from offshop.support.budget import spending


def random_start(shop, seed):
    return offshop.solve(shop, rule="random", seed=seed).schedule


@pytest.mark.parametrize("objective", ["makespan", "tardiness"])
def test_search_never_returns_worse_than_its_start_and_mostly_better(objective):
    gains = []
    for seed in range(30):
        start = random_start(random_plant(seed, jobs=10), seed)
        with spending(2, iterations=1500) as budget:
            aim = Objective.of(start.shop, objective)
            found = search_for(start.shop, aim).improve([start], aim, 0, budget, seed)
        assert violations(found) == []
        assert aim.key(found) <= aim.key(start)
        gains.append(aim.key(found) < aim.key(start))
    assert sum(gains) > 15


@pytest.mark.parametrize("kind", ["jsp", "sd2", "plant"])
def test_iterations_and_a_seed_repeat_a_run_on_any_number_of_threads(kind):
    (shop,) = offshop.generate(kind, jobs=12, machines=10)
    first, again, other = (
        offshop.solve(shop, iterations=20_000, seed=seed, threads=threads) for seed, threads in ((1, 1), (1, 3), (2, 3))
    )
    assert first.schedule.rows() == again.schedule.rows() != other.schedule.rows()


def test_search_closes_most_of_the_gap_that_the_policy_leaves():
    result = offshop.solve("ta01", iterations=300_000)
    assert 1231 <= result.makespan == result.stages["search"] <= 1255 < result.stages["policy"]


def test_search_stops_at_a_proven_bound():
    (shop,) = offshop.generate("jsp", jobs=30, machines=5, seed=3)
    result = offshop.solve(shop, iterations=10**9, initial=random_start(shop, 0))
    assert result.optimal
    assert result.iterations < 10**6
