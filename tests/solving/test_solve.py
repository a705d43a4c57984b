import signal
import subprocess
import sys
import time
from datetime import datetime
from itertools import count

import pytest
from shops import random_plant, random_shop

import offshop
from offshop.dispatch.rules import PRIORITIES
from offshop.search.tabu.population import Population
from offshop.shop import InputError, Shop, violations
from offshop.solving import core, methods
from offshop.solving.proposing import rules_for

WAYS = {
    "auto": {"iterations": 600},
    "greedy": {"method": "policy"},
    "sampled": {"samples": 4},
    "ga": {"method": "ga", "iterations": 2},
    "cpsat": {"method": "cpsat", "time": 5, "threads": 1},
    **{name: {"rule": name} for name in PRIORITIES},
}
SEARCHES = [{"iterations": 2000}, {"method": "ga", "iterations": 10}, {"method": "cpsat"}]


@pytest.mark.parametrize("objective", ["makespan", "tardiness"])
@pytest.mark.parametrize("way", WAYS)
def test_every_method_honours_every_constraint(way, objective):
    for seed in range(6 if way == "cpsat" else 25):
        shop = random_plant(seed, jobs=3 if way == "cpsat" else 8, steps=3)
        result = offshop.solve(shop, objective=objective, seed=seed, **WAYS[way])
        assert violations(result.schedule) == []
        assert result.lower_bound <= result.value * (1 + 1e-12)
        assert result.makespan == result.schedule.end.max()


@pytest.mark.parametrize("seed", range(20))
def test_auto_is_never_worse_than_any_rule_even_with_hardly_any_search(seed):
    shop = (random_plant if seed % 2 else random_shop)(seed, jobs=12)
    result = offshop.solve(shop, iterations=1)
    best = min(offshop.solve(shop, rule=name).value for name in rules_for(shop, result.objective))
    assert result.value <= best == result.stages["rule"]
    assert result.stages["policy"] <= offshop.solve(shop, method="policy", policy=result.policy).value


def test_samples_do_not_depend_on_threads_and_beat_greedy():
    one, three = (offshop.solve("ta11", samples=40, threads=threads) for threads in (1, 3))
    assert one.schedule.rows() == three.schedule.rows()
    assert one.makespan < offshop.solve("ta11", method="policy").makespan


def test_the_shipped_policies_beat_the_rules_on_fresh_shops():
    for kind, rule in (("jsp", "mwkr"), ("plant", "atc")):
        shops = offshop.generate(kind, jobs=20, machines=10, count=20, seed=99)
        learned, ruled = (
            sum(offshop.solve(shop, **way).value for shop in shops) for way in ({"method": "policy"}, {"rule": rule})
        )
        assert learned < 0.96 * ruled


def plant(operations, **tables):
    header = ("job", "step", "machine", "duration", "family")
    return {"operations": [dict(zip(header, row, strict=False)) for row in operations], **tables}


def changeovers(families, duration):
    return [{"machine": "", "from": a, "to": b, "duration": duration} for a in families for b in families if a != b]


@pytest.mark.parametrize("way", SEARCHES)
def test_unused_machines_do_not_hide_a_setup(way):
    rows = [("A", 1, "M0", 4, "a"), ("A", 1, "M1", 50, "a"), ("B", 1, "M0", 3, "b"), ("B", 1, "M2", 50, "b")]
    tables = plant(rows, setups=changeovers("ab", 2), machines={"machine": ["M0", "M1", "M2", "M3"]})
    assert offshop.solve(tables, **way).makespan == 4 + 2 + 3


@pytest.mark.parametrize("way", [*SEARCHES, {"method": "policy"}, {"rule": "mwkr"}])
def test_a_setup_counts_on_every_machine(way):
    rows = [("A", 1, "M0", 2, "a"), ("B", 1, "M1", 3, "b"), ("C", 1, "M1", 4, "c")]
    assert offshop.solve(plant(rows, setups=changeovers("abc", 5)), **way).makespan == 3 + 5 + 4


@pytest.mark.parametrize("way", [*SEARCHES, {"rule": "edd"}])
def test_a_due_date_may_lie_before_the_start(way):
    tables = plant([("A", 1, "M", 4), ("B", 1, "M", 3)], jobs={"job": ["A", "B"], "due": [-10, 20]})
    result = offshop.solve(tables, **way)
    assert (result.objective, result.tardiness) == ("tardiness", 14)


@pytest.mark.parametrize("way", [*SEARCHES, {"method": "policy"}, {"rule": "spt"}])
def test_work_pauses_overnight(way):
    tables = plant([("A", 1, "M", "8h")], shifts=[{"machine": "", "day": "Mon-Sun", "from": "08:00", "to": "15:00"}])
    (row,) = offshop.solve(tables, start="2027-03-01 08:00", **way).schedule.rows()
    assert row["end"] == datetime(2027, 3, 2, 9)


@pytest.mark.parametrize("way", SEARCHES)
def test_a_decimal_duration_is_scheduled_exactly(way):
    assert offshop.solve(plant([("A", 1, "M", 2.5), ("A", 2, "M", 0.25)]), **way).makespan == 2.75


def test_ties_in_tardiness_go_to_the_shorter_makespan():
    shop = Shop.from_jobs([[{0: 5}, {1: 1}], [{0: 1}, {1: 5}]], due=[100, 200])
    result = offshop.solve(shop, iterations=3000, initial=offshop.solve(shop, rule="edd").schedule)
    assert (result.tardiness, result.makespan, result.optimal) == (0, 7, True)


def test_a_large_plant_with_setups_and_weekends_gets_a_valid_plan():
    import numpy as np

    from offshop.data.plants import plant as generated

    shop = generated(np.random.default_rng(0), 250, 15, "", detailed=True)
    result = offshop.solve(shop, iterations=40_000)
    assert shop.operations > 1400
    assert violations(result.schedule) == []
    assert result.tardiness < min(result.stages["policy"], result.stages["rule"])


@pytest.mark.parametrize("place", ["_select", "_relink"])
def test_ctrl_c_returns_the_best_plan_so_far_wherever_it_falls(monkeypatch, place):
    real, pressed = getattr(Population, place), []

    def interrupted(*arguments):
        if not pressed:
            pressed.append(signal.raise_signal(signal.SIGINT))
        return real(*arguments)

    monkeypatch.setattr(Population, place, interrupted)
    result = offshop.solve("ta11", iterations=2 * 10**6)
    assert result.interrupted
    assert result.iterations < 10**6
    assert result.makespan == result.stages["search"] < result.stages["policy"]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_the_genetic_algorithm_counts_its_generations():
    assert offshop.solve("ta01", method="ga", iterations=5).iterations == 5


def test_an_infeasible_plan_never_leaves_solve(monkeypatch):
    def broken(request, budget):
        outcome = methods.rule(request, budget)
        outcome.schedule.end[0] += 1
        return outcome

    monkeypatch.setitem(core.RUN, "rule", broken)
    with pytest.raises(offshop.OffshopError, match="infeasible"):
        offshop.solve("ta01", method="rule")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "choose from auto, policy"),
        ({"rule": "longest"}, "choose from mwkr"),
        ({"rule": "edd"}, "needs due dates"),
        ({"objective": "tardiness"}, "no due dates"),
        ({"method": "rule", "policy": "offline"}, "policy is for the method auto or policy"),
        ({"policy": "missing"}, "neither a file nor one of"),
        ({"time": -1}, "time must be between"),
        ({"time": float("nan")}, "time must be between"),
        ({"samples": 0}, "samples must be between"),
        ({"threads": 0}, "threads must be between"),
        ({"seed": -1}, "seed must be between"),
        ({"out": "plan.txt"}, "must end in one of"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        offshop.solve("ta01", **options)


def test_importing_and_solving_load_nothing_heavy():
    script = """
import sys, offshop
assert not {"numpy", "numba"} & set(sys.modules)
offshop.solve("ta01", samples=3)
print(*{"torch", "pyarrow", "ortools", "matplotlib", "pydantic"} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def test_a_crowded_shop_whose_work_flows_one_way_keeps_its_later_machines_fed():
    (shop,) = offshop.generate("two-stage", jobs=300, machines=10)
    result = offshop.solve(shop, method="policy")
    assert result.makespan < 1.15 * result.lower_bound


@pytest.mark.parametrize("objective", ["makespan", "tardiness"])
@pytest.mark.parametrize(("method", "source"), [("policy", "logged schedules"), ("auto", "the simulator")])
def test_only_auto_uses_a_policy_from_the_simulator_unasked(objective, method, source):
    result = offshop.solve(offshop.generate("plant", 6, 3)[0], method=method, objective=objective, time=0.01)
    policy = offshop.Policy.load(result.policy)
    assert (policy.objective, policy.training["learned_from"]) == (objective, source)


def test_the_time_may_run_out_between_any_two_readings_of_the_clock(monkeypatch):
    shops, readings = [offshop.read("ta01"), *offshop.generate("plant", jobs=15, machines=4, count=3)], count()
    monkeypatch.setattr(time, "perf_counter", lambda: next(readings) / 1000)
    for shop in shops:
        for limit in range(1, 80):
            assert not violations(offshop.solve(shop, time=limit / 1000, threads=1).schedule)
