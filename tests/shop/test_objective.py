from datetime import datetime

import numpy as np
import pytest

import offshop
from offshop.dispatch.timing import timed
from offshop.shop import Clock, InputError, Objective, Shop

# In this order the jobs run 2-12, 15-35 and 35-40: the second is 5 late, and the third 2 early.
SHOP = Shop.from_jobs(
    [[{0: 10}], [{0: 20}], [{0: 5}]],
    release=[0, 4, 30],
    due=[20, 30, 42],
    weight=[1, 3, 2],
    option_setup=[2, 3, 0],
)
PLAN = timed(SHOP, np.arange(3))


@pytest.mark.parametrize(
    ("asked", "value"),
    [
        (None, 15),
        ("makespan", 40),
        ("late-orders", 3),
        ("Flow_Time", 12 + 3 * 31 + 2 * 10),
        ("setups", 5),
        ("tardiness, late-orders=480, makespan=0.5", 15 + 1440 + 20),
    ],
)
def test_each_objective_has_its_value(asked, value):
    objective = Objective.of(SHOP, asked)
    assert objective.value(PLAN) == value
    assert Objective.of(SHOP, str(objective)) == objective


def test_ties_go_by_tardiness_then_the_margin_then_setups_then_the_finish():
    assert Objective.of(SHOP, "late-orders", margin=6).key(PLAN) == (3, 15, 3 * 11 + 2 * 4, 5, 40)


def test_the_margin_is_a_day_only_in_a_shop_with_dates():
    dated = Shop.from_jobs([[{0: 1}]], due=[5], clock=Clock(2, datetime(2027, 3, 1)))
    assert (Objective.of(SHOP).margin, Objective.of(dated).margin, Objective.of(dated, margin=0).margin) == (0, 2880, 0)


@pytest.mark.parametrize(("margin", "start"), [(0, 90), (30, 60), (500, 0)])
def test_just_in_time_holds_work_back_as_far_as_the_margin_permits(margin, start):
    shop = Shop.from_jobs([[{0: 10}]], due=[100])
    assert offshop.solve(shop, margin=margin, just_in_time=True).schedule.start.tolist() == [start]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("lateness", "unknown objective"),
        ("makespan=-1", "from 0 to 1e9"),
        ("makespan=nan", "from 0 to 1e9"),
        ("makespan=0", "a weight above 0"),
        ("setups,setups=2", "names setups twice"),
        ("late-orders", "has no due dates"),
    ],
)
def test_a_bad_objective_is_refused_with_the_cause(asked, message):
    with pytest.raises(InputError, match=message):
        Objective.of(Shop.from_jobs([[{0: 1}]]), asked)
