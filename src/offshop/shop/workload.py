"""How much work a shop holds for each group of machines and for its operators, before anything is planned."""

from typing import NamedTuple

import numpy as np

from offshop.shop.calendar import Calendar
from offshop.shop.model import Shop
from offshop.support.arrays import Ints


class Workload(NamedTuple):
    """The least work of a group, in ticks: each step's quickest option with its own setup, and ovens full."""

    machines: Ints
    work: float
    operators: Ints  # those with a skill for any of the machines
    attended: float


def weekly_ticks(shop: Shop, calendar: Calendar) -> int:
    """Counts the open time in a week without downtime or overtime."""
    if calendar.shifts or calendar.overtime:
        return sum(end - start for start, end in calendar.shifts)
    return shop.clock.week


def workloads(shop: Shop) -> list[Workload]:
    """Lists the groups that have work. Machines that can stand in for each other, even indirectly, are one."""
    group, machine, firsts = _groups(shop), shop.option_machine, shop.first_option[:-1]
    share = 1 / np.maximum(shop.batch_size, 1)[machine]

    def least(times: Ints) -> np.ndarray:
        return np.bincount(group[machine[firsts]], np.minimum.reduceat(times * share, firsts), shop.machines)

    work = least(shop.option_setup + shop.option_duration)
    attended = least(shop.option_setup * shop.staffed[machine] + shop.option_attended)
    members = {one: np.flatnonzero(group == one) for one in np.unique(group[machine]).tolist()}
    return [
        Workload(machines, float(work[one]), np.flatnonzero(shop.skills[:, machines].any(axis=1)), float(attended[one]))
        for one, machines in members.items()
    ]


def _groups(shop: Shop) -> Ints:
    """Finds, for each machine, the first of its group."""
    group = np.arange(shop.machines)
    while True:
        lowest = np.minimum.reduceat(group[shop.option_machine], shop.first_option[:-1])
        joined = group.copy()
        np.minimum.at(joined, group[shop.option_machine], lowest[shop.option_operation])
        if (joined == group).all():
            return group[shop.pool]
        while (joined[joined] != joined).any():
            joined = joined[joined]
        group = joined
