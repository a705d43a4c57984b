"""What the rest of an order will cost at given prices, by the time at which it can go on."""

from offshop.dispatch.compiling import Record, inlined, kernel, unsigned
from offshop.search.prices.relaxation import NONE, Relaxation
from offshop.search.prices.ways import DEAR, at, cost_of_ending
from offshop.support.arrays import Floats, Ints


@kernel
def fill_outlooks(
    shop: Relaxation, paid: Floats, steps: Ints, positions: Floats, outlooks: Floats, scratch: tuple[Floats, Ints]
) -> None:
    """Fills a row for each step: the least cost of all that follows it in its tree, if it ends at each position.

    The scratch space is two rows with an entry for each edge, and an entry for each step of a tree.
    """
    (rows, path), low = scratch, min(int(positions[0]), len(shop.edges) - 2)
    for row in range(len(steps)):
        length, number = 0, shop.steps[steps[row]].parent
        while number != NONE:
            path[length], number = number, shop.steps[number].parent
            length += 1
        for edge in range(low, len(shop.edges)):
            rows[0, edge] = 0.0
        for index in range(length - 1, -1, -1):
            _go_back(shop, paid, shop.steps[path[index]], low, rows[0], rows[1])
        for point in range(len(positions)):
            outlooks[row, point] = at(rows, 0, positions[point]) - rows[0, low]


@inlined
def _go_back(shop: Relaxation, paid: Floats, step: Record, low: int, rest: Floats, starting: Floats) -> None:
    """Turns `rest` from the cost of what follows a step, by its end, into that with the step, by when it may start."""
    stop = len(shop.edges)
    for edge in range(low, stop):
        rest[edge], starting[edge] = rest[edge] + cost_of_ending(shop, step, shop.edges[edge]), DEAR
    for option in shop.options[step.first : step.stop]:
        worked, density, rent = shop.worked[option.machine], shop.density[option.machine], paid[option.machine]
        bucket = unsigned(low)
        for edge in range(unsigned(low), unsigned(stop)):
            work = worked[edge] + option.duration
            while bucket < stop - 2 and worked[bucket + unsigned(1)] < work:
                bucket += unsigned(1)
            share, following = min((work - worked[bucket]) * density[bucket], 1.0), bucket + unsigned(1)
            after = (1 - share) * (rest[bucket] + rent[bucket]) + share * (rest[following] + rent[following])
            starting[edge] = min(starting[edge], after - rent[edge])
    least = DEAR
    for edge in range(stop - 1, low - 1, -1):
        rest[edge] = least = min(least, starting[edge])
