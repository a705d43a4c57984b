"""A shop without queues: each order goes its own way, and pays for the machine time that it takes.

Time is cut into buckets. A *position* is a bucket's number plus the share of it that has passed, and a machine's
working time is spread evenly over each bucket.
"""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, kernel, layout, records
from offshop.dispatch.hours import worked
from offshop.dispatch.shop_arrays import Floor, floor_of
from offshop.shop import Schedule, Shop
from offshop.support.arrays import Floats, Ints

NONE = -1
STEP = layout(
    operation=int,
    first=int,  # its options are first..stop-1
    stop=int,
    child=int,  # one of the steps that it follows, which leads on to the others by `sibling`
    sibling=int,
    parent=int,  # the step that follows it
    release=float,  # a position
    due=float,  # in ticks
    due_position=float,
    weight=float,  # what it costs for each tick that it ends after `due`
    hurry=float,  # what it costs for each tick before it ends
)
OPTION = layout(machine=int, duration=float)
# Of two equally cheap ways the earlier wins, by this share of the mean weight.
HURRY = 0.002


class Relaxation(NamedTuple):
    """Steps form trees, which are listed one after another. Each step comes after those that it follows."""

    steps: Records
    options: Records
    first_step: Ints  # (trees + 1,)
    edges: Floats  # (buckets + 1,) in ticks
    worked: Floats  # (machines, buckets + 1): the working time up to each edge
    density: Floats  # (machines, buckets + 1): 1 over each bucket's working time
    unit: float  # the mean duration


def bucket_edges(plan: Schedule, buckets: int) -> Ints:
    """Cuts time into buckets in which the plan does about equally much, and adds longer ones after its end."""
    busy = np.quantile(np.concatenate((plan.start, plan.end)), np.linspace(0, 1, buckets))
    first, span = busy[0], busy[-1] - busy[0] + 1
    even = np.linspace(first, first + span, buckets // 8)
    # A mix of both, since a plan's quiet end may be where the cheapest ways lie.
    ranks = (
        np.interp(grid := np.union1d(busy, even), busy, np.linspace(0, 0.75, buckets)) + 0.25 * (grid - first) / span
    )
    beyond = first + span * (1 + np.geomspace(2 / buckets, 2, 16))
    return np.unique(np.concatenate(([0], np.interp(np.linspace(0, 1, buckets), ranks, grid), beyond)).astype(np.int64))


def relax(shop: Shop, edges: Ints, duration: Floats) -> Relaxation:
    """Lays out a shop whose options take the given working time."""
    number, job = np.arange(shop.operations), shop.operation_job
    is_first, is_last = number == shop.first_operation[job], number == shop.first_operation[job + 1] - 1
    positions = np.arange(len(edges))
    steps = records(
        STEP,
        shop.operations,
        operation=number,
        first=shop.first_option[:-1],
        stop=shop.first_option[1:],
        child=np.where(is_first, NONE, number - 1),
        sibling=NONE,
        parent=np.where(is_last, NONE, number + 1),
        release=np.interp(shop.release[job], edges, positions),
        due=shop.due[job],
        due_position=np.interp(shop.due[job], edges, positions),
        weight=is_last * shop.weight[job] / (shop.weight.mean() or 1),
        hurry=is_last * HURRY,
    )
    work = np.empty((shop.machines, len(edges)))
    _count_working_time(floor_of(shop), edges, work)
    work += 1e-6 * (edges + positions) - work[:, :1]  # no bucket is quite closed, so every count has one position
    density = 1 / np.diff(work, append=np.inf)
    options = records(OPTION, shop.options, machine=shop.option_machine, duration=duration)
    return Relaxation(
        steps, options, shop.first_operation.copy(), edges.astype(float), work, density, float(duration.mean()) or 1.0
    )


@kernel
def _count_working_time(floor: Floor, edges: Ints, work: Floats) -> None:
    for number in range(len(floor.machines)):
        machine = floor.machines[number]
        for edge in range(len(edges)):
            time = max(edges[edge], machine.available)
            work[number, edge] = worked(floor.hours, machine.calendar, time) if machine.calendar else time
