import json
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from shops import random_plant

from offshop.formats import (
    NOT_GIVEN,
    check,
    plan_rows,
    plan_start,
    read,
    read_plan,
    read_progress,
    write_csv,
    write_json,
)
from offshop.shop import Clock, InputError, Labels, Schedule, Shop

HEAD = "job,step,machine,start,end"
SHOP = Shop.from_jobs([[{0: 3}, {1: 2}], [{0: 4}, {1: 1}]])
OVENS = Shop.from_jobs([[{0: 4, 1: 4}]] * 3, labels=Labels(machines=("Oven", "Oven")))


@pytest.fixture
def plan(saved):
    return lambda rows, head=HEAD: saved(f"{head}|{rows}".replace("|", "\n"), "plan.csv")


def any_schedule(shop, seed=0):
    """Not a feasible one: files must carry whatever they are given."""
    rng = np.random.default_rng(seed)
    start = rng.integers(0, 4, shop.operations) * 1001
    setup_start = start - shop.has_setups * rng.integers(0, 3, shop.operations)
    machine = shop.option_machine[shop.first_option[1:] - 1]
    return Schedule(shop, machine, start, start + 7, setup_start, rng.permutation(shop.operations))


@pytest.mark.parametrize("write", [write_csv, write_json])
@pytest.mark.parametrize("seed", range(12))
def test_a_plan_reads_back_exactly(tmp_path, write, seed):
    clock = Clock([1, 3, 1000][seed % 3], datetime(2027, 3, 1, 6) if seed % 2 else None)
    shop = replace(random_plant(seed), clock=clock)
    write(schedule := any_schedule(shop, seed), tmp_path / "plan")
    back, mismatches = read_plan(shop, tmp_path / "plan")
    assert back.shop is shop and not mismatches
    for name in ("machine", "start", "end", "setup_start"):
        assert getattr(back, name).tolist() == getattr(schedule, name).tolist()
    assert back.order().tolist() == schedule.order().tolist()


def test_names_stay_text_and_read_back(tmp_path):
    names = ("=1+1", "'=1+1", "-2", "@x", " +y", "007", "7", 'a,"b";\nc', "Größe", "切削", "NA", '="x"')
    shop = Shop.from_jobs([[{0: 1}]] * len(names), labels=Labels(jobs=names))
    write_csv(schedule := any_schedule(shop), path := tmp_path / "plan.csv")
    assert not any(job.lstrip()[0] in "=+-@" for job in pd.read_csv(path, keep_default_na=False)["job"])
    back, mismatches = read_plan(shop, path)
    assert not mismatches and back.start.tolist() == schedule.start.tolist()


def test_rows_are_in_time_order_with_stations(plan):
    schedule, _ = read_plan(OVENS, plan("3,1,Oven,4,8|1,1,Oven,0,4|2,1,Oven,1,5"))
    header, rows = plan_rows(schedule)
    assert header == [*HEAD.split(","), "station"]
    assert rows == [("1", "1", "Oven", 0, 4, 1), ("2", "1", "Oven", 1, 5, 2), ("3", "1", "Oven", 4, 8, 1)]
    assert check(OVENS, schedule) == check(replace(OVENS), schedule) == []


def test_more_work_than_stations_is_an_overlap(plan):
    assert [found.kind for found in check(OVENS, plan("1,1,Oven,0,4|2,1,Oven,1,5|3,1,Oven,3,7"))] == ["overlap"]


def test_stations_are_chosen_so_that_setups_fit(plan):
    shop = replace(OVENS, family=np.array([0, 1, 0]), setups=np.array([[[0, 9], [9, 0]]]))
    assert check(shop, plan("1,1,Oven,0,4|2,1,Oven,1,5|3,1,Oven,5,9")) == []


def test_every_violation_of_an_incomplete_plan_is_named(plan):
    found = check(SHOP, plan("1,1,1,0,3|1,2,9,2,4|2,1,1,2,5|1,1,1,0,3|5,1,1,0,1"))
    kinds = ["duration", "machine", "missing", "overlap", "precedence", "repeated", "unknown"]
    assert sorted(violation.kind for violation in found) == kinds
    assert ("missing", "job 2 step 2 is missing from the plan") in found
    assert [violation.kind for violation in check(SHOP, plan(""))] == ["missing"] * 4


def test_a_plan_finer_than_its_shop_is_not_rounded(plan):
    rows = "1,1,1,0.5,3.5|1,2,2,{}|2,1,1,3.5,7.5|2,2,2,8,9"
    assert check(SHOP, plan(rows.format("3.5,5.5"))) == []
    assert check(SHOP, plan(rows.format("3.49,5.49"))) == [
        ("precedence", "job 1 step 2 starts at 3.49, before step 1 ends at 3.5")
    ]


def test_a_dated_plan_gives_the_start(saved, plan):
    shop = saved("job,step,machine,duration,due\nA,1,M,90,2027-03-05")
    path = plan("A,1,M,2027-03-01 08:00,2027-03-01 09:30")
    assert plan_start(path) == datetime(2027, 3, 1, 8)
    assert check(shop, path) == []
    assert check(shop, path, start="2027-03-01 09:00")[0].kind == "release"
    with pytest.raises(InputError, match="--start"):
        read_plan(SHOP, path)


def test_a_plan_in_a_frame_or_a_workbook(tmp_path):
    frame = pd.DataFrame({"Order": [1, 1, 2, 2], "Op": [1, 2, 1, 2], "Resource": [1, 2, 1, 2]})
    frame = frame.assign(Start=[0, 3, 3, 7], Finish=[3.0, 5, 7, 8])
    with pd.ExcelWriter(tmp_path / "plan.xlsx", engine="xlsxwriter") as workbook:
        frame.head(1).to_excel(workbook, sheet_name="late")
        frame.to_excel(workbook, sheet_name="Plan")
    assert check(SHOP, frame) == check(SHOP, tmp_path / "plan.xlsx") == []


def test_a_newer_plan_is_refused(saved):
    with pytest.raises(InputError, match="version '2'"):
        read_plan(SHOP, saved(json.dumps({"kind": "offshop plan", "version": 2, "operations": []})))


def test_progress_may_lie_before_the_start(saved, plan):
    shop = read(saved("job,step,machine,duration\nA,10,M,60\nA,20,N,60"), start="2027-03-02 08:00")
    rows = "A,10,M,2027-03-01 08:00,2027-03-01 09:00,|A,20,N,2027-03-02 07:40,,40 min"
    progress = read_progress(shop, plan(rows, f"{HEAD},remaining"))
    assert np.array(progress[:5]).T.tolist() == [[0, 0, -1440, -1380, NOT_GIVEN], [1, 1, -20, NOT_GIVEN, 40]]
    assert len(read_progress(shop, plan("")).operation) == 0


def test_running_work_is_spread_over_stations(plan):
    assert read_progress(OVENS, plan("1,1,Oven,0,|2,1,Oven,1,2|3,1,Oven,2,")).machine.tolist() == [0, 1, 1]


def test_faults_in_progress_are_named_by_row(plan):
    with pytest.raises(InputError, match="2 faults") as error:
        read_progress(SHOP, plan("1,1,1,5,3|1,1,1,0,|9,1,1,0,|2,1,7,0,"))
    assert all(f"row {row}," in str(error.value) for row in (2, 5))
