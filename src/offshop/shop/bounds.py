"""Values that no schedule can beat. Setups and closed time only add to them, so they are left out."""

from collections.abc import Iterator

import numpy as np

from offshop.shop.model import Shop
from offshop.shop.objective import Objective
from offshop.shop.traits import BASIC_TRAITS, Trait
from offshop.support.arrays import Ints

MOST_SETS = 32
SHARED_MACHINES = frozenset({Trait.UNLIMITED, Trait.TWINS, Trait.OVENS, Trait.TRANSFERS})


def lower_bound(shop: Shop, objective: Objective | str = "makespan") -> float:
    """In ticks: the longest job, the busiest machine and the mean machine; and each job's cost alone."""
    objective, head = Objective.of(shop, objective), heads(shop)
    earliest_end = np.maximum.reduceat(head + shop.shortest, shop.first_operation[:-1])
    makespan = int(earliest_end.max())
    if objective.makespan and not shop.traits & SHARED_MACHINES:
        makespan = max(makespan, _busiest_machine(shop, head), _mean_machine(shop, head))
    if str(objective) == "makespan":
        return makespan
    return objective.makespan * makespan + float(objective.job_costs(shop, earliest_end).sum())


def heads(shop: Shop) -> Ints:
    """The earliest that the steps before it let each operation start."""
    if shop.traits <= BASIC_TRAITS:
        return (shop.release + shop.job_work)[shop.operation_job] - shop.tail - shop.shortest
    lengths = shop.arc_lengths(shop.shortest, shop.wait)
    return shop.precedence.forward(shop.earliest + shop.shortest, lengths) - shop.shortest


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
    return shared_work_bound(head, shop.shortest, shop.tail, int(np.count_nonzero(np.bincount(shop.option_machine))))


def shared_work_bound(head: Ints, duration: Ints, tail: Ints, machines: int) -> int:
    """For operations confined to some machines: each one in use waits for a head and is followed by a tail."""
    most = min(machines, len(head))
    idle = np.cumsum(np.sort(head)[:most] + np.sort(tail)[:most])
    return int((-(-(idle + duration.sum()) // np.arange(1, most + 1))).min())


def tight_makespan_bound(shop: Shop) -> int:
    """Dearer than `lower_bound`: for each set of machines, the work confined to it with a long head and tail."""
    head, bound = heads(shop), int(lower_bound(shop))
    for operations, machines in () if shop.traits & SHARED_MACHINES else _confined(shop):
        parts = head[operations], shop.shortest[operations], shop.tail[operations]
        bound = max(bound, _one_machine_bound(*parts) if machines == 1 else shared_work_bound(*parts, machines))
    return bound


def _confined(shop: Shop) -> Iterator[tuple[Ints, int]]:
    """Operations that can only run on some machines, and the number of those."""
    flexible = np.diff(shop.first_option) > 1
    machine = np.where(flexible, shop.machines, shop.option_machine[shop.first_option[:-1]])
    work = np.bincount(machine, shop.shortest, shop.machines + 1)[:-1]
    for busy in np.argsort(-work)[: min(MOST_SETS, np.count_nonzero(work))]:
        yield np.flatnonzero(machine == busy), 1
    if flexible.any() and shop.machines < 63:
        masks = np.bitwise_or.reduceat(1 << shop.option_machine, shop.first_option[:-1])
        sets, counts = np.unique(masks[flexible], return_counts=True)
        for mask in sets[np.argsort(-counts)[:MOST_SETS]]:
            yield np.flatnonzero(masks & ~mask == 0), int(mask).bit_count()


def _one_machine_bound(head: Ints, duration: Ints, tail: Ints) -> int:
    """The preemptive bound: a head, a tail, and the work that has at least both. Only the smaller ones are tried."""
    least_head, least_tail = np.unique(head)[:MOST_SETS], np.unique(tail)[:MOST_SETS]
    work = np.zeros((len(least_head), len(least_tail)), np.int64)
    cells = np.searchsorted(least_head, head, "right") - 1, np.searchsorted(least_tail, tail, "right") - 1
    np.add.at(work, cells, duration)
    work = work[::-1, ::-1].cumsum(0).cumsum(1)[::-1, ::-1]
    return int((least_head[:, None] + work + least_tail)[work > 0].max(initial=0))
