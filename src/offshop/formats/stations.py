"""Gives stations to the operations of a plan that names only machines."""

from dataclasses import replace
from functools import partial

import numpy as np

from offshop.shop import NO_FAMILY, Schedule


def assign_stations(schedule: Schedule, choices: dict[int, list[int]]) -> None:
    """Colours the intervals in time order, in place. `choices` holds the stations open to each operation.

    Without setups this finds room whenever there is any. With them it is a good guess: it takes a free
    station whose setup fits and is shortest.
    """
    shop = schedule.shop
    placed = replace(schedule, machine=np.maximum(schedule.machine, 0))
    zero = np.zeros_like(schedule.start)
    # Stations share a calendar, so working time can be counted before they are chosen.
    starts, ends = placed.working_time(zero, schedule.start), placed.working_time(zero, schedule.end)
    free, family = shop.available.copy(), shop.first_family.copy()
    worked = np.zeros_like(free)

    def misfit(operation: int, station: int) -> tuple[int, bool, int, int]:
        setup = 0
        if shop.has_setups and NO_FAMILY not in (family[station], shop.family[operation]):
            setup = shop.setups[shop.setup_table[station], family[station], shop.family[operation]]
        begins = schedule.setup_start[operation]
        overlap = max(free[station] - schedule.start[operation], 0)
        cramped = free[station] > begins or starts[operation] - worked[station] < setup
        return overlap, cramped, setup, -free[station]

    for operation in schedule.order().tolist():
        if operation in choices:
            station = min(choices[operation], key=partial(misfit, operation))
            schedule.machine[operation] = station
            free[station] = max(free[station], schedule.end[operation])
            worked[station], family[station] = ends[operation], shop.family[operation]
