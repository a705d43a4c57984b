"""A genetic algorithm on lists of decisions: the paper's source of good schedules with little variety."""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, compiled, inlined, kernel
from offshop.dispatch.episodes import GiveUp
from offshop.dispatch.random import Stream, below, uniform
from offshop.dispatch.shop_arrays import Floor, floor_of
from offshop.dispatch.state import PLACED
from offshop.dispatch.timing import time_decisions
from offshop.shop import Objective, Shop
from offshop.support.arrays import Bools, Floats, Ints

MEMBERS, GENERATIONS, CROSSOVER, MUTATION = 200, 100, 0.7, 0.2
MOST_GENES = 20_000_000  # large shops get fewer members


class Nursery(NamedTuple):
    genes: Ints  # (2, members, operations) this generation and the next, by turns
    costs: Floats  # (2, members)
    kept: Bools  # (jobs,)
    option: Ints  # (operations,)
    placed: Records
    last: Ints
    by_tardiness: bool


def evolve(
    shop: Shop,
    objective: Objective,
    stream: Stream,
    members: int = MEMBERS,
    generations: int = GENERATIONS,
    give_up: GiveUp = lambda: False,
) -> tuple[Ints, int]:
    """The decisions of the last population, best first, and the generations bred."""
    floor, count = floor_of(shop), shop.operations
    members = max(min(members, MOST_GENES // 2 // count), 2)
    scratch = (
        np.empty(shop.jobs, bool),
        np.empty(count, np.int64),
        np.empty(count, PLACED),
        np.empty(shop.machines, np.int64),
    )
    nursery = Nursery(
        np.empty((2, members, count), np.int64),
        np.full((2, members), np.inf),
        *scratch,
        objective == "tardiness",
    )
    per_call = max(200_000 // count, 1)
    for generation in range(generations + 1):
        for first in range(0, members, per_call):
            _breed(floor, nursery, stream, generation, first, min(first + per_call, members))
            if stopped := give_up():
                break
        if stopped:
            break
    costs = nursery.costs[generation & 1, : first + per_call]
    return nursery.genes[generation & 1, np.argsort(costs, kind="stable")], generation


@kernel
def _breed(floor: Floor, nursery: Nursery, stream: Stream, generation: int, first: int, stop: int) -> None:
    parents, parent_costs = nursery.genes[~generation & 1], nursery.costs[~generation & 1]
    for member in range(first, stop):
        child = nursery.genes[generation & 1, member]
        if generation == 0:
            _shuffle(floor, nursery, stream, child)
        else:
            # The first child is the best parent, unchanged.
            mother = _fittest(parent_costs) if member == 0 else _tournament(parent_costs, stream)
            crossed = member > 0 and uniform(stream) < CROSSOVER
            _cross(
                floor,
                nursery,
                stream,
                parents[mother],
                parents[_tournament(parent_costs, stream) if crossed else mother],
                child,
            )
            if member > 0 and uniform(stream) < MUTATION:
                _mutate(floor, stream, child)
        nursery.costs[generation & 1, member] = _cost(floor, nursery, child)


@inlined
def _fittest(costs: Floats) -> int:
    best = 0
    for member in range(len(costs)):
        if costs[member] < costs[best]:
            best = member
    return best


@inlined
def _tournament(costs: Floats, stream: Stream) -> int:
    first, second = below(stream, len(costs)), below(stream, len(costs))
    return first if costs[first] <= costs[second] else second


@inlined
def _any_option(floor: Floor, stream: Stream, operation: int) -> int:
    return floor.operations[operation].first + below(
        stream, floor.operations[operation].stop - floor.operations[operation].first
    )


@inlined
def _shuffle(floor: Floor, nursery: Nursery, stream: Stream, child: Ints) -> None:
    for index in range(len(child)):
        other = below(stream, index + 1)
        child[index] = child[other]
        child[other] = floor.operations[index].job
    upcoming = nursery.option
    for job in range(len(floor.jobs)):
        upcoming[job] = floor.jobs[job].first
    for index in range(len(child)):
        job = child[index]
        child[index] = _any_option(floor, stream, upcoming[job])
        upcoming[job] += 1


@compiled
def _cross(floor: Floor, nursery: Nursery, stream: Stream, mother: Ints, father: Ints, child: Ints) -> None:
    """Some jobs keep the mother's places, and the others fill the rest in the father's order. Machines mix evenly."""
    for job in range(len(nursery.kept)):
        nursery.kept[job] = uniform(stream) < 0.5
    for option in mother:
        nursery.option[floor.options[option].operation] = option
    for option in father:
        if nursery.option[floor.options[option].operation] != option and uniform(stream) < 0.5:
            nursery.option[floor.options[option].operation] = option
    cursor = 0
    for index in range(len(child)):
        operation = floor.options[mother[index]].operation
        if not nursery.kept[floor.operations[operation].job]:
            while nursery.kept[floor.operations[floor.options[father[cursor]].operation].job]:
                cursor += 1
            operation = floor.options[father[cursor]].operation
            cursor += 1
        child[index] = nursery.option[operation]


@inlined
def _mutate(floor: Floor, stream: Stream, child: Ints) -> None:
    """Gives one operation a random machine, and slides it some way without passing its job's other steps."""
    index, target = below(stream, len(child)), below(stream, len(child))
    operation, direction = floor.options[child[index]].operation, 1 if target > index else -1
    job = floor.operations[operation].job
    while index != target and floor.operations[floor.options[child[index + direction]].operation].job != job:
        child[index] = child[index + direction]
        index += direction
    child[index] = _any_option(floor, stream, operation)


@inlined
def _cost(floor: Floor, nursery: Nursery, child: Ints) -> float:
    time_decisions(floor, child, nursery.placed, nursery.last)
    tardiness, makespan = 0.0, 0
    for job in floor.jobs:
        end = nursery.placed[job.stop - 1].end
        tardiness, makespan = tardiness + job.weight * max(end - job.due, 0), max(makespan, end)
    return tardiness + 1e-9 * makespan if nursery.by_tardiness else float(makespan)
