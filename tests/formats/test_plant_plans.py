"""Plan files of shops with operators, ovens, pins and carried columns."""

import json
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from shops import random_works

import offshop
from offshop.formats import check, read_for_plan, read_plan
from offshop.plan import Plan
from offshop.shop import NO_PIN, Calendar, Clock, InputError, Labels, Pinned, Shop, Status

HEAD = "job,step,machine,start,end"
NAMES = ("=Ann", 'Bob, "the elder" (1 to 2)', "007")
CREWED = Shop.from_jobs(
    [[{0: 4}], [{1: 4}]],
    skills=np.array([[1, 1], [1, 0]]),
    operator_calendars=(Calendar(), Calendar(downtime=((2, 100),))),
    labels=Labels(operators=("Ann", "Bob")),
)


@pytest.fixture
def plan(saved):
    return lambda rows, head=HEAD: saved(f"{head}|{rows}".replace("|", "\n"), "plan.csv")


def works_plan(seed):
    """A plan of a random plant whose twins are stations, dated for every other seed."""
    shop = random_works(seed)
    labels = Labels(
        machines=tuple(f"M{machine}" for machine in shop.pool),
        operators=NAMES[: shop.operators],
        job_columns={"Status": ("done",) * shop.jobs},
    )
    shop = replace(shop, labels=labels, clock=Clock(1, datetime(2027, 3, 1, 6) if seed % 2 else None))
    return offshop.solve(shop, rule="edd").schedule


def kinds(found):
    return [violation.kind for violation in found]


@pytest.mark.parametrize("seed", range(24))
def test_every_format_reads_back_as_the_same_schedule(tmp_path, seed):
    plan = works_plan(seed)
    if seed % 3 == 0:
        marks = np.random.default_rng(seed).integers(0, 4, plan.shop.operations)
        plan = replace(plan, status=marks % 3, pinned=marks if marks.any() else None)
    plan.save_all(paths := [tmp_path / f"plan.{suffix}" for suffix in ("csv", "json", "xlsx")])
    records = json.loads(paths[1].read_text())["operations"]
    for source in (*paths, plan.rows(), pd.DataFrame(plan.rows()), records):
        back, mismatches = read_plan(plan.shop, source)
        assert not mismatches and not check(plan.shop, source)
        for name in ("machine", "start", "end", "setup_start", "stints", "status", "pinned"):
            assert np.array_equal(getattr(back, name), getattr(plan, name)), name
        assert back.loads().tolist() == plan.loads().tolist()
    plan.save_all(paths)  # each is still recognised as a plan


def test_the_further_columns_follow_the_usual_ones(tmp_path):
    labels = Labels(
        families=("=soft",),
        operators=("Ann",),
        job_columns={"Customer": ("=1+1", "007"), "Start": ("a", "b"), "=Note": ("", "")},
        step_columns={"customer": ("c", "d"), "Station": ("9", "9"), "Machine Name": ("e", "f")},
    )
    shop = Shop.from_jobs(
        [[{0: 4}], [{0: 3}]], batch_size=[2], family=[0, 0], skills=[[1]], pin=[0, NO_PIN], labels=labels
    )
    zero = np.zeros(2, int)
    plan = Plan(shop, zero, zero, zero + 4, zero, np.arange(2), np.array([[0, 0, 0, 4]]), zero + Status.RUNNING)
    plan.save_all([tmp_path / "plan.csv", tmp_path / "plan.json"])
    assert (tmp_path / "plan.csv").read_text().splitlines() == [
        f"{HEAD},status,family,pinned,load,operators,"
        "Customer,order Start,'=Note,step customer,step Station,Machine Name",
        "1,1,1,0,4,running,'=soft,yes,1,Ann (0 to 4),'=1+1,a,,c,9,e",
        "2,1,1,0,4,running,'=soft,,1,,007,b,,d,9,f",
    ]
    rows = json.loads((tmp_path / "plan.json").read_text())["operations"]
    assert [row["operators"] for row in rows] == [[{"operator": "Ann", "start": 0, "end": 4}], []]
    told = {"Status": "ignore", "Start": "ignore", "Machine Name": "machine"}
    back, mismatches = read_plan(shop, tmp_path / "plan.csv", columns=told)
    assert not mismatches and back.status.tolist() == [Status.RUNNING] * 2


def test_reported_work_is_not_judged_but_the_rest_keeps_clear_of_it(plan):
    shop = Shop.from_jobs([[{0: 4}], [{0: 4}]])
    assert check(shop, plan("1,1,1,0,9,Done|2,1,1,9,13,released", f"{HEAD},status")) == []
    assert kinds(check(shop, plan("1,1,1,0,9,running|2,1,1,8,12,", f"{HEAD},status"))) == ["overlap"]


def test_pinned_rows_are_handed_back(plan):
    shop = Shop.from_jobs([[{0: 1}] * 4])
    rows = "1,1,1,0,1,Yes|1,2,1,1,2,no|1,3,1,2,3,machine|1,4,1,3,4,"
    schedule, _ = read_plan(shop, plan(rows, f"{HEAD},pinned"))
    assert schedule.pinned.tolist() == [Pinned.BOTH, Pinned.NO, Pinned.MACHINE, Pinned.NO]
    with pytest.raises(InputError, match="row 5, column pinned: 'maybe' is not yes, no"):
        read_plan(shop, plan(rows + "maybe", f"{HEAD},pinned"))


def test_a_plan_without_operators_is_given_them(plan):
    assert check(CREWED, plan("1,1,1,0,4|2,1,2,4,8")) == []
    (found,) = check(CREWED, plan("1,1,1,0,4|2,1,2,0,4"))
    assert found.kind == "operator" and "the plan names no operators" in found.message and found.operation == 0
    crowd = Shop.from_jobs([[{machine: 4}] for machine in range(4)], skills=[[1, 1, 1, 0]])
    short, staffing = check(crowd, plan("1,1,1,0,4|2,1,2,0,4|3,1,3,0,5|4,1,4,0,3"))
    assert short.kind == "duration" and "fails for 2 of its steps" in staffing.message


def test_operators_may_be_given_by_name_alone(plan):
    head = f"{HEAD},operator"
    schedule, _ = read_plan(CREWED, plan('1,1,1,0,4,"Bob, Ann"|2,1,2,4,8,Ann', head))
    assert schedule.stints.tolist() == [[0, 1, 0, 2], [0, 0, 2, 4], [1, 0, 4, 8]]
    assert kinds(check(CREWED, plan("1,1,1,0,4,Bob|2,1,2,4,8,", head))) == ["operator"] * 2
    stranger = ("operator", "job 1 step 1 has operator Cy, whom the shop lacks")
    assert stranger in check(CREWED, plan("1,1,1,0,4,Cy|2,1,2,4,8,Ann", head))
    with pytest.raises(InputError, match="row 2, column operator: 'noon'"):
        check(CREWED, plan("1,1,1,0,4,Ann (0 to noon)|2,1,2,4,8,Ann", head))


def test_steps_without_a_station_share_loads(plan):
    ovens = Shop.from_jobs([[{0: 4, 1: 4}]] * 4, batch_size=[2, 2], labels=Labels(machines=("Oven", "Oven")))
    assert check(ovens, plan("1,1,Oven,0,4|2,1,Oven,0,4|3,1,Oven,0,4|4,1,Oven,0,4")) == []
    assert check(ovens, plan("1,1,Oven,0,4|2,1,Oven,0,4|3,1,Oven,1,5|4,1,Oven,1,5")) == []
    assert kinds(check(ovens, plan("1,1,Oven,0,4|2,1,Oven,0,4|3,1,Oven,0,4|4,1,Oven,1,5"))) == ["overlap"]


def test_a_json_plan_gives_its_start_and_zone(saved, tmp_path):
    tables = saved("job,step,machine,duration,release\nA,1,M,240,30")
    offshop.solve(tables, rule="spt", start="2027-03-28 00:00", zone="Europe/Berlin", out=tmp_path / "plan.json")
    assert check(tables, tmp_path / "plan.json") == []
    assert read_for_plan(tables, tmp_path / "plan.json")[0].clock == Clock(1, datetime(2027, 3, 28), "Europe/Berlin")
    assert kinds(check(tables, tmp_path / "plan.json", zone="UTC")) == ["duration"]
