"""The moves of the tabu search: within the blocks of a critical path (N7), and to other machines."""

import numpy as np

from offshop.dispatch.compiling import compiled, inlined, signed
from offshop.dispatch.shop_arrays import Floor
from offshop.search.graph import Graph, Nodes
from offshop.search.tabu.estimates import Run, join, longest_through, run_of
from offshop.search.tabu.paths import Paths, may_reach
from offshop.search.tabu.tabu_list import Memory, is_forbidden, offer


@compiled
def offer_block_moves(graph: Graph, paths: Paths, memory: Memory, path: Nodes) -> None:
    """Only a move that changes a block's first or last operation can shorten the path."""
    low = 0
    while low < len(path):
        high = low
        while high + 1 < len(path) and graph.after[path[high]] == path[high + 1]:
            high += 1
        if high > low:
            start = graph.end[path[low]] - graph.duration[path[low]]
            at_front = low > 0 or start > graph.end[graph.before[path[low]]]
            if at_front:
                _offer_front_moves(graph, paths, memory, path, low, high)
            if high + 1 < len(path) and not (at_front and high == low + 1):
                _offer_back_moves(graph, paths, memory, path, low, high)
        low = high + 1


@inlined
def _offer_front_moves(graph: Graph, paths: Paths, memory: Memory, path: Nodes, low: int, high: int) -> None:
    first, inner = run_of(graph, paths, path[low]), run_of(graph, paths, path[low + 1])
    _offer_shift(graph, paths, memory, path, join(inner, first), (low, low + 1, True))
    for index in range(low + 2, high + 1):
        run = run_of(graph, paths, path[index])
        _offer_shift(graph, paths, memory, path, join(run, join(first, inner)), (low, index, False))
        inner = join(inner, run)
        _offer_shift(graph, paths, memory, path, join(inner, first), (low, index, True))


@inlined
def _offer_back_moves(graph: Graph, paths: Paths, memory: Memory, path: Nodes, low: int, high: int) -> None:
    last, inner = run_of(graph, paths, path[high]), run_of(graph, paths, path[high - 1])
    _offer_shift(graph, paths, memory, path, join(last, inner), (high - 1, high, True))
    for index in range(high - 2, low - 1, -1):
        run = run_of(graph, paths, path[index])
        _offer_shift(graph, paths, memory, path, join(join(inner, last), run), (index, high, True))
        inner = join(run, inner)
        _offer_shift(graph, paths, memory, path, join(last, inner), (index, high, False))


@inlined
def _offer_shift(
    graph: Graph, paths: Paths, memory: Memory, path: Nodes, run: Run, shift: tuple[int, int, bool]
) -> None:
    """Forward, the first of path[low..high] goes behind the last; backward, the last goes ahead of the first."""
    low, high, forward = shift
    first, last = path[np.uint64(low)], path[np.uint64(high)]
    estimate = longest_through(graph, paths, run, first, last)
    if estimate > memory.status[0].estimate:
        return
    if forward:
        node, behind, passed = first, last, low + 1
        unsafe = may_reach(graph, paths, graph.job_after[first], last)
    else:
        node, behind, passed = last, graph.before[first], low
        unsafe = may_reach(graph, paths, first, graph.job_before[last])
    if not unsafe:
        stop = passed + high - low
        forbidden = is_forbidden(memory, node, path[passed:stop], forward)
        offer(memory, estimate, forbidden, (graph.option[node], signed(behind), passed, stop))


@compiled
def offer_machine_moves(floor: Floor, graph: Graph, paths: Paths, memory: Memory, path: Nodes) -> None:
    """For each critical operation, the best safe places on its other machines."""
    count, status = len(graph.option), memory.status[0]
    for machine in range(len(memory.cursor)):
        memory.cursor[machine] = count + machine
    for node in path:
        previous, following = graph.job_before[node], graph.job_after[node]
        head, tail = graph.end[previous], paths.rest[following]
        bypass = graph.end[graph.before[node]] + paths.rest[graph.after[node]]
        for option in range(floor.operations[node].first, floor.operations[node].stop):
            machine, duration = floor.options[option].machine, floor.options[option].duration
            if option == graph.option[node] or head + duration + tail > status.estimate:
                continue
            forbidden = memory.option_until[option] > status.iteration
            # Heads only grow along the path, so no machine is walked twice to pass what ends before them.
            behind = memory.cursor[machine]
            while graph.after[behind] < count and graph.end[graph.after[behind]] <= head:
                behind = graph.after[behind]
            memory.cursor[machine] = behind
            while not may_reach(graph, paths, following, behind):
                ahead, end = graph.after[behind], max(head, graph.end[behind]) + duration
                estimate = max(end + max(tail, paths.rest[ahead]), bypass)
                if estimate <= status.estimate and not may_reach(graph, paths, ahead, previous):
                    offer(memory, estimate, forbidden, (option, signed(behind), 0, 0))
                if ahead >= count or paths.rest[ahead] <= tail or end + tail > status.estimate:
                    break
                behind = ahead
