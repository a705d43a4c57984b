import pytest
from brute_force import OBJECTIVES, best_key, tiny_works
from shops import random_shop

from offshop.shop import Calendar, Objective, Shop, lower_bound
from offshop.shop.bounds import tight_makespan_bound

DAY = 1440
EARLY = Calendar(tuple((day * DAY, day * DAY + 480) for day in range(5)))


@pytest.mark.parametrize("seed", range(60))
def test_no_plan_of_a_plant_beats_the_bounds(seed):
    shop = tiny_works(seed)
    for objective in (Objective.of(shop, asked) for asked in OBJECTIVES):
        assert lower_bound(shop, objective) <= best_key(shop, objective)[0] * (1 + 1e-12)
    assert lower_bound(shop) <= tight_makespan_bound(shop) <= best_key(shop, Objective(makespan=1))[0]


@pytest.mark.parametrize("seed", range(40))
def test_no_plan_of_a_classic_shop_beats_the_bounds(seed):
    shop = random_shop(seed, jobs=3, steps=2, machines=2)
    assert lower_bound(shop) <= tight_makespan_bound(shop) <= best_key(shop, Objective(makespan=1))[0]


def test_bounds_count_heads_and_tails():
    # Machine 1 has 10 of work that cannot start before 2, and the last job's 1 has no such wait.
    shop = Shop.from_jobs([[{0: 2}, {1: 5}, {3: 3}], [{2: 2}, {1: 5}, {4: 3}], [{1: 1}]])
    assert (lower_bound(shop), tight_makespan_bound(shop)) == (11, 15)


CASES = {
    "a job over a weekend": ([[{0: 2000}, {1: 500}]], {"calendars": (EARLY, EARLY)}, 7 * DAY + 100),
    "a machine over a night": ([[{0: 300}]] * 2, {"calendars": (EARLY,)}, DAY + 120),
    "all machines over a night": ([[{0: 400, 1: 400}]] * 3, {"calendars": (EARLY, EARLY)}, DAY + 120),
    "an assembly": ([[{0: 5}], [{1: 30}], [{2: 40}]], {"arcs": [[1, 0], [2, 0]], "wait": [0, 20, 0]}, 55),
    "own setups": ([[{0: 10}]] * 2, {"option_setup": [5, 7]}, 32),
    "a setup before the release": ([[{0: 10}]] * 2, {"option_setup": [5, 7], "release": [50, 50]}, 75),
    "a pool": ([[{0: 10}]] * 6, {"machines": 2, "twin_of": [-1, 0]}, 30),
    "outside work": ([[{0: 10}]] * 6, {"unlimited": [True]}, 10),
    "an oven": ([[{0: run}] for run in (100, 90, 40, 60)], {"family": [0, 0, 0, 1], "batch_size": [2]}, 200),
    "a pin": ([[{0: 10}, {0: 5}]], {"pin": [70, -1]}, 85),
    "one operator": ([[{0: 300}], [{1: 300}]], {"skills": [[True, True]], "operator_calendars": (EARLY,)}, DAY + 120),
}


@pytest.mark.parametrize("case", CASES)
def test_the_bound_counts_each_constraint(case):
    jobs, fields, bound = CASES[case]
    assert lower_bound(Shop.from_jobs(jobs, **fields)) == bound


def test_a_component_and_a_night_make_an_order_late_in_any_plan():
    shop = Shop.from_jobs([[{0: 100}], [{0: 400}]], arcs=[[1, 0]], due={0: DAY}, weight=[3, 1], calendars=(EARLY,))
    assert (lower_bound(shop, "tardiness"), lower_bound(shop, "late-orders")) == (60, 3)
