"""The searches on the tabu search's graph, against the simulator and brute force."""

from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest
from shops import random_works

import offshop
from offshop.dispatch.random import stream
from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.search.improving import search_for
from offshop.search.tabu.network import TRAITS, network_of
from offshop.search.tabu.search import Solution, TabuSearch
from offshop.search.targets.search import TargetSearch, improve_large
from offshop.search.targets.smoothing import Heat
from offshop.shop import Objective, violations
from offshop.support.budget import spending
from offshop.support.pacer import Pacer

TARDINESS = Objective(tardiness=1)


def random_start(seed, **sizes):
    """A random plan for a shop with zero durations, revisits, and any mix of what the tabu search can time."""
    traits = {trait for bit, trait in enumerate(sorted(TRAITS)) if seed >> bit & 1}
    shop = replace(
        random_works(seed, traits, **sizes), setups=(), setup_table=(), calendars=(), family=(), first_family=()
    )
    return offshop.solve(
        replace(shop, due=np.where(shop.due < 10**6, shop.due // 3, shop.due)), rule="random", seed=seed
    ).schedule


def is_in_order(shop, decisions):
    """A circle would leave an operation out, or put it before one that it must follow."""
    operations = shop.option_operation[decisions]
    place = np.argsort(operations)[shop.precedence.arcs]
    return sorted(operations) == list(range(shop.operations)) and (place[:, 0] < place[:, 1]).all()


def replayed(shop, decisions):
    assert is_in_order(shop, decisions)
    schedule = timed(shop, decisions)
    assert violations(schedule) == []
    return schedule


def loaded_lane(start, seed):
    with spending(1, iterations=1) as budget:
        lane = TargetSearch(start, TARDINESS, -1, budget, seed).new_lane()
    lane.load(decisions_in_time_order(start), stream(seed))
    return lane


def generated(jobs, machines, seed, slack=1.3):
    (shop,) = offshop.generate("jsp", jobs=jobs, machines=machines, seed=seed)
    return replace(shop, due=(slack * shop.job_work).astype(int), weight=np.resize([4, 2, 2, 2, 1], jobs))


@pytest.mark.parametrize("longest", [1, 3, 400])
def test_tabu_search_keeps_the_times_of_the_simulator(longest):
    for seed in range(64):
        start = random_start(seed, jobs=10, steps=8, longest=longest)
        search = TabuSearch(*network_of(start.shop), bound=-1)
        found = search.improve(Solution(decisions_in_time_order(start), start.start), 400, stream(seed), lambda: False)
        schedule = replayed(start.shop, found.best.decisions)
        assert schedule.makespan == found.cost <= start.makespan
        assert schedule.start.tolist() == found.best.start.tolist()


@pytest.mark.parametrize("longest", [2, 400])
def test_rounds_in_windows_keep_true_times_and_leave_the_rest_of_the_order_alone(longest):
    for seed in range(64):
        start = random_start(seed, jobs=12, steps=8, longest=longest)
        lane = loaded_lane(start, seed)
        order = lane.paths.order.copy()
        first, stop = len(order) // 4 * (seed % 3 > 0), len(order) - len(order) // 4 * (seed % 5 > 1)
        found = lane.anneal(2.0, (first, stop), 1 + seed % 30, 1500, lambda: False)
        assert replayed(start.shop, lane.decisions()).completion.tolist() == lane.ends().tolist()
        assert replayed(start.shop, found.best.decisions).start.tolist() == found.best.start.tolist()
        assert timed(start.shop, found.best.decisions).tardiness <= start.tardiness
        assert np.isin(np.flatnonzero(lane.paths.order != order), range(first, stop)).all()


def test_spans_that_were_smoothed_apart_join_into_a_plan():
    changed = 0
    for seed in range(64):
        start, parts = random_start(seed, jobs=12, steps=8), []
        length = len(loaded_lane(start, seed).paths.order)
        for span in ((0, length // 2), (length // 2, length)):
            lane = loaded_lane(start, seed)
            lane.smooth(Heat(blur=100.0, temperature=0.5, due=1.0 * start.shop.due), span, 5)
            parts.append(lane.decisions(span))
        changed += (replayed(start.shop, np.concatenate(parts)).start != start.start).any()
    assert changed > 32


def smoothed_flow_time(shop, decisions, blur):
    """Times a shop of plain jobs with a soft maximum, and sums the jobs' weighted ends."""
    job_end, machine_end = np.zeros(shop.jobs), np.zeros(shop.machines)
    for option in decisions:
        job, machine = shop.operation_job[shop.option_operation[option]], shop.option_machine[option]
        end = np.logaddexp(job_end[job], machine_end[machine]) + shop.option_duration[option] / blur
        job_end[job] = machine_end[machine] = end
    return blur * job_end @ shop.weight


@pytest.mark.parametrize("kind", ["jsp", "sd2"])
def test_cold_sweeps_only_lower_the_smoothed_cost(kind):
    (shop,) = offshop.generate(kind, jobs=12, machines=6)
    shop = replace(shop, due=np.full(12, -1000), weight=np.resize([1, 2, 4], 12))
    lane, costs = loaded_lane(offshop.solve(shop, rule="random").schedule, 0), []
    for sweep in range(12):
        lane.load(lane.decisions(), stream(sweep))
        costs.append(smoothed_flow_time(shop, lane.decisions(), 30.0))
        lane.smooth(Heat(blur=30.0, temperature=0.0, due=1.0 * shop.due), (0, shop.operations), 1)
    assert (np.diff(costs) < 1e-3 * costs[0]).all()
    assert costs[-1] < 0.99 * costs[0]


@pytest.mark.parametrize("objective", [Objective(makespan=1), TARDINESS, Objective(tardiness=2, margin=200)], ids=repr)
def test_tiny_shops_get_the_best_plan_of_all(objective):
    for seed in range(32):
        start = random_start(seed, jobs=3, steps=2, machines=2)
        shop = start.shop
        plans = (
            np.array(order)
            for options in product(*np.split(np.arange(shop.options), shop.first_option[1:-1]))
            for order in permutations(options)
        )
        if shop.options > 7 or shop.operations > 5:
            continue
        best = min(objective.key(timed(shop, plan)) for plan in plans if is_in_order(shop, plan))
        with spending(1, iterations=20_000) as budget:
            found = objective.key(search_for(shop, objective).improve([start], objective, 0, budget, seed))
        assert found == best if objective.tardiness else found[0] == best[0]


def test_the_stages_for_large_shops_take_any_shop_and_never_lose():
    for seed in range(32):
        start = random_start(seed, jobs=10, steps=6)
        with spending(1, iterations=2000) as budget:
            found = improve_large([start], TARDINESS, 0, budget, seed)
        assert violations(found) == []
        assert TARDINESS.key(found) <= TARDINESS.key(start)


@pytest.mark.parametrize(("jobs", "machines", "share"), [(20, 10, 0.85), (60, 20, 0.95)])
def test_search_beats_the_policy_by_far_and_repeats_on_any_number_of_threads(jobs, machines, share):
    shop = generated(jobs, machines, seed=1)
    first, again = (offshop.solve(shop, iterations=200_000, threads=threads) for threads in (1, 3))
    assert first.tardiness < share * first.stages["policy"]
    assert first.schedule.rows() == again.schedule.rows()


def test_weights_and_times_at_their_limits_give_feasible_plans():
    for seed in range(16):
        shop = random_start(seed, jobs=10, steps=6).shop
        weights = np.resize([1e9, 1e-300, 0, 1], shop.jobs)
        shop = replace(shop, option_duration=shop.option_duration * 10**7, weight=weights)
        with spending(1, iterations=3000) as budget:
            found = improve_large([offshop.solve(shop, rule="spt").schedule], TARDINESS, 0, budget, seed)
        assert violations(found) == []


def test_a_search_without_a_bound_ends_although_no_job_is_late():
    start = offshop.solve(generated(6, 3, seed=0, slack=20), rule="edd").schedule
    with spending(1, iterations=2000) as budget:
        assert search_for(start.shop, TARDINESS).improve([start], TARDINESS, -1, budget, 0).tardiness == 0


def test_once_no_job_is_late_the_makespan_is_shortened():
    shop = generated(10, 5, seed=2, slack=10)
    result = offshop.solve(shop, iterations=50_000)
    assert result.tardiness == 0
    assert result.makespan == offshop.solve(shop, objective="makespan", iterations=50_000).makespan


def test_rounds_that_reach_the_bound_count_the_same_however_short_the_calls():
    start = offshop.solve(generated(10, 5, seed=2), objective="makespan", iterations=2000).schedule
    start = offshop.solve(replace(start.shop, due=start.completion + 30), rule="lor").schedule
    counts = set()
    for per_call in (1, 70, 10**6):
        lane = loaded_lane(start, 0)
        lane.pacer = Pacer(per_call)
        found = lane.anneal(2.0, (0, 50), 50, 10**6, lambda: False)
        assert found.cost == 0
        counts.add(found.iterations)
    assert len(counts) == 1
    assert 0 < counts.pop() < 10**6


def test_iterations_that_cannot_fit_the_time_leave_the_pace_to_the_clock(monkeypatch):
    paces = []
    monkeypatch.setattr(
        TargetSearch, "break_ties", lambda search: paces.append(search.budget.iterations) or search.best
    )
    monkeypatch.setattr("offshop.solving.warm_up.load_kernels", lambda *_: None)
    shop = generated(3, 2, seed=0, slack=20)
    for iterations in (500, 10**15):
        offshop.solve(shop, time=600, iterations=iterations)
    assert paces == [500, None]
