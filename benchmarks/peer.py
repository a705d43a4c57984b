"""Solving a shop with PyJobShop, which the `bench` extra installs."""

from itertools import permutations

import numpy as np
from pyjobshop import Model

from offshop.search.exact.retiming import as_early_as_possible
from offshop.shop import NO_DUE, NO_FAMILY, Schedule, Trait, require_support, violations

SUPPORTED = {Trait.BRANCHES, Trait.CHANGEOVERS, Trait.OPERATORS}


def by_pyjobshop(shop, objective, seconds, threads):
    """Returns its plan, moved as early as it can go and checked, or None. Building the model is not timed."""
    settings = {"num_workers": threads, "catch_sigint_signal": False}  # a run that Ctrl-C cut short must not be kept
    best = _model(shop, objective).solve(time_limit=seconds, display=False, **settings).best
    if not best.tasks:
        return None
    rows = [(task.mode, task.start, task.end) for task in best.tasks[: shop.operations]]
    options, start, end = np.array(rows).T
    found = Schedule(shop, shop.option_machine[options], start, end, start, np.arange(shop.operations))
    schedule = as_early_as_possible(found)
    if violations(schedule) or (schedule.end > end).any():
        raise RuntimeError(f"PyJobShop's plan for {shop.name} is not feasible")
    return schedule


def _model(shop, objective):
    """Its tasks are numbered as the operations, and its modes as the options."""
    require_support(shop.traits, SUPPORTED, "this benchmark's model for PyJobShop")
    has_one_crew = shop.skills.all() and (shop.attendance == 1).all() and not any(map(_closes, shop.operator_calendars))
    if not has_one_crew or (shop.weight % 1).any() or shop.available.any():
        raise ValueError(f"{shop.name} needs equal operators, whole weights and machines that are free from the start")
    model = Model()
    model.set_objective(**{{"makespan": "weight_makespan", "tardiness": "weight_total_tardiness"}[objective]: 1})
    machines = [model.add_machine() for _ in range(shop.machines)]
    crew = [model.add_renewable(shop.operators)] if shop.operators else []
    jobs = [
        model.add_job(int(weight), int(release), due_date=None if due == NO_DUE else int(due))
        for weight, release, due in zip(shop.weight, shop.release, shop.due, strict=True)
    ]
    tasks = [model.add_task(jobs[job]) for job in shop.operation_job]
    for operation, machine, run in zip(shop.option_operation, shop.option_machine, shop.option_duration, strict=True):
        model.add_mode(tasks[operation], [machines[machine], *crew], int(run), [0] + [1] * len(crew))
    for before, after in shop.precedence.arcs:
        model.add_end_before_start(tasks[before], tasks[after])
    for number, machine in enumerate(machines if shop.has_setups else ()):
        table = shop.setups[shop.setup_table[number]]
        # A task of no length, at time 0, stands for what the machine is set up for at first.
        first = model.add_task(latest_start=0)
        model.add_mode(first, machine, 0)
        own = [(tasks[op], shop.family[op]) for op in shop.option_operation[shop.option_machine == number]]
        for (before, former), (after, family) in permutations([(first, shop.first_family[number]), *own], 2):
            if NO_FAMILY not in (former, family):
                model.add_setup_time(machine, before, after, int(table[former, family]))
    return model


def _closes(calendar):
    return calendar.shifts or calendar.downtime or calendar.overtime
