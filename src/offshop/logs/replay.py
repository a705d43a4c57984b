"""The plant's own machine orders as a schedule of the model, with each operation as early as it can start."""

import numpy as np

from offshop.dispatch.compiling import kernel
from offshop.dispatch.placing import place
from offshop.dispatch.shop_arrays import NEVER, Floor, floor_of
from offshop.dispatch.timing import timed
from offshop.shop import Schedule, Shop
from offshop.support.arrays import Bools, Ints


def replayed(shop: Shop, order: Ints, logged: Bools, has_turn: Bools) -> Schedule:
    """Times the plant's own machine orders, with each operation as early as it can start.

    `order` lists the operations as they began, and `logged` marks the options on their own resources.
    An operation without a known turn on its resource joins the queue when its order gets there.
    """
    option, start = np.empty((2, shop.operations), np.int64)

    def follow(order: Ints, occupies: Bools) -> None:
        _follow(
            floor_of(shop),
            (order, logged, occupies),
            (shop.available.copy(), shop.release.copy()),
            (option, start),
        )

    if not has_turn.all():
        follow(order, has_turn)
        order = order[np.argsort(start[order], kind="stable")]
    follow(order, np.ones(shop.operations, bool))
    return timed(shop, option[order])


@kernel
def _follow(floor: Floor, log: tuple[Ints, Bools, Bools], clocks: tuple[Ints, Ints], placed: tuple[Ints, Ints]) -> None:
    """Places the operations in the log's order. A log names no station, so each takes the one that can start first."""
    (order, logged, occupies), (free, ready), (option, start) = log, clocks, placed
    for index in order:
        operation, best = floor.operations[index], (NEVER, NEVER, 0, 0)
        for at in range(operation.first, operation.stop):
            if logged[at]:
                station, duration = floor.options[at].machine, floor.options[at].duration
                since = free[station] if occupies[index] else 0
                _, begins, ends = place(floor, station, since, ready[operation.job], 0, duration)
                if (begins, -since, ends, at) < best:
                    best = (begins, -since, ends, at)
        start[index], _, ready[operation.job], option[index] = best
        if occupies[index]:
            free[floor.options[option[index]].machine] = ready[operation.job]
