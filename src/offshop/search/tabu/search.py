"""One thread's tabu search, and its loop for the makespan."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import inlined, kernel, signed
from offshop.dispatch.random import Stream, below
from offshop.search.tabu.graph import Graph
from offshop.search.tabu.moves import pick_move
from offshop.search.tabu.network import Network
from offshop.search.tabu.paths import Paths, apply_move, load, new_paths
from offshop.search.tabu.tabu_list import Memory, clear, new_memory
from offshop.support.arrays import Ints
from offshop.support.pacer import Pacer


class Solution(NamedTuple):
    decisions: Ints
    start: Ints  # by operation


class Found(NamedTuple):
    best: Solution
    cost: float
    iterations: int


class Workspace:
    """One thread's own graph and memory, which it reuses from start to start."""

    def __init__(self, network: Network, graph: Graph, tenure: int) -> None:
        self.network, self.graph = network, deepcopy(graph)
        self.paths, self.memory = new_paths(network, graph), new_memory(network, tenure)
        self.pacer = Pacer(1 + 10**5 // len(network.options))

    def load(self, decisions: Ints, stream: Stream) -> None:
        clear(self.memory, stream)
        load(self.network, self.graph, self.paths, decisions)


class TabuSearch(Workspace):
    """Shortens the makespan."""

    def __init__(self, network: Network, graph: Graph, bound: int) -> None:
        super().__init__(network, graph, tenure=4 + min(len(network.finishes) // len(network.rings), 10) // 2)
        self._bound = bound

    def improve(self, start: Solution, iterations: int, stream: Stream, give_up: Callable[[], bool]) -> Found:
        self.load(start.decisions, stream)
        best = Solution(np.empty_like(start.decisions), np.empty_like(start.decisions))
        call = partial(_iterate, self.network, self.graph, self.paths, self.memory, best, self._bound)
        done = self.pacer.run(call, iterations, give_up)
        return Found(best, int(self.memory.status["best"][0]), done)


@kernel
def _iterate(
    network: Network, graph: Graph, paths: Paths, memory: Memory, best: Solution, bound: int, count: int
) -> int:
    """Returns the iterations taken, which are fewer than asked only at the bound."""
    status = memory.status[0]
    for taken in range(count + 1):
        makespan = 0
        for finish in network.finishes:
            makespan = max(makespan, graph.end[graph.job_before[finish]])
        if makespan < status.best:
            status.best = makespan
            keep(graph, paths, best)
        if taken == count or makespan <= bound:
            return taken
        if pick_move(network, graph, paths, memory, _any_last(network, graph, makespan, memory.stream)):
            apply_move(network, graph, paths, status.option, status.behind, signed(0))
    return count


@inlined
def _any_last(network: Network, graph: Graph, makespan: int, stream: Stream) -> int:
    """Picks the last node of one of the jobs that end at the makespan."""
    ties, picked = 0, np.uint32(0)
    for finish in network.finishes:
        if graph.end[graph.job_before[finish]] == makespan:
            ties += 1
            if ties == 1 or below(stream, ties) == 0:
                picked = graph.job_before[finish]
    return picked  # type: ignore[return-value]


@inlined
def keep(graph: Graph, paths: Paths, best: Solution) -> None:
    count = 0
    for node in paths.order:
        if node < len(graph.option):
            best.decisions[count], best.start[node] = graph.option[node], graph.end[node] - graph.duration[node]
            count += 1
