"""A lower bound from prices.

No plan uses more of a machine than it has. So at any prices, a plan costs at least what each tree pays on its cheapest
way, less the price of all capacity. Here every rounding is downward, which the search for prices need not care about.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Record, Records, compiled, inlined, kernel, layout, records, signed, unsigned
from offshop.dispatch.costs import costs_of, job_cost
from offshop.dispatch.hours import ALWAYS_OPEN, Hours, moment, worked
from offshop.dispatch.shop_arrays import capacity_of, floor_of
from offshop.search.prices.market import GENTLE
from offshop.search.prices.pricing import STEPS_PER_SECOND, Assumptions, Pricer, sweep_size
from offshop.search.prices.relaxation import MOST_CELLS, NONE, forest_of
from offshop.search.prices.ways import DEAR
from offshop.shop import Objective, Schedule, lower_bound
from offshop.shop.earliest import pool_available
from offshop.support.arrays import Floats, Ints
from offshop.support.pacer import Pacer

NO_QUEUES = Assumptions(1.0, changeovers=0.0, oven_fill=1.0, with_operators=False, response=GENTLE)
CELLS_PER_SECOND = 60_000_000  # nominal: options times cells
PRICING_SHARE = 0.6  # of the time
MOST_SWEEPS, FINEST = 400, 4096  # and cells for one tree
FEWEST_SWEEPS = 20  # that give a bound worth the time
OPTION = layout(machine=int, calendar=int, run=int, setup=int, first_work=int)  # the last: before it, none is free


class Tariff(NamedTuple):
    """The tables have a row for each machine and a column for each edge, and are exact. Prices end with a 0."""

    options: Records
    hours: Hours
    costs: Records
    worked: Ints
    price: Floats
    paid: Floats


def price_bound(plan: Schedule, objective: Objective, seconds: float, give_up: Callable[[], bool]) -> float:
    """Bounds an objective in about so many nominal seconds. Any plan will do: it shows how long the horizon is."""
    shop = plan.shop
    sweeps = min(int(PRICING_SHARE * seconds * STEPS_PER_SECOND / sweep_size(shop)), MOST_SWEEPS)
    if sweeps < FEWEST_SWEEPS or not (objective.tardiness or objective.late_orders or objective.flow_time):
        return 0.0
    costs, forest = costs_of(objective, shop, tie_weight=0), forest_of(shop, with_transfers=False)
    pricer = Pricer(plan, costs, NO_QUEUES, 0, forest)
    pricer.settle(sweeps, give_up)
    tariff, worth_of_capacity = _tariff(pricer, costs)

    cells = min((1 - PRICING_SHARE) * seconds * CELLS_PER_SECOND / len(tariff.options), FINEST)
    rows = np.empty((len(pricer.ways.ready), max(min(int(cells), MOST_CELLS // len(pricer.ways.ready)), 2)))
    latest, least, taken = _latest_ends(pricer), np.zeros(len(forest.first_step) - 1), 0

    def take(trees: int) -> int:
        nonlocal taken
        _bound_trees(forest.steps, forest.first_step[taken:], tariff, latest[taken:], rows, least[taken:][:trees])
        taken += trees
        return trees

    Pacer(1).run(take, len(least), give_up)
    bound = max((1 - 1e-9) * float(least.sum()) - (1 + 1e-9) * worth_of_capacity, 0.0)
    if all(np.array_equal(weights, np.round(weights)) for weights in (shop.weight, [*objective.terms.values()])):
        bound = math.ceil(bound)
    return bound + (objective.makespan and objective.makespan * lower_bound(shop))


def _tariff(pricer: Pricer, costs: Records) -> tuple[Tariff, float]:
    """Lays out the prices, and adds up what all capacity is worth at them."""
    shop, edges, waits = pricer.shop, pricer.edges, pricer.forest.waits
    hours = [shop.machine_time(machine) for machine in range(shop.machines)]
    work = np.array([*(time.worked(edges) for time in hours), edges])
    price = np.zeros(work.shape)
    price[:-1, :-1] = pricer.scale * pricer.price / capacity_of(shop)[:, None]
    paid = np.cumsum(np.roll(price, 1, axis=1) * np.diff(work, prepend=0), axis=1)
    free = np.column_stack((shop.available, pool_available(shop)))
    own, pool = np.array([time.worked(ticks) for time, ticks in zip(hours, free, strict=True)]).T
    offered = np.diff(np.maximum(work[:-1], own[:, None])) * np.maximum(shop.batch_size, 1)[:, None]
    machine = pricer.relaxation.options["machine"]
    options = records(
        OPTION,
        len(machine),
        machine=machine,
        calendar=np.append(floor_of(shop).machines["calendar"], ALWAYS_OPEN)[machine],
        run=np.append(shop.option_duration, waits),
        setup=np.append(shop.option_setup, 0 * waits),
        first_work=np.append(pool, 0)[machine],
    )
    return Tariff(options, floor_of(shop).hours, costs, work, price, paid), float(
        (price[shop.pool, :-1] * offered).sum()
    )


def _latest_ends(pricer: Pricer) -> Ints:
    """Finds, for each tree, the end after which lateness alone would cost more than its present way."""
    relaxation, ways, terms = pricer.relaxation, pricer.ways.steps, pricer.relaxation.costs[0]
    paid, roots = pricer.paid(), relaxation.first_step[1:] - 1
    row = relaxation.options["machine"][ways["option"]] * paid.shape[1]
    start, end = (np.interp(row + ways[name], np.arange(paid.size), paid.ravel()) for name in ("start", "end"))
    rent, order = np.add.reduceat(end - start, relaxation.first_step[:-1]), relaxation.steps["order"][roots]
    ends = np.interp(ways["end"][roots], np.arange(len(pricer.edges)), pricer.edges)
    slope = order["weight"] * (terms["tardiness"] + terms["flow"])
    latest = np.maximum(ends, order["due"] * (terms["flow"] == 0)) + 1.1 * rent / (slope + 1e-12) + relaxation.unit
    return np.minimum(latest, pricer.edges[-1]).astype(np.int64)


@kernel
def _bound_trees(steps: Records, first_step: Ints, tariff: Tariff, latest: Ints, rows: Floats, least: Floats) -> None:
    """Bounds the cheapest way of each tree, with its time cut into cells.

    A step's row bounds what it costs, with all before it, if it ends by the last tick of each cell.
    """
    for tree in range(len(least)):
        first, stop = first_step[tree], first_step[tree + 1]
        origin = latest[tree]
        for step in steps[first:stop]:
            origin = min(origin, step.earliest)
        width = (latest[tree] - origin) // rows.shape[1] + 1
        cells = (latest[tree] - origin) // width + 1
        for number in range(first, stop):
            step, row = steps[number], rows[number - first, :cells]
            ready = rows[step.child - first, :cells] if step.child != NONE else row[:0]
            sibling = steps[step.child].sibling if step.child != NONE else NONE
            while sibling != NONE:
                for cell in range(cells):
                    ready[cell] += rows[sibling - first, cell]
                sibling = steps[sibling].sibling
            for cell in range(cells):
                row[cell] = DEAR
            for option in tariff.options[step.first : step.stop]:
                _bound_option(tariff, option, (origin, width, step.earliest), ready, row)
            lowest = DEAR
            for cell in range(cells):
                lowest = min(lowest, row[cell] + job_cost(tariff.costs[0], step.order, origin + cell * width))
                row[cell] = lowest
        beyond = job_cost(tariff.costs[0], steps[stop - 1].order, origin + cells * width)
        least[tree] = min(rows[stop - 1 - first, cells - 1], beyond)


@compiled
def _bound_option(tariff: Tariff, option: Record, grid: tuple[int, int, int], ready: Floats, row: Floats) -> None:
    """Lowers a step's row to what it can cost on one machine."""
    origin, width, earliest = grid
    edges, price, paid = tariff.worked[option.machine], tariff.price[option.machine], tariff.paid[option.machine]
    length = option.setup + option.run
    soonest = max(_worked(tariff, option, earliest) + option.run, option.first_work + length)
    # The buckets in which it takes the machine and leaves it, and the cell in which its run starts.
    opening = closing = arrival = unsigned(0)
    last, one = unsigned(len(edges) - 1), unsigned(1)
    while closing < last and edges[closing + one] <= soonest:
        closing += one
        opening += unsigned(edges[closing] <= soonest - length)
    for cell in range((earliest - origin) // width, len(row)):
        tick = origin + (cell + 1) * width - 1
        work = _worked(tariff, option, tick)
        if work < soonest:
            continue
        # An earlier end in this cell saves at most the dearest price at the end less the cheapest at the beginning.
        dearest, cheapest = price[closing], price[opening]
        while closing < last and edges[closing + one] <= work:
            closing += one
            dearest = max(dearest, price[closing])
        while opening < last and edges[opening + one] <= work - length:
            opening += one
            cheapest = min(cheapest, price[opening])
        cost = paid[closing] + price[closing] * (work - edges[closing])
        cost -= paid[opening] + price[opening] * (work - length - edges[opening])
        cost -= min(work - soonest, width - 1) * max(dearest - cheapest, 0.0)
        if len(ready):
            start = tick - option.run
            if option.calendar != ALWAYS_OPEN and option.run:
                start = moment(tariff.hours, option.calendar, work - option.run)
            while origin + signed(arrival + one) * width <= start:
                arrival += one
            cost += ready[arrival]
        row[cell] = min(row[cell], cost)


@inlined
def _worked(tariff: Tariff, option: Record, time: int) -> int:
    return time if option.calendar == ALWAYS_OPEN else worked(tariff.hours, option.calendar, time)
