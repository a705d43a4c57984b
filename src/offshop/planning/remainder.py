"""The work that is left once some has been placed, as a shop of its own."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from offshop.shop import Schedule, Shop
from offshop.support.arrays import Bools, Ints, members


class Remainder(NamedTuple):
    shop: Shop
    operations: Ints  # their numbers in the whole shop
    options: Ints


def remainder(schedule: Schedule, placed: Bools, now: int) -> Remainder:
    """Its jobs and machines become free after their placed work, and not before now."""
    shop, order, left = schedule.shop, schedule.order(), np.flatnonzero(~placed)
    done = order[placed[order]]
    release, available = np.maximum(shop.release, now), np.maximum(shop.available, now)
    np.maximum.at(release, shop.operation_job[done], schedule.end[done])
    np.maximum.at(available, schedule.machine[done], schedule.end[done])
    machines, from_end = np.unique(schedule.machine[done[::-1]], return_index=True)
    family = shop.first_family.copy()
    family[machines] = shop.family[done[::-1][from_end]]
    later = replace(shop, release=release, available=available, first_family=family)
    return Remainder(later.part(left), left, members(shop.first_option, left))


def joined(placed: Schedule, operations: Ints, rest: Schedule) -> Schedule:
    """The whole schedule, with these operations taken from a schedule of their remainder."""
    columns = [column.copy() for column in (placed.machine, placed.start, placed.end, placed.setup_start)]
    columns.append(placed.rank.copy())
    later = (rest.machine, rest.start, rest.end, rest.setup_start, rest.rank + placed.rank.max() + 1)
    for column, values in zip(columns, later, strict=True):
        column[operations] = values
    return Schedule(placed.shop, *columns)
