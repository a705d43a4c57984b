"""A shop without queues: each order goes its own way, and pays for the machine time that it takes.

Time is cut into buckets. A *position* is a bucket's number plus the share of it that has passed, and a machine's
working time is spread evenly over each bucket. Steps form trees, such as an assembly with its components.
"""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, kernel, layout, records
from offshop.dispatch.shop_arrays import floor_of
from offshop.shop import Schedule, Shop, Trait
from offshop.shop.earliest import heads, pool_available
from offshop.support.arrays import Floats, Ints, offsets

NONE = -1
ORDER = layout(release=int, due=int, weight=float)
# An operation, or the wait after one.
STEP = layout(
    first=int,  # its options are first..stop-1
    stop=int,
    parent=int,  # the step that follows it
    child=int,  # one of the steps that it follows, which leads on to the others by `sibling`
    sibling=int,
    earliest=int,  # its start, in ticks
    order=ORDER,  # with a weight of 0, unless it is a last step. Several last steps share the weight
    is_placed=bool,  # for good, so that it has left the relaxation
)
OPTION = layout(machine=int, duration=float)
MOST_CELLS = 10_000_000  # the steps of one tree, times the buckets


class Forest(NamedTuple):
    """The trees are listed one after another, and each step comes after those that it follows."""

    steps: Records
    first_step: Ints  # (trees + 1,)
    step_of: Ints  # (operations,)
    following: Ints  # (operations,): the one that follows each in its tree, or NONE
    waits: Ints  # the lengths of the waits, whose options are numbered after the shop's


class Relaxation(NamedTuple):
    """After the shop's machines comes one more, which is always open and free of charge. Waits run on it."""

    steps: Records
    first_step: Ints
    options: Records
    costs: Records  # (1,)
    edges: Floats  # (buckets + 1,) in ticks
    worked: Floats  # (machines + 1, buckets + 1): the working time up to each edge
    density: Floats  # likewise: 1 over each bucket's working time
    free: Floats  # (machines + 1,): the position from which each can be had
    unit: float  # the mean duration


def forest_of(shop: Shop, with_transfers: bool = True) -> Forest:
    """Keeps each operation's arc to the most urgent of those that follow it. Other arcs only hold back a start."""
    floor, job, (before, after) = floor_of(shop), shop.operation_job, shop.precedence.arcs.T
    is_last = np.bincount(before[job[before] == job[after]], minlength=shop.operations) == 0
    if not with_transfers:
        before, after = before[shop.arc_transfer == 0], after[shop.arc_transfer == 0]
    parent = np.full(shop.operations, NONE)
    if Trait.BRANCHES in shop.traits:
        latest = floor.jobs["due"][floor.operations["job"]] - floor.operations["tail"] - shop.shortest
        by_urgency = np.argsort(latest[after], kind="stable")
        kept = by_urgency[np.unique(before[by_urgency], return_index=True)[1]]
        before, after = before[kept], after[kept]
    parent[before] = after

    waiting = before[shop.wait[before] > 0]
    waits, wait_options = shop.operations + np.arange(len(waiting)), shop.options + np.arange(len(waiting))
    following, parent = parent, np.append(parent, parent[waiting])
    parent[waiting] = waits
    steps = records(STEP, len(parent), child=NONE, sibling=NONE)
    steps["first"] = np.append(shop.first_option[:-1], wait_options)
    steps["stop"] = np.append(shop.first_option[1:], wait_options + 1)
    earliest = heads(shop)
    steps["earliest"] = np.append(earliest, earliest[waiting])
    orders = steps["order"][: shop.operations]
    orders["release"], orders["due"] = shop.release[job], shop.due[job]
    orders["weight"] = is_last * (shop.weight / np.bincount(job[is_last]))[job]

    root, depth = _roots(parent)
    order = np.lexsort((-depth, root))
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    steps = steps[order]
    steps["parent"] = np.where(parent == NONE, NONE, place[parent])[order]
    _link_children(steps)
    sizes = np.bincount(root, minlength=len(root))[parent == NONE]
    return Forest(steps, offsets(sizes), place[: shop.operations], following, shop.wait[waiting])


def _roots(parent: Ints) -> tuple[Ints, Ints]:
    """Finds each step's root, and how far away that is, by jumps that double in length."""
    root, depth = np.where(parent == NONE, np.arange(len(parent)), parent), (parent != NONE).astype(np.int64)
    while depth[root].any():
        root, depth = root[root], depth + depth[root]
    return root, depth


@kernel
def _link_children(steps: Records) -> None:
    for number in range(len(steps)):
        if steps[number].parent != NONE:
            parent = steps[steps[number].parent]
            steps[number].sibling, parent.child = parent.child, number


def bucket_edges(plan: Schedule, forest: Forest, buckets: int) -> Ints:
    """Cuts time into buckets in which the plan does about equally much, and adds longer ones after its end."""
    buckets = max(min(buckets, MOST_CELLS // int(np.diff(forest.first_step).max())), 16)
    shares = np.linspace(0, 1, buckets)
    busy = np.interp(shares, np.linspace(0, 1, 2 * len(plan.end)), np.sort(np.append(plan.start, plan.end)))
    first, span = busy[0], busy[-1] - busy[0] + 1
    # A quarter goes by the clock, since the cheapest ways may lie where the plan is quiet.
    ranks = 0.75 * shares + 0.25 * (busy - first) / span
    beyond = first + span * (1 + np.geomspace(2 / buckets, 2, buckets // 16 + 1))
    return np.unique(np.concatenate(([0], np.interp(shares, ranks, busy), beyond)).astype(np.int64))


def relax(shop: Shop, forest: Forest, edges: Ints, duration: Floats, worked: Ints, costs: Records) -> Relaxation:
    """Lays out a shop whose options take the given working time."""
    positions = np.arange(len(edges))
    # No bucket is quite closed, so that every count of working time has one position. At very large times it takes
    # more to keep a short bucket from being rounded away.
    work = np.vstack((worked - worked[:, :1], edges)) + 1e-6 * (edges + positions * max(1e-9 * edges[-1], 1))
    options = records(
        OPTION,
        shop.options + len(forest.waits),
        machine=np.append(shop.option_machine, np.full(len(forest.waits), shop.machines)),
        duration=np.append(duration, forest.waits),
    )
    free = np.interp(np.append(pool_available(shop), 0), edges, positions)
    density, unit = 1 / np.diff(work, append=np.inf), float(duration.mean()) or 1.0
    return Relaxation(forest.steps, forest.first_step, options, costs, edges.astype(float), work, density, free, unit)
