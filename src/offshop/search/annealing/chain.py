"""One thread's chain of simulated annealing."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, compiled, inlined, kernel, layout, records
from offshop.dispatch.random import Stream, uniform
from offshop.dispatch.shop_arrays import Floor, floor_of
from offshop.search.annealing.moves import propose
from offshop.search.annealing.retiming import Trial, evaluate, job_cost, new_trial, reprice, retime, settle
from offshop.search.graph import Graph, new_graph, wire
from offshop.shop import Shop
from offshop.support.arrays import Ints
from offshop.support.pacer import Pacer

REPRICE_AFTER = 3  # retimings per operation
FINISH = -1
COURSE = layout(temperature=float, cost=float, lowest=float, kept_at=int, priced_at=int, moves=int)


class Walk(NamedTuple):
    course: Records
    current: Ints  # decisions
    best: Ints
    waiting: np.ndarray  # scratch for listing decisions
    stream: Stream


class Chain:
    def __init__(self, shop: Shop) -> None:
        self._floor, self._graph = floor_of(shop), new_graph(shop)
        self._trial, self._pacer = new_trial(self._graph), Pacer(20)
        self.prices = self._trial.ledger[0]

    def walk(
        self, decisions: Ints, temperature: float, stream: Stream, moves: int, give_up: Callable[[], bool]
    ) -> Walk:
        course, scratch = records(COURSE, 1, temperature=temperature), np.empty(len(decisions), np.uint8)
        walk = Walk(course, decisions.copy(), decisions.copy(), scratch, stream)
        call = partial(_try_moves, self._floor, self._graph, self._trial, walk)
        self._pacer.run(call, moves, give_up)
        call(FINISH)
        return walk


@kernel
def _try_moves(floor: Floor, graph: Graph, trial: Trial, walk: Walk, count: int) -> int:
    course, ledger, operations = walk.course[0], trial.ledger[0], len(graph.option)
    if course.moves == 0:
        _load(floor, graph, trial, walk)
    for _ in range(count):
        if course.moves == 0 or ledger.work - course.priced_at > REPRICE_AFTER * operations:
            course.priced_at = ledger.work
            _list_decisions(graph, walk.waiting, walk.current)
            reprice(floor, graph, trial, walk.current)
        course.moves += 1
        limit = -course.temperature * math.log(uniform(walk.stream) + 1e-300)
        change = evaluate(floor, graph, trial, limit) if propose(floor, graph, trial, walk.stream) else np.inf
        settle(floor, graph, trial, change <= limit)
        if change <= limit:
            course.cost += change
            # Listing a schedule takes a pass over it, so a long descent is only kept now and then.
            if (
                course.cost < course.lowest
                and ledger.work - course.kept_at > operations * (operations > 200) * REPRICE_AFTER
            ):
                course.lowest, course.kept_at = course.cost, ledger.work
                _list_decisions(graph, walk.waiting, walk.best)
    if count == FINISH:
        if course.cost < course.lowest:
            _list_decisions(graph, walk.waiting, walk.best)
        _list_decisions(graph, walk.waiting, walk.current)
    return count


@inlined
def _load(floor: Floor, graph: Graph, trial: Trial, walk: Walk) -> None:
    course, ledger = walk.course[0], trial.ledger[0]
    wire(floor, graph, walk.current)
    for option in walk.current:
        retime(floor, graph, trial, floor.options[option].operation)
    course.cost, ledger.work = 0.0, 0
    for job in floor.jobs:
        course.cost += job_cost(job, ledger, graph.end[job.stop - 1])
    course.lowest = course.cost


@compiled
def _list_decisions(graph: Graph, waiting: np.ndarray, decisions: Ints) -> None:
    """In an order that respects every arc."""
    count, listed = len(decisions), 0
    for node in range(count):
        waiting[node] = (graph.job_before[node] < count) + (graph.before[node] < count)
        if waiting[node] == 0:
            decisions[listed] = node
            listed += 1
    for index in range(count):
        node = decisions[index]
        decisions[index] = graph.option[node]
        for following in (graph.job_after[node], graph.after[node]):
            if following < count:
                waiting[following] -= 1
                if waiting[following] == 0:
                    decisions[listed] = following
                    listed += 1
