"""From decisions to times, with every operation as early as its machine's order allows."""

import numpy as np

from offshop.dispatch.compiling import Records, kernel
from offshop.dispatch.placing import place, setup_time
from offshop.dispatch.shop_arrays import Floor, floor_of
from offshop.dispatch.state import PLACED, schedule_of
from offshop.shop import Schedule, Shop
from offshop.support.arrays import Ints


@kernel
def time_decisions(floor: Floor, decisions: Ints, placed: Records, last: Ints) -> None:
    """`last` is scratch space, one entry per machine."""
    for machine in range(len(last)):
        last[machine] = -1
    for rank in range(len(decisions)):
        option = floor.options[decisions[rank]]
        index, machine, before = option.operation, floor.machines[option.machine], last[option.machine]
        operation = floor.operations[index]
        job, row = floor.jobs[operation.job], placed[index]
        ready = job.release if index == job.first else placed[index - 1].end
        free = machine.available if before < 0 else placed[before].end
        family = machine.family if before < 0 else floor.operations[before].family
        setup = setup_time(floor, option.machine, family, operation.family)
        row.setup_start, row.start, row.end = place(floor, option.machine, free, ready, setup, option.duration)
        row.option, row.rank, last[option.machine] = decisions[rank], rank, index


def timed(shop: Shop, decisions: np.ndarray) -> Schedule:
    """Operations that the decisions leave out stay at time 0."""
    placed = np.zeros(shop.operations, PLACED)
    time_decisions(floor_of(shop), decisions.astype(np.int64), placed, np.empty(shop.machines, np.int64))
    return schedule_of(shop, placed)


def decisions_in_time_order(schedule: Schedule) -> Ints:
    """Of a feasible schedule from any source. Replayed, they keep its machine orders."""
    order = schedule.order()
    # Zero-length steps of one job can tie, and a foreign plan's rows may then list them in any order.
    order[np.argsort(schedule.shop.operation_job[order], kind="stable")] = np.arange(len(order))
    return schedule.options()[order]
