from datetime import datetime

from shops import random_works

import offshop
from offshop.cli.inspect import inspect as print_inspection
from offshop.shop import Calendar, Clock, Labels, Shop
from offshop.shop.workload import workloads


def hours(count):
    return Calendar(((0, 60 * count),))


def test_a_plants_constraints_people_and_loads():
    shop = Shop.from_jobs(
        [[{0: 540, 1: 600}, {2: 240}], [{0: 1140}, {2: 240}, {3: 600}]],
        machines=5,
        twin_of=[-1, -1, -1, -1, 1],
        option_setup=[60, 60, 0, 60, 0, 0],
        arcs=[[1, 2]],
        batch_size=[0, 0, 2, 0, 0],
        unlimited=[0, 0, 0, 1, 0],
        attendance=[0.5] * 5,
        skills=[[1, 1, 0, 0, 1], [1, 0, 0, 0, 0]],
        calendars=(hours(40), hours(10), Calendar(overtime=((0, 900),)), Calendar(), hours(10)),
        operator_calendars=(hours(24), hours(8)),
        labels=Labels(machines=("VMC", "HMC", "Oven", "Plater", "HMC"), operators=("Ann", "Bob")),
        clock=Clock(1, datetime(2027, 3, 1)),
    )
    facts = offshop.inspect(shop)
    assert {"ovens", "operators", "setup times", "assemblies or parallel steps"} <= set(facts["constraints"])
    assert [facts[name] for name in ("assemblies", "components", "operators", "machines_per_operation")] == [
        1,
        1,
        2,
        1.4,
    ]
    assert facts["weekly_hours"] == {"VMC": 40, "HMC": 10, "Oven": 0, "Plater": 168}
    assert facts["operator_weekly_hours"] == {"Ann": 24, "Bob": 8}
    assert facts["machine_load"] == {
        "VMC, HMC": {"machines": 3, "hours": 30, "weekly_hours": 60, "weeks": 0.5},
        "Oven": {"machines": 1, "hours": 4, "weekly_hours": 0, "weeks": None},
        "Plater": {"machines": 1, "hours": 10, "weekly_hours": None, "weeks": None},
    }
    assert facts["skill_load"] == {"VMC, HMC": {"operators": 2, "hours": 16, "weekly_hours": 32, "weeks": 0.5}}


def test_groups_join_through_shared_machines():
    shop = Shop.from_jobs([[{4: 1, 3: 1}, {3: 1, 2: 1}, {1: 1}, {0: 1, 4: 1}]])
    assert [(load.machines.tolist(), load.work) for load in workloads(shop)] == [([0, 2, 3, 4], 3), ([1], 1)]


def test_any_plant_can_be_printed(capsys):
    for seed in range(30):
        print_inspection(shop := random_works(seed))
        printed = capsys.readouterr().out
        assert all(trait in printed for trait in shop.traits) and ("machine_load" in printed) == bool(shop.traits)
