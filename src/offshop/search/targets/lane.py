"""One thread's share of the search over target dates."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from offshop.dispatch.compiling import Records, records
from offshop.dispatch.random import Stream
from offshop.search.tabu.graph import Graph
from offshop.search.tabu.network import Network
from offshop.search.tabu.search import Found, Solution, Workspace
from offshop.search.targets.rounds import COURSE, Snapshot, Walk, take_rounds
from offshop.search.targets.smoothing import Heat, Smoothed, sweep
from offshop.support.arrays import Ints

Span = tuple[int, int]  # the first position in the order, and the one after the last

TENURE = 2  # shorter than for the makespan, since rounds are short
# In mean durations: a founder of the population cools from hot, and a child from warm.
HOT, WARM, COLD = 3.5, 3.0, 1.0
AMPLE = 80  # iterations for each operation. A shorter search stays cooler, since it could not repair as much


class Lane(Workspace):
    """Improves a plan by rounds or by sweeps. It stops once the cost of its `jobs` is down to `bound`."""

    def __init__(self, network: Network, graph: Graph, jobs: Records, unit: float, bound: float) -> None:
        super().__init__(network, graph, TENURE)
        self.jobs, self._unit, self.bound = jobs.copy(), unit, bound
        length = len(self.paths.order)
        nodes, options = np.zeros((2, length), np.uint32), np.zeros((2, length), np.int64)
        self._snapshots = Snapshot(nodes[0], options[0]), Snapshot(nodes[1], options[1])
        self._scratch = np.zeros(len(jobs), np.int64), np.zeros(length, np.uint32)
        self._smoothed = Smoothed(*np.zeros((3, len(graph.end)), np.int64))

    def improve(self, start: Solution, iterations: int, stream: Stream, give_up: Callable[[], bool]) -> Found:
        """Anneals a whole small shop. A child of two plans first aims at the ends that its parents suggest."""
        self.load(start.decisions, stream)
        graph, operations = self.graph, len(start.start)
        is_child = bool((start.start != (graph.end - graph.duration)[:operations]).any())
        share = min(math.sqrt((iterations + 1) / (AMPLE * operations)), 1)
        hot, cold = share * WARM if is_child else HOT, share * COLD
        walk = self._walk(hot, (0, len(self.paths.order)), len(self.paths.order))
        walk.course["cooling"], walk.course["has_targets"] = math.log(hot / cold) / max(iterations, 1), is_child
        ends = np.maximum.reduceat(start.start + graph.duration[:operations], self.jobs["first"])
        self.jobs["target"] = np.maximum(ends, self.jobs["due"])
        return self._run(walk, iterations, give_up)

    def anneal(self, temperature: float, span: Span, width: int, iterations: int, give_up: Callable[[], bool]) -> Found:
        """Anneals the loaded plan at one temperature, in windows within a span of the order."""
        return self._run(self._walk(temperature, span, width), iterations, give_up)

    def smooth(self, heat: Heat, span: Span, sweeps: int) -> None:
        """Sweeps a span of a plan that was just loaded. Only `decisions` is valid afterwards."""
        cursor, stream = self.memory.cursor, self.memory.stream
        sweep(self.network, self.graph, self.paths, self._smoothed, self.jobs, span, heat, sweeps, cursor, stream)

    def decisions(self, span: Span = (0, 2**32)) -> Ints:
        nodes = self.paths.order[slice(*span)]
        return self.graph.option[nodes[nodes < len(self.graph.option)]]

    def ends(self) -> Ints:
        return self.graph.end[self.jobs["last"]]

    def _walk(self, temperature: float, span: Span, width: int) -> Walk:
        course = records(
            COURSE,
            1,
            unit=self._unit,
            temperature=temperature * self._unit,
            bound=self.bound,
            first=span[0],
            stop=span[1],
            width=width,
            lowest=math.inf,
        )
        best = Solution(np.empty_like(self.graph.option), np.empty_like(self.graph.option))
        return Walk(course, self.jobs, best, *self._snapshots, *self._scratch)

    def _run(self, walk: Walk, iterations: int, give_up: Callable[[], bool]) -> Found:
        call = partial(take_rounds, self.network, self.graph, self.paths, self.memory, walk)
        done = self.pacer.run(call, iterations, give_up)
        return Found(walk.best, float(walk.course["lowest"][0]), done)
