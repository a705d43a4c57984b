"""Simulated annealing on the list of decisions itself. It can reach every schedule that the simulator can make."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, inlined, kernel, layout, records
from offshop.dispatch.random import Stream, below, uniform
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.timeline import Timeline, new_timeline
from offshop.dispatch.timing import place_all
from offshop.search.priorities.evaluation import total_cost
from offshop.support.arrays import Bools, Ints
from offshop.support.pacer import Pacer

REASSIGNING = 0.25  # the share of moves that change the machine, where there is a choice
FARTHEST = 8  # turns on its machine that a step passes

WALK = layout(temperature=float, cost=float, lowest=float, moves=int)


class Lists(NamedTuple):
    current: Ints
    best: Ints
    trial: Ints
    dragged: Bools  # by operation
    walk: Records
    costs: Records
    stream: Stream


class Shifter:
    """One thread's annealing chain."""

    def __init__(self, floor: Floor) -> None:
        self._floor, self._timeline, self._pacer = floor, new_timeline(floor), Pacer(1)

    def walk(
        self, start: Ints, costs: Records, temperature: float, stream: Stream, moves: int, give_up: Callable[[], bool]
    ) -> Lists:
        walk = records(WALK, 1, temperature=temperature, cost=np.inf, lowest=np.inf)
        lists = Lists(start.copy(), start.copy(), start.copy(), np.zeros(len(start), bool), walk, costs, stream)
        self._pacer.run(lambda count: _try_moves(self._floor, self._timeline, lists, count), moves, give_up)
        return lists


@kernel
def _try_moves(floor: Floor, timeline: Timeline, lists: Lists, count: int) -> int:
    walk = lists.walk[0]
    for _ in range(count):
        if walk.moves:  # the first one only prices the start
            _propose(floor, lists)
        walk.moves += 1
        place_all(floor, lists.trial, timeline)
        true_cost, cost = total_cost(floor, timeline, lists.costs[0])
        if true_cost < walk.lowest:
            walk.lowest = true_cost
            _copy(lists.trial, lists.best)
        if cost <= walk.cost - walk.temperature * math.log(uniform(lists.stream) + 1e-300):
            walk.cost = cost
            _copy(lists.trial, lists.current)
        else:
            _copy(lists.current, lists.trial)
    return count


@inlined
def _copy(source: Ints, target: Ints) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@inlined
def _propose(floor: Floor, lists: Lists) -> None:
    """Gives a step another machine, or moves it past some others of its machine or a random stretch of the list."""
    trial, stream = lists.trial, lists.stream
    place, direction = below(stream, len(trial)), 1 if uniform(stream) < 0.5 else -1
    operation = floor.operations[floor.options[trial[place]].operation]
    if operation.stop - operation.first > 1 and uniform(stream) < REASSIGNING:
        other = operation.first + below(stream, operation.stop - operation.first - 1)
        trial[place] = other + (other >= trial[place])
        if uniform(stream) < 0.5:
            return
    machine, by_machine = floor.options[trial[place]].machine, uniform(stream) < 0.6
    left = int((FARTHEST if by_machine else FARTHEST * len(floor.machines)) ** (uniform(stream) ** 2))
    target = place
    while left and 0 <= target + direction < len(trial):
        target += direction
        left -= not by_machine or floor.options[trial[target]].machine == machine
    _shift(floor, lists, place, target, direction)


@inlined
def _shift(floor: Floor, lists: Lists, place: int, target: int, direction: int) -> None:
    """Moves a decision to another place, with the steps between that must stay on that side of it."""
    trial, dragged, free = lists.trial, lists.dragged, place
    moved = trial[place]
    for index in range(place, target + direction, direction):
        operation = floor.options[trial[index]].operation
        step = floor.extras.steps[operation]
        tied = step.before if direction > 0 else step.after
        dragged[operation] = index == place
        for link in range(tied.first, tied.stop):
            dragged[operation] |= dragged[floor.extras.lists[link]]
        if not dragged[operation]:
            trial[free] = trial[index]
            free += direction
    for index in range(place, target + direction, direction):
        operation = floor.options[lists.current[index]].operation
        if dragged[operation]:
            trial[free], dragged[operation] = moved if index == place else lists.current[index], False
            free += direction
