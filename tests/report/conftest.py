"""A plan small enough to work out on paper, and a browser to open pages in."""

import shutil
from datetime import datetime

import numpy as np
import pytest

from offshop.plan import Plan
from offshop.shop import NO_DUE, Calendar, Clock, Labels, Shop, violations


@pytest.fixture
def plant():
    """From Monday 08:00. The saw works 08:00-15:00 daily; both of the mill's stations never close.

    Saw:     A 08:00-10:00, a setup until 10:30, then B until Tuesday 09:30 (six hours of work).
    Mill #1: A 10:00-14:00, an hour after it is due.
    Mill #2: C takes no time at 12:00; B on Tuesday 09:30-10:30, ten and a half hours after it is due.
    """
    day_shift = Calendar(tuple((day * 1440, day * 1440 + 420) for day in range(7)))
    shop = Shop.from_jobs(
        [[{0: 120}, {1: 240, 2: 240}], [{0: 360}, {1: 60, 2: 60}], [{1: 0, 2: 0}]],
        name="works",
        due=np.array([300, 960, NO_DUE]),
        weight=np.array([20, 0.5, 1]),
        family=np.array([0, -1, 1, -1, -1]),
        setups=np.array([[[0, 30], [45, 0]]]),
        calendars=(day_shift, Calendar(), Calendar()),
        labels=Labels(("A", "B", "C"), ("10", "20", "10", "20", "10"), ("Saw", "Mill", "Mill"), ("oak", "ash")),
        clock=Clock(1, datetime(2027, 3, 29, 8)),
    )
    start, end = np.array([0, 120, 150, 1530, 240]), np.array([120, 360, 1530, 1590, 240])
    plan = Plan(shop, np.array([0, 1, 0, 2, 2]), start, end, start - [0, 0, 30, 0, 0], np.arange(5))
    assert not violations(plan)
    return plan


@pytest.fixture
def works():
    """From Monday 08:00. Ann leaves at 09:00, and Bob comes at 09:30.

    Mill:   a setup, then A from 08:10 to 10:00, with no operator for half an hour; C, which needs A, 12:00-13:00.
    Oven:   A and B together, 10:00-11:00.
    Plater: A 11:00-12:00, B 11:00-13:00, and C, beside its first step, 11:00-14:00.
    """
    mill, oven, plater = range(3)
    shop = Shop.from_jobs(
        [[{mill: 80}, {oven: 60}, {plater: 60}], [{oven: 40}, {plater: 120}], [{plater: 180}, {mill: 60}]],
        due=[NO_DUE, 240, 480],
        option_setup=[10, 0, 0, 0, 0, 0, 0],
        chained=[True] * 6 + [False],
        arcs=[[2, 6]],
        batch_size=[0, 3, 0],
        unlimited=[False, False, True],
        skills=[[1, 0, 0], [1, 0, 0]],
        operator_calendars=(Calendar(((0, 60),)), Calendar(((90, 570),))),
        labels=Labels(
            ("A", "B", "C"),
            ("1", "2", "3", "1", "2", "2", "1"),
            ("Mill", "Oven", "Plater"),
            operators=("Ann", "Bob"),
            job_columns={"Customer": ("=Acme", "<b>", "")},
        ),
        clock=Clock(1, datetime(2027, 3, 29, 8)),
    )
    start, end = np.array([[10, 120, 180, 120, 180, 180, 240], [120, 180, 240, 180, 300, 360, 300]])
    stints = np.array([[0, 0, 0, 60], [0, 1, 90, 120], [6, 1, 240, 300]])
    plan = Plan(shop, shop.option_machine, start, end, start - shop.option_setup, np.arange(7), stints)
    assert not violations(plan)
    return plan


@pytest.fixture
def in_turn():
    """Makes a plan in which each job is one operation, and the machines take the jobs in turn."""

    def make(jobs, machines=1, duration=10, **fields):
        job = np.arange(jobs)
        first, machine, start = np.arange(jobs + 1), job % machines, job // machines * duration
        shop = Shop(first, first, machine, np.full(jobs, duration), machines, **fields)
        return Plan(shop, machine, start, start + duration, start, job)

    return make


@pytest.fixture
def awkward_names():
    return (
        "=1+1",
        "{=1+1}",
        "007",
        "https://example.com/a",
        "<b>",
        "</script><script>document.title='ran'</script>",
        "<!--<script>",
        "<img src=x onerror=\"document.title='ran'\">",
        "$title &amp;",
        "Fräse 旋盤 🔩",
    )


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
