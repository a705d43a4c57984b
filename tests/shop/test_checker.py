from dataclasses import replace

import numpy as np
import pytest
from shops import random_plant

import offshop
from offshop.shop import Calendar, Schedule, Shop, violations

SHOP = Shop.from_jobs([[{0: 3}, {1: 2}], [{0: 2, 1: 4}]], release=[0, 1])


def kinds(shop, machine, start, end):
    arrays = map(np.array, (machine, start, end, start, range(len(start))))
    return [found.kind for found in violations(Schedule(shop, *arrays))]


@pytest.mark.parametrize(
    ("machine", "start", "end", "expected"),
    [
        ([0, 1, 0], [0, 3, 3], [3, 5, 5], []),
        ([0, 1, 0], [0, 3, 2], [3, 5, 4], ["overlap"]),
        ([0, 1, 0], [0, 2, 3], [3, 4, 5], ["precedence"]),
        ([0, 1, 0], [0, 3, 3], [3, 6, 5], ["duration"]),
        ([0, 0, 0], [0, 5, 3], [3, 7, 5], ["machine"]),
        ([0, 1, 7], [0, 3, 3], [3, 5, 5], ["machine"]),
        ([0, 1, 1], [0, 4, 0], [3, 6, 4], ["release"]),
    ],
)
def test_each_kind_of_violation_is_named(machine, start, end, expected):
    assert kinds(SHOP, machine, start, end) == expected


def test_a_long_operation_overlaps_everything_inside_it():
    shop = Shop.from_jobs([[{0: 10}], [{0: 1}], [{0: 0}]])
    assert kinds(shop, [0, 0, 0], [0, 2, 5], [10, 3, 5]) == ["overlap", "overlap"]


def test_a_setup_needs_working_time_in_the_gap():
    shop = Shop.from_jobs([[{0: 2}], [{0: 2}]], family=[0, 1], setups=[[[0, 3], [0, 0]]])
    assert kinds(shop, [0, 0], [0, 5], [2, 7]) == []
    assert kinds(shop, [0, 0], [0, 4], [2, 6]) == ["setup"]
    assert kinds(replace(shop, calendars=(Calendar(downtime=((3, 4),)),)), [0, 0], [0, 5], [2, 7]) == ["setup"]


def test_closed_time_is_not_work():
    shop = Shop.from_jobs([[{0: 4}]], calendars=(Calendar(downtime=((2, 5),)),))
    assert kinds(shop, [0], [0], [7]) == []
    assert kinds(shop, [0], [0], [4]) == ["duration"]


@pytest.mark.parametrize("seed", range(20))
def test_any_operation_of_a_tight_schedule_moved_earlier_is_caught(seed):
    schedule = offshop.solve(random_plant(seed), rule="random", seed=seed).schedule
    for operation in np.flatnonzero(schedule.end > schedule.start):
        shift = np.arange(len(schedule.start)) == operation
        assert violations(replace(schedule, start=schedule.start - shift, end=schedule.end - shift))


def test_a_zero_length_operation_waits_for_its_machine_to_open():
    shop = Shop.from_jobs([[{0: 0}]], calendars=(Calendar(downtime=((0, 5),)),))
    assert kinds(shop, [0], [5], [5]) == []
    assert kinds(shop, [0], [4], [4]) == ["duration"]


def test_a_pinned_step_cannot_keep_its_pin_by_starting_with_a_pause():
    shop = Shop.from_jobs([[{0: 4}]], pin=[3], calendars=(Calendar(downtime=((2, 5),)),))
    assert kinds(shop, [0], [3], [9]) == ["pin"]
    staffed, times = replace(shop, calendars=(), skills=[[True]]), map(np.array, ([0], [3], [9], [3], [0]))
    assert [found.kind for found in violations(Schedule(staffed, *times, np.array([[0, 0, 5, 9]])))] == ["pin"]
