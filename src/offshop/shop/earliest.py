"""How early each operation could start and end if it had the shop to itself."""

from collections.abc import Iterable

import numpy as np

from offshop.shop.model import Shop
from offshop.shop.open_time import OpenTime
from offshop.shop.traits import BASIC_TRAITS, Trait
from offshop.support.arrays import Ints, members, offsets

MOST_PASSES = 1000  # over a calendar. Steps that lie deeper in their routes than this allows share the last one


class MachineCalendars:
    """A calendar for each machine, to look up many times at once."""

    def __init__(self, times: Iterable[OpenTime]) -> None:
        numbers: dict[OpenTime, int] = {}
        self._number = np.array([numbers.setdefault(time, len(numbers)) for time in times])
        self.distinct = list(numbers)

    def after_work(self, machines: Ints, times: Ints, work: Ints) -> Ints:
        """Finds when so much work, begun at each time on each machine, is done."""
        done, rows = times.copy(), np.flatnonzero(work > 0)
        rows = rows[np.argsort(self._number[machines[rows]], kind="stable")]
        numbers, first = np.unique(self._number[machines[rows]], return_index=True)
        for number, own in zip(numbers.tolist(), np.split(rows, first[1:]), strict=False):
            calendar = self.distinct[number]
            done[own] = calendar.moment(calendar.worked(times[own]) + work[own] - 1) + 1
        return done


def heads(shop: Shop) -> Ints:
    """Finds the earliest start that each operation's release, its pin and the steps before it allow, on no calendar."""
    if shop.traits <= BASIC_TRAITS:
        return (shop.release + shop.job_work)[shop.operation_job] - shop.tail - shop.shortest
    before = shop.precedence.arcs[:, 0]
    lengths = shop.wait[before] + np.where(shop.arc_transfer > 0, 0, shop.shortest[before])
    return shop.precedence.forward(np.maximum(shop.earliest, shop.pin), lengths)


def pool_available(shop: Shop) -> Ints:
    """Finds when each machine, or the first of its twins, is available."""
    available = np.array(shop.available)
    np.minimum.at(available, shop.pool, shop.available)
    return available


def earliest_times(shop: Shop) -> tuple[Ints, Ints]:
    """Finds each operation's earliest start and end, with own setups and the hours of machines and operators."""
    start = heads(shop)
    end = start + shop.shortest
    if shop.traits <= {Trait.CHANGEOVERS}:
        return start, end
    opened = MachineCalendars(map(shop.machine_time, range(shop.machines)))
    staffed = MachineCalendars(map(shop.staffed_time, range(shop.machines)))
    set_up = staffed.after_work(shop.option_machine, pool_available(shop)[shop.option_machine], shop.option_setup)
    for operations in _layers(shop, MOST_PASSES // (len(opened.distinct) + len(staffed.distinct))):
        arcs = members(shop.precedence.first_arc, operations)
        before, after = shop.precedence.arcs[arcs].T
        passed = np.where(shop.arc_transfer[arcs] > 0, start[before], end[before])
        np.maximum.at(start, after, passed + shop.wait[before])
        np.maximum.at(end, after, end[before] + shop.wait[before])

        options = members(shop.first_option, operations)
        first = offsets(shop.first_option[operations + 1] - shop.first_option[operations])[:-1]
        machines, attended = shop.option_machine[options], shop.option_attended[options]
        ready = np.maximum(start[shop.option_operation[options]], set_up[options])
        left_alone = staffed.after_work(machines, ready, attended)
        done = opened.after_work(machines, left_alone, shop.option_duration[options] - attended)
        start[operations] = np.minimum.reduceat(ready, first)
        end[operations] = np.maximum(end[operations], np.minimum.reduceat(done, first))
    return start, end


def _layers(shop: Shop, deepest: int) -> list[Ints]:
    """Groups the operations by the most steps that lie before them."""
    depth = np.arange(shop.operations) - shop.first_operation[shop.operation_job]
    if Trait.BRANCHES in shop.traits:
        depth = shop.precedence.forward(0 * depth, np.ones(len(shop.precedence.arcs), np.int64))
    depth = np.minimum(depth, deepest)
    return np.split(np.argsort(depth, kind="stable"), np.cumsum(np.bincount(depth))[:-1])
