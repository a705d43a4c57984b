from dataclasses import replace

import numpy as np

from offshop.report import measures
from offshop.shop import Calendar


def test_load_counts_working_time_only(plant):
    load = measures.machine_load(plant)
    assert load.processing.tolist() == [480, 240, 60]
    assert load.setup.tolist() == [30, 0, 0]
    assert load.open.tolist() == [420 + 150, 1590, 1590]


def test_earlier_work_holds_a_machine_and_decides_its_first_setup(plant):
    shop = replace(plant.shop, available=np.array([0, 100, 0]), first_family=np.array([1, 1, -1]))
    load = measures.machine_load(replace(plant, shop=shop))
    assert load.setup.tolist() == [45 + 30, 0, 0]
    assert load.open.tolist() == [570, 1490, 1590]


def test_setups_count_when_the_plan_does_not_state_them(plant):
    assert measures.setup_times(replace(plant, setup_start=plant.start)).tolist() == [0, 0, 30, 0, 0]


def test_load_counts_an_ovens_load_once_and_no_wait_for_an_operator(works):
    load = measures.machine_load(works)
    assert load.processing.tolist() == [80 + 60, 60, 60 + 120 + 180]
    assert load.setup.tolist() == [10, 0, 0]
    assert load.open.tolist() == [360, 360, 0]
    assert measures.unattended(works) == {0: [(60, 90)]}


def test_overtime_is_open_time(in_turn):
    plan = in_turn(2, calendars=(Calendar(((0, 10),), overtime=((10, 15),)),))
    assert measures.machine_load(plan).open.tolist() == [15]


def test_work_that_shares_a_machine_gets_lanes(works):
    assert measures.lanes(works).tolist() == [0, 0, 0, 1, 1, 2, 0]


def test_an_unused_machine_has_an_empty_queue(in_turn):
    operations, first = measures.queues(in_turn(2, machines=3))
    assert (operations.tolist(), first.tolist()) == ([0, 1], [0, 1, 2, 2])


def test_late_jobs_go_by_weighted_lateness_and_include_weightless_ones(in_turn):
    plan = in_turn(4, due=np.array([5, 20, 20, 0]), weight=np.array([3, 1, 1, 0]))
    assert measures.late_jobs(plan).tolist() == [0, 2, 3]


def test_only_stations_are_numbered(plant):
    assert measures.station_names(plant.shop) == ["Saw", "Mill #1", "Mill #2"]
