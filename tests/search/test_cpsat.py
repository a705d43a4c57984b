import signal
import threading
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from brute_force import OBJECTIVES, best_key, every_plan, tiny_works
from shops import random_plant, random_shop, with_pins

import offshop
from offshop.dispatch.timing import timed
from offshop.formats import read
from offshop.search.exact.cpsat import NOT_WITH_OPERATORS, SUPPORTED, solve_exactly
from offshop.shop import Calendar, Clock, InputError, Objective, Shop, Trait, lower_bound, violations
from offshop.support.budget import spending

cp_model = pytest.importorskip("ortools.sat.python.cp_model")
TINY = {"jobs": 3, "machines": 2, "steps": 2}


def job_after_job(shop):
    return timed(shop, shop.first_option[shop.precedence.order])


def exactly(shop, objective="makespan", from_known=False, threads=1, iterations=100_000):
    with spending(threads, iterations=iterations) as budget:
        schedule, bound = solve_exactly(job_after_job(shop), Objective.of(shop, objective), budget, from_known, seed=0)
    assert violations(schedule) == []
    return schedule, bound


def brute_force(shop, objective):
    return best_key(shop, Objective.of(shop, objective))


def mostly_instant(shop):
    return replace(shop, option_duration=shop.option_duration * (shop.option_duration % 4 == 0))


@pytest.mark.parametrize("seed", range(12))
def test_equals_brute_force_on_tiny_shops(seed):
    shop = random_shop(seed, **TINY)
    schedule, bound = exactly(shop)
    assert schedule.makespan == bound == brute_force(shop, "makespan")[0]


@pytest.mark.parametrize("objective", ["makespan", "tardiness"])
@pytest.mark.parametrize("seed", range(15))
def test_equals_brute_force_on_tiny_plants(seed, objective):
    plant = random_plant(seed, **TINY)
    for shop in (plant, mostly_instant(plant)):
        schedule, bound = exactly(shop, objective, from_known=seed % 2)
        assert Objective.of(shop, objective).key(schedule) == brute_force(shop, objective)
        assert bound == Objective.of(shop, objective).value(schedule)


def supported_works(seed):
    rng = np.random.default_rng(seed)
    traits = frozenset(trait for trait in sorted(SUPPORTED - {Trait.OPERATORS}) if rng.random() < 0.6)
    shop = tiny_works(seed, traits)
    if seed % 7 == 0:
        shop = replace(shop, clock=Clock(1, datetime(2027, 3, 27, 6), "Europe/Berlin"))
    if seed % 5 == 4:
        shop = mostly_instant(shop)
    if seed % 4 == 3:  # two crews, of one operator each or of more
        crews = np.array([shop.pool % 2 == 0, shop.pool % 2 == 1, shop.pool % 2 == 1][: 2 + seed % 3 // 2])
        skills, attendance = (
            np.ones_like(crews[:1]) if seed % 8 == 3 else crews,
            rng.choice([0, 0.5, 1, 1], 3)[shop.pool],
        )
        shop = replace(
            shop, calendars=(), setups=0 * shop.setups, option_setup=(), skills=skills, attendance=attendance
        )
        assert not shop.traits & NOT_WITH_OPERATORS
    return shop


@pytest.mark.parametrize("seed", range(48))
def test_proves_the_best_plan_for_any_objective_and_mix_of_constraints(seed):
    shop = supported_works(seed)
    objective = Objective.of(shop, OBJECTIVES[seed // 4 % len(OBJECTIVES)], margin=seed % 3 * 200)
    schedule, bound = exactly(shop, objective, from_known=seed % 2)
    assert objective.key(schedule) == best_key(shop.unpooled(), objective)
    assert bound == objective.value(schedule)


@pytest.mark.parametrize("seed", [seed for seed in range(24) if seed % 4 != 3])
def test_proves_the_best_plan_around_pins(seed):
    known = every_plan(supported_works(seed))[-1]
    shop = with_pins(known, seed, share=0.4)
    objective = Objective.of(shop, OBJECTIVES[seed % len(OBJECTIVES)])
    with spending(1, iterations=100_000) as budget:
        schedule, bound = solve_exactly(replace(known, shop=shop), objective, budget, seed % 2, seed=0)
    assert violations(schedule) == []
    assert bound == objective.value(schedule)
    # Each plan of the shop without pins that happens to keep them is a rival.
    rivals = [plan for plan in every_plan(known.shop) if not violations(replace(plan, shop=shop))]
    assert objective.key(schedule) <= min(map(objective.key, rivals))


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"batch_size": [2, 0], "transfer": [0.5, 0]}, "ovens, transfer batches"),
        ({"skills": [[True, True], [True, False]]}, "operators together with skills that only partly overlap"),
        ({"skills": [[True, True]], "pin": [5, -1]}, "operators together with pinned starts"),
    ],
)
def test_what_it_cannot_model_exactly_is_refused_by_name(fields, named):
    with pytest.raises(InputError, match=f"the method cpsat does not handle {named};"):
        offshop.solve(Shop.from_jobs([[{0: 4}, {1: 4}]], **fields), method="cpsat")


@pytest.mark.parametrize("most_arcs", [0, 10**6])
@pytest.mark.parametrize("seed", range(12))
def test_the_hint_is_complete_and_feasible(seed, most_arcs, monkeypatch):
    from offshop.search.exact.builder import Builder
    from offshop.search.exact.model import ShopModel

    monkeypatch.setattr("offshop.search.exact.machines.MAX_ARCS", most_arcs)
    known = job_after_job(supported_works(seed).unpooled() if seed % 2 else random_plant(seed))
    with spending(1) as budget:
        model = ShopModel(Builder(budget), known, Objective(tardiness=1))
    model.builder.model.minimize(model.goals[0].total)
    model.builder.start_from(model.builder.known_values)
    solver = cp_model.CpSolver()
    solver.parameters.fix_variables_to_their_hinted_value = True
    solver.parameters.num_workers = 1
    solver.parameters.catch_sigint_signal = False  # or it would leave the process without a handler
    assert len(model.builder.known_values) == len(model.builder.model.proto.variables)
    assert solver.solve(model.builder.model) == cp_model.OPTIMAL
    assert solver.objective_value == known.tardiness * model.goals[0].scale


@pytest.mark.parametrize("seed", [1, 2, 3, 5, 6, 7, 9, 10])
def test_without_circuits_bounds_hold_and_are_exact_where_no_detour_pays(seed, monkeypatch):
    monkeypatch.setattr("offshop.search.exact.machines.MAX_ARCS", 0)
    shop = random_plant(seed, **TINY)
    assert exactly(shop)[1] <= brute_force(shop, "makespan")[0]
    shop = replace(
        shop,
        setups=shop.setups % 40 + 40,
        family=shop.family % 3,
        option_duration=shop.option_duration + 1,
    )
    schedule, bound = exactly(shop)
    assert schedule.makespan == bound == brute_force(shop, "makespan")[0]


def test_zero_length_steps_cannot_dodge_a_setup_by_a_deadlock():
    # Each machine would rather run the other job's second step first, but one of them must pay 5.
    jobs = [[{0: 0}, {1: 0}], [{1: 0}, {0: 0}]]
    shop = Shop.from_jobs(jobs, family=np.array([0, 1, 0, 1]), setups=np.array([[[0, 5], [0, 0]]]))
    schedule, bound = exactly(shop)
    assert schedule.makespan == bound == 5


def test_work_pauses_overnight():
    shifts = tuple((day * 1440, day * 1440 + 420) for day in range(7))
    schedule, bound = exactly(Shop.from_jobs([[{0: 480}]], calendars=(Calendar(shifts),)))
    assert schedule.makespan == bound == 1440 + 60


@pytest.mark.parametrize(("weight", "proven"), [(0.1, True), (1 / 3, False)])
def test_weights_that_are_not_whole(weight, proven):
    shop = Shop.from_jobs([[{0: 4}], [{0: 3}]], due=np.array([0, 0]), weight=np.array([weight, 0.7]))
    schedule, bound = exactly(shop, "tardiness")
    assert schedule.tardiness == pytest.approx(7 * weight + 3 * 0.7)
    assert schedule.tardiness - 1e-4 < bound <= schedule.tardiness
    assert (bound == schedule.tardiness) == proven


def test_iterations_give_a_repeatable_run():
    shop = random_shop(4, jobs=12, machines=5)
    first, second = (exactly(shop, from_known=True, threads=2, iterations=200)[0] for _ in range(2))
    assert first.start.tolist() == second.start.tolist()


def test_a_spent_budget_gives_only_the_simple_bound():
    shop = random_shop(1)
    with spending(1, seconds=0) as budget:
        assert solve_exactly(job_after_job(shop), Objective(makespan=1), budget, True, 0) == (
            None,
            lower_bound(shop),
        )


def test_ctrl_c_gives_the_best_so_far(monkeypatch):
    class Interrupting(cp_model.CpSolverSolutionCallback):
        sent = False

        def on_solution_callback(self):
            if not self.sent:
                self.sent = True
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    solve = cp_model.CpSolver.solve
    monkeypatch.setattr(cp_model.CpSolver, "solve", lambda self, model: solve(self, model, Interrupting()))
    shop = read("ta21")
    with spending(1, iterations=100_000) as budget:
        schedule, _ = solve_exactly(job_after_job(shop), Objective(makespan=1), budget, True, 0)
        assert budget.interrupted
        assert budget.iterations_done < budget.iterations
    assert violations(schedule) == []


def test_refuses_a_model_that_would_be_too_large():
    shop = Shop.from_jobs([[{0: 1}]] * 600, family=np.arange(600), setups=np.ones((1, 600, 600), int))
    with pytest.raises(InputError, match="too large for cpsat: 601 families on machine 1"):
        exactly(shop)


def test_refuses_a_large_pool_before_it_lists_each_station():
    shop = Shop.from_jobs([[{0: 1}]] * 2001, machines=10_000, twin_of=[-1] + [0] * 9999)
    with pytest.raises(InputError, match="too large for cpsat: 20,010,000 intervals"):
        offshop.solve(shop, method="cpsat")
