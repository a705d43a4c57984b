"""Values that no schedule can beat. Setups and closed time only add to them, so they are left out."""

import numpy as np

from offshop.shop.arrays import Ints
from offshop.shop.model import Objective, Shop


def lower_bound(shop: Shop, objective: Objective = "makespan") -> float:
    """In ticks: the longest job, the busiest machine and the mean machine; or each job's lateness alone."""
    earliest_end = shop.release + shop.job_work
    if objective == "tardiness":
        return float((shop.weight * np.maximum(earliest_end - shop.due, 0)).sum())
    head = heads(shop)
    return int(max(earliest_end.max(), _busiest_machine(shop, head), _mean_machine(shop, head)))


def heads(shop: Shop) -> Ints:
    """The earliest that its job lets each operation start."""
    return (shop.release + shop.job_work)[shop.operation_job] - shop.tail - shop.shortest


def _busiest_machine(shop: Shop, head: Ints) -> int:
    """Counts the work that no other machine can take, after its least head and before its least tail."""
    fixed = np.flatnonzero(shop.first_option[1:] - shop.first_option[:-1] == 1)
    machine = shop.option_machine[shop.first_option[fixed]]
    load = np.zeros(shop.machines, np.int64)
    least_head, least_tail = np.full((2, shop.machines), np.iinfo(np.int64).max // 4)
    np.add.at(load, machine, shop.shortest[fixed])
    np.minimum.at(least_head, machine, head[fixed])
    np.minimum.at(least_tail, machine, shop.tail[fixed])
    return int((np.maximum(least_head, shop.available) + load + least_tail)[load > 0].max(initial=0))


def _mean_machine(shop: Shop, head: Ints) -> int:
    return shared_work_bound(
        head, shop.shortest, shop.tail, np.count_nonzero(np.bincount(shop.option_machine))
    )


def shared_work_bound(head: Ints, duration: Ints, tail: Ints, machines: int) -> int:
    """For operations confined to some machines: each one in use waits for a head and is followed by a tail."""
    most = min(machines, len(head))
    idle = np.cumsum(np.sort(head)[:most] + np.sort(tail)[:most])
    return int((-(-(idle + duration.sum()) // np.arange(1, most + 1))).min())
