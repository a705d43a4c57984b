import numpy as np
import pytest
from plain import PlainSimulator
from shops import random_plant, random_shop

import offshop
from offshop.dispatch.episodes import rule_dispatcher
from offshop.dispatch.random import stream
from offshop.dispatch.rules import Choice, follow_rule
from offshop.dispatch.shop_arrays import floor_of
from offshop.dispatch.state import new_state
from offshop.dispatch.timing import decisions_in_time_order, decisions_of, schedule_of, timed
from offshop.shop import Schedule, Shop, violations


def shop_for(seed):
    return random_plant(seed, jobs=4, steps=3, longest=200) if seed % 2 else random_shop(seed)


@pytest.mark.parametrize("window", [0.0, 0.5, 1.0])
@pytest.mark.parametrize("seed", range(16))
def test_candidates_and_times_agree_with_a_plain_simulator(seed, window):
    shop = shop_for(seed)
    floor, plain, chance = floor_of(shop), PlainSimulator(shop), stream(seed)
    state = new_state(floor, shop.jobs)
    for rank in range(shop.operations):
        follow_rule(floor, state, Choice(window, noise=1.0), chance, rank, rank + 1)
        offered = state.candidates["option"][: state.totals["candidates"][0]].tolist()
        assert sorted(offered) == sorted(plain.waiting(window) if window else plain.non_delay())
        (operation,) = [
            op for op in set(shop.option_operation[offered].tolist()) if state.jobs["next"][shop.operation_job[op]] > op
        ]
        placed = state.placed[operation]
        assert (placed["setup_start"], placed["start"], placed["end"]) == plain.step(placed["option"])


@pytest.mark.parametrize("width", [1, 2, 64])
def test_every_rollout_is_feasible_however_short_the_queues(width):
    for seed in range(120):
        shop = (random_plant if seed % 2 else random_shop)(seed, jobs=25)
        dispatcher = rule_dispatcher(shop, "random", Choice(seed % 3 / 2, noise=1.0), new_state(floor_of(shop), width))
        schedule = schedule_of(shop, dispatcher.run(stream(seed)))
        assert violations(schedule) == []
        for decisions in (decisions_of(dispatcher.state.placed), decisions_in_time_order(schedule)):
            assert timed(shop, decisions).end.tolist() == schedule.end.tolist()


@pytest.mark.parametrize("seed", range(10))
def test_a_short_front_gives_a_rule_the_same_schedule_as_whole_queues(seed):
    shop = random_shop(seed, jobs=80, machines=3)
    priority = np.random.default_rng(seed).random(shop.operations)[shop.option_operation]
    short, whole = (
        rule_dispatcher(shop, "mwkr", Choice(), new_state(floor_of(shop), width, priority)).run(stream(0))
        for width in (2, 80)
    )
    assert short.tolist() == whole.tolist()


@pytest.mark.parametrize(
    ("rule", "first"),
    [("mwkr", 0), ("lwkr", 3), ("mor", 1), ("lor", 0), ("spt", 2), ("edd", 1), ("atc", 3), ("fifo", 2)],
)
def test_each_rule_takes_its_own_job_first(rule, first):
    jobs = [[{0: 9}], [{0: 3}, {1: 1}, {1: 1}], [{0: 1}, {1: 6}], [{0: 2}, {1: 1}]]
    shop = Shop.from_jobs(jobs, release=[3, 2, 0, 1], due=[50, 6, 60, 9], weight=[1, 1, 1, 9], available=[3, 0])
    starts = offshop.solve(shop, rule=rule).schedule.start[shop.first_operation[:-1]]
    assert starts.argmin() == first


def test_a_foreign_plan_may_list_tied_zero_length_steps_in_any_order():
    shop = Shop.from_jobs([[{0: 0}, {1: 0}, {0: 2}]])
    times = np.array([0, 0, 0])
    plan = Schedule(shop, np.array([0, 1, 0]), times, np.array([0, 0, 2]), times, np.array([2, 1, 0]))
    assert decisions_in_time_order(plan).tolist() == [0, 1, 2]
