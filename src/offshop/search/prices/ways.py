"""The cheapest way for one order, or one tree of orders, through its steps and machines at given prices."""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Record, Records, compiled, inlined, layout, records, unsigned
from offshop.dispatch.costs import job_cost
from offshop.search.prices.relaxation import NONE, Relaxation
from offshop.support.arrays import Floats, Ints

DEAR = 1e30
HURRY = 0.002  # what a tick costs before a tree ends, so that the earlier of two equally cheap ways wins
WAY = layout(
    option=int,
    start=float,  # positions, like the next five
    end=float,
    soonest_start=float,
    soonest_end=float,
    release=float,
    due=float,
    last_edge=int,  # the latest end that was tried
)


class Ways(NamedTuple):
    """Where each step now runs, what machine time costs, and scratch tables with a row for each step of a tree."""

    steps: Records
    paid: Floats  # (machines, buckets + 1): the price of all working time up to each edge
    ready: Floats  # the least cost of having all earlier steps done by each edge
    done: Floats  # the same, with this step too
    best_edge: Ints  # the edge at which it then ends


def position_of(shop: Relaxation, ticks: Ints | Floats) -> Floats:
    return np.interp(ticks, shop.edges, np.arange(len(shop.edges)))


def new_ways(shop: Relaxation) -> Ways:
    shape = int(np.diff(shop.first_step).max()), len(shop.edges) + 1
    release, due = (position_of(shop, ticks) for ticks in (shop.steps["earliest"], shop.steps["order"]["due"]))
    steps = records(WAY, len(shop.steps), option=NONE, release=release, due=due)
    return Ways(steps, np.zeros_like(shop.worked), np.zeros(shape), np.zeros(shape), np.zeros(shape, np.int64))


@compiled
def find_way(shop: Relaxation, ways: Ways, first: int, stop: int, reach: int) -> None:
    """Moves the steps of one tree to their cheapest places within `reach` buckets of their present ones."""
    for step in range(first, stop):
        if not shop.steps[step].is_placed:
            _bound_step(shop, ways, step, reach)
            _cost_step(shop, ways, step, first)
    for step in range(stop - 1, first - 1, -1):
        if not shop.steps[step].is_placed:
            _place_step(shop, ways, step, step - first)


@inlined
def at(table: Floats, row: int, position: float) -> float:
    """Reads a table between its edges."""
    edge = min(int(position), table.shape[1] - 2)
    return table[row, edge] + (position - edge) * (table[row, edge + 1] - table[row, edge])


@inlined
def _position(shop: Relaxation, machine: int, work: float, near: float) -> float:
    """Finds where a machine has done so much work, by walking from a position nearby."""
    edge, last = int(near), len(shop.edges) - 1
    while edge > 0 and shop.worked[machine, edge] > work:
        edge -= 1
    while edge < last and shop.worked[machine, edge + 1] <= work:
        edge += 1
    return edge + max(work - shop.worked[machine, edge], 0.0) * shop.density[machine, edge]


@inlined
def _end_after(shop: Relaxation, option: Record, start: float) -> float:
    start = max(start, shop.free[option.machine])
    return _position(shop, option.machine, at(shop.worked, option.machine, start) + option.duration, start)


@inlined
def cost_of_ending(shop: Relaxation, step: Record, time: float) -> float:
    return job_cost(shop.costs[0], step.order, time) + HURRY * time * (step.parent == NONE)  # type: ignore[arg-type]


@inlined
def _date_cost(shop: Relaxation, step: Record, position: float) -> float:
    edge = min(int(position), len(shop.edges) - 2)
    time = shop.edges[edge] + (position - edge) * (shop.edges[edge + 1] - shop.edges[edge])
    return cost_of_ending(shop, step, time)


@inlined
def _cost(shop: Relaxation, ways: Ways, step: Record, row: int, machine: int, span: tuple[float, float]) -> float:
    start, end = span
    rent = at(ways.paid, machine, end) - at(ways.paid, machine, start)
    return at(ways.ready, row, start) + rent + _date_cost(shop, step, end)


@inlined
def _bound_step(shop: Relaxation, ways: Ways, number: int, reach: int) -> None:
    step, way = shop.steps[number], ways.steps[number]
    way.soonest_start, way.soonest_end, child = max(way.release, way.start - reach), DEAR, step.child
    while child != NONE:
        if not shop.steps[child].is_placed:
            way.soonest_start = max(way.soonest_start, ways.steps[child].soonest_end)
        child = shop.steps[child].sibling
    for option in range(step.first, step.stop):
        way.soonest_end = min(way.soonest_end, _end_after(shop, shop.options[option], way.soonest_start))
    way.last_edge = min(int(max(way.end + reach, way.soonest_end + 1)), len(shop.edges) - 1)


@inlined
def _cost_step(shop: Relaxation, ways: Ways, number: int, first: int) -> None:
    """Fills a step's rows of the scratch tables. The edge before its soonest end stands for that end."""
    step, way, row = shop.steps[number], ways.steps[number], number - first
    ready, done, best_edge = ways.ready[row], ways.done[row], ways.best_edge[row]
    low, high, child = unsigned(way.soonest_start), unsigned(way.last_edge + 1), step.child
    for edge in range(low, high):
        ready[edge], done[edge] = 0.0, DEAR
    while child != NONE:
        earlier, last = ways.done[child - first], unsigned(ways.steps[child].last_edge)
        if not shop.steps[child].is_placed:
            for edge in range(low, high):
                ready[edge] += earlier[min(edge, last)]
        child = shop.steps[child].sibling

    for option in shop.options[step.first : step.stop]:
        soonest, machine = _end_after(shop, option, way.soonest_start), option.machine
        if soonest <= way.last_edge:
            cost = _cost(shop, ways, step, row, machine, (max(way.soonest_start, shop.free[machine]), soonest))
            done[int(soonest)] = min(done[int(soonest)], cost - _date_cost(shop, step, float(int(soonest))))
        worked, density, paid, bucket = shop.worked[machine], shop.density[machine], ways.paid[machine], low
        for edge in range(unsigned(soonest + 1), high):
            work = worked[edge] - option.duration
            while worked[bucket + unsigned(1)] < work:
                bucket += unsigned(1)
            share, following = (work - worked[bucket]) * density[bucket], bucket + unsigned(1)
            before = (1 - share) * (ready[bucket] - paid[bucket]) + share * (ready[following] - paid[following])
            done[edge] = min(done[edge], before + paid[edge])

    if step.order.weight or step.parent == NONE:
        for edge in range(low, high):
            done[edge] += cost_of_ending(shop, step, shop.edges[edge])
    least, where = DEAR, unsigned(0)
    for edge in range(unsigned(way.soonest_end), high):
        cost = done[edge]
        where = edge if cost < least else where
        least = min(least, cost)
        done[edge], best_edge[edge] = least, where


@inlined
def _place_step(shop: Relaxation, ways: Ways, number: int, row: int) -> None:
    """Ends a step at its best edge, just in time for its parent, or at its due date: whichever costs least."""
    step, way, least = shop.steps[number], ways.steps[number], np.inf
    latest = float(way.last_edge)
    if step.parent != NONE:
        latest = max(min(latest, ways.steps[step.parent].start), way.soonest_end)
    best_edge = float(ways.best_edge[row, int(latest)])
    for candidate in range(2 + (step.order.weight > 0 and abs(way.due - best_edge) < 1)):
        aim = best_edge if candidate == 0 else latest if candidate == 1 else min(way.due, latest)
        for index in range(step.first, step.stop):
            option = shop.options[index]
            start = _position(shop, option.machine, at(shop.worked, option.machine, aim) - option.duration, aim)
            end, soonest = aim, max(way.soonest_start, shop.free[option.machine])
            if start < soonest:
                start, end = soonest, _end_after(shop, option, soonest)
            cost = _cost(shop, ways, step, row, option.machine, (start, end)) if end < latest + 1e-6 else DEAR
            if cost < least:
                least, way.option, way.start, way.end = cost, index, start, end
