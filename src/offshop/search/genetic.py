"""A genetic algorithm on lists of decisions: the paper's source of good schedules with little variety."""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, compiled, inlined, kernel
from offshop.dispatch.costs import costs_of, job_cost
from offshop.dispatch.episodes import GiveUp
from offshop.dispatch.random import Stream, below, uniform
from offshop.dispatch.shop_arrays import Floor, floor_of
from offshop.dispatch.timeline import Timeline, new_timeline
from offshop.dispatch.timing import place_all
from offshop.shop import InputError, Objective, Shop, Trait, require_support
from offshop.support.arrays import Bools, Floats, Ints

MEMBERS, GENERATIONS, CROSSOVER, MUTATION = 200, 100, 0.7, 0.2
# Its children keep only each job's own order of steps, and nothing steers them towards a pin.
SUPPORTED = frozenset(Trait) - {Trait.BRANCHES, Trait.PINS}
MOST_GENES = 20_000_000  # large shops get fewer members


class Breeding(NamedTuple):
    genes: Ints  # (2, members, operations) this generation and the next, by turns
    costs: Floats  # (2, members)
    kept: Bools  # (jobs,)
    option: Ints  # (operations,)
    timeline: Timeline
    prices: Records  # of the objective


def evolve(
    shop: Shop,
    objective: Objective,
    stream: Stream,
    members: int = MEMBERS,
    generations: int = GENERATIONS,
    give_up: GiveUp = lambda: False,
) -> tuple[Ints, int]:
    """Breeds a population, and returns its last members' decisions, best first, and the generations bred."""
    require_support(shop.traits, SUPPORTED, "the genetic algorithm")
    if objective.setups:
        raise InputError("the genetic algorithm does not handle the objective setups; the method auto does")
    floor, count = floor_of(shop), shop.operations
    members = max(min(members, MOST_GENES // 2 // count), 2)
    scratch = (
        np.empty(shop.jobs, bool),
        np.empty(count, np.int64),
        new_timeline(floor),
    )
    breeding = Breeding(
        np.empty((2, members, count), np.int64),
        np.full((2, members), np.inf),
        *scratch,
        costs_of(objective, shop, tie_weight=1e-9),
    )
    per_call = max(200_000 // count, 1)
    for generation in range(generations + 1):
        for first in range(0, members, per_call):
            _breed(floor, breeding, stream, generation, first, min(first + per_call, members))
            if stopped := give_up():
                break
        if stopped:
            break
    costs = breeding.costs[generation & 1, : first + per_call]
    return breeding.genes[generation & 1, np.argsort(costs, kind="stable")], generation


@kernel
def _breed(floor: Floor, breeding: Breeding, stream: Stream, generation: int, first: int, stop: int) -> None:
    parents, parent_costs = breeding.genes[~generation & 1], breeding.costs[~generation & 1]
    for member in range(first, stop):
        child = breeding.genes[generation & 1, member]
        if generation == 0:
            _shuffle(floor, breeding, stream, child)
        else:
            # The first child is the best parent, unchanged.
            mother = _fittest(parent_costs) if member == 0 else _tournament(parent_costs, stream)
            crossed = member > 0 and uniform(stream) < CROSSOVER
            _cross(
                floor,
                breeding,
                stream,
                parents[mother],
                parents[_tournament(parent_costs, stream) if crossed else mother],
                child,
            )
            if member > 0 and uniform(stream) < MUTATION:
                _mutate(floor, stream, child)
        breeding.costs[generation & 1, member] = _cost(floor, breeding, child)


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
def _shuffle(floor: Floor, breeding: Breeding, stream: Stream, child: Ints) -> None:
    for index in range(len(child)):
        other = below(stream, index + 1)
        child[index] = child[other]
        child[other] = floor.operations[index].job
    upcoming = breeding.option
    for job in range(len(floor.jobs)):
        upcoming[job] = floor.jobs[job].first
    for index in range(len(child)):
        job = child[index]
        child[index] = _any_option(floor, stream, upcoming[job])
        upcoming[job] += 1


@compiled
def _cross(floor: Floor, breeding: Breeding, stream: Stream, mother: Ints, father: Ints, child: Ints) -> None:
    """Some jobs keep the mother's places, and the others fill the rest in the father's order. Machines mix evenly."""
    for job in range(len(breeding.kept)):
        breeding.kept[job] = uniform(stream) < 0.5
    for option in mother:
        breeding.option[floor.options[option].operation] = option
    for option in father:
        if breeding.option[floor.options[option].operation] != option and uniform(stream) < 0.5:
            breeding.option[floor.options[option].operation] = option
    cursor = 0
    for index in range(len(child)):
        operation = floor.options[mother[index]].operation
        if not breeding.kept[floor.operations[operation].job]:
            while breeding.kept[floor.operations[floor.options[father[cursor]].operation].job]:
                cursor += 1
            operation = floor.options[father[cursor]].operation
            cursor += 1
        child[index] = breeding.option[operation]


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
def _cost(floor: Floor, breeding: Breeding, child: Ints) -> float:
    place_all(floor, child, breeding.timeline)
    cost, makespan = 0.0, 0
    for order in floor.orders:
        end = breeding.timeline.placed[floor.jobs[order.first_job].stop - 1].end
        cost, makespan = cost + job_cost(breeding.prices[0], order, end), max(makespan, end)
    return cost + breeding.prices[0].makespan * makespan
