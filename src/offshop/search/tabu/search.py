"""Tabu search for the makespan of a shop without setups or calendars."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import inlined, kernel, signed
from offshop.dispatch.random import Stream
from offshop.dispatch.shop_arrays import Floor, floor_of
from offshop.search.graph import Graph, makespan, new_graph, wire
from offshop.search.tabu.moves import offer_block_moves, offer_machine_moves
from offshop.search.tabu.paths import Paths, apply_move, new_paths, propagate, trace_critical_path
from offshop.search.tabu.tabu_list import FORBIDDEN, Memory, forbid_undoing, new_memory
from offshop.shop import Shop
from offshop.support.arrays import Ints
from offshop.support.pacer import Pacer


class Solution(NamedTuple):
    decisions: Ints
    start: Ints  # by operation


class TabuSearch:
    """One thread's search. It reuses its memory from start to start."""

    def __init__(self, shop: Shop, bound: int) -> None:
        self._floor, self._graph, self._bound = floor_of(shop), new_graph(shop), bound
        self._paths, self._memory = new_paths(self._graph), new_memory(shop)
        self._pacer = Pacer(1 + 10**5 // shop.options)

    def improve(
        self, decisions: Ints, iterations: int, stream: Stream, give_up: Callable[[], bool]
    ) -> tuple[Solution, int, int]:
        """The best solution seen, its makespan, and the iterations taken."""
        memory, best = self._memory, Solution(decisions.copy(), np.empty_like(decisions))
        memory.arc_until[:], memory.option_until[:], memory.stream[:] = 0, 0, stream
        memory.status["iteration"] = 0
        call = partial(_iterate, self._floor, self._graph, self._paths, memory, best, self._bound)
        done = self._pacer.run(call, iterations, give_up)
        return best, int(memory.status["best"][0]), done


@kernel
def _iterate(floor: Floor, graph: Graph, paths: Paths, memory: Memory, best: Solution, bound: int, count: int) -> int:
    """Returns the iterations taken, which are fewer than asked only at the bound."""
    status = memory.status[0]
    if status.iteration == 0:
        wire(floor, graph, best.decisions)
        for index in range(len(best.decisions)):
            node = floor.options[best.decisions[index]].operation
            paths.order[index], paths.position[node] = node, index
        propagate(graph, paths, signed(0), len(paths.order) - 1)
        status.best = FORBIDDEN
    for taken in range(count + 1):
        span = makespan(floor, graph)
        if span < status.best:
            status.best = span
            _keep(graph, paths, best)
        if taken == count or span <= bound:
            return taken
        status.iteration += 1
        status.estimate, status.ties = FORBIDDEN, 0
        path = paths.critical[trace_critical_path(floor, graph, paths, span, memory.stream) :]
        offer_block_moves(graph, paths, memory, path)
        if len(floor.options) > len(floor.operations):
            offer_machine_moves(floor, graph, paths, memory, path)
        if status.ties:
            forbid_undoing(graph, memory, floor.options[status.option].operation, path)
            apply_move(floor, graph, paths, status.option, status.behind)
    return count


@inlined
def _keep(graph: Graph, paths: Paths, best: Solution) -> None:
    for index in range(len(paths.order)):
        best.decisions[index] = graph.option[paths.order[index]]
        best.start[index] = graph.end[index] - graph.duration[index]
