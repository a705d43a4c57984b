"""Gives stations to the operations of a plan that names only machines."""

from dataclasses import replace

import numpy as np

from offshop.shop import NO_FAMILY, Schedule


def assign_stations(schedule: Schedule, choices: dict[int, list[int]]) -> None:
    """Gives out stations in time order, in place. `choices` holds the stations open to each operation.

    Without setups this finds room whenever there is any. With them it is a good guess: it takes a free
    station whose setup fits and is shortest. Steps that could share an oven's load do.
    """
    shop = schedule.shop
    placed = replace(schedule, machine=np.maximum(schedule.machine, 0))
    zero = np.zeros_like(schedule.start)
    # Stations share a calendar, so working time can be counted before they are chosen.
    starts, ends = placed.working_time(zero, schedule.start), placed.working_time(zero, schedule.end)
    own_setup = shop.option_setup[placed.options()]
    free, family = shop.available.copy(), shop.first_family.copy()
    worked, loaded_at, room = np.zeros((3, shop.machines), np.int64)

    def best_station(operation: int, stations: np.ndarray) -> int:
        start, own_family = schedule.start[operation], shop.family[operation]
        setup = np.full(len(stations), own_setup[operation])
        if shop.has_setups and own_family != NO_FAMILY:
            before = family[stations]
            setup += shop.setups[shop.setup_table[stations], before, own_family] * (before != NO_FAMILY)
        overlap = np.maximum(free[stations] - start, 0)
        cramped = (free[stations] > schedule.setup_start[operation]) | (starts[operation] - worked[stations] < setup)
        return int(stations[np.lexsort((-free[stations], setup, cramped, overlap, ~shares(operation, stations)))[0]])

    def shares(operation: int, stations: np.ndarray | int) -> np.ndarray:
        together = (loaded_at[stations] == schedule.start[operation]) & (free[stations] == schedule.end[operation])
        return together & (room[stations] > 0) & (family[stations] == shop.family[operation])

    for operation in schedule.order().tolist():
        if operation in choices:
            schedule.machine[operation] = best_station(operation, np.array(choices[operation]))
        if (station := schedule.machine[operation]) >= 0:
            room[station] = (room[station] if shares(operation, station) else shop.batch_size[station]) - 1
            free[station], loaded_at[station] = max(free[station], schedule.end[operation]), schedule.start[operation]
            worked[station], family[station] = ends[operation], shop.family[operation]
