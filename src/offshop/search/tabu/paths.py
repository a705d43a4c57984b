"""Longest paths in a shop without setups or calendars, kept up to date move by move."""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import compiled, inlined, signed
from offshop.dispatch.random import Stream, below, uniform
from offshop.dispatch.shop_arrays import Floor
from offshop.search.graph import Graph, Nodes, link, unlink
from offshop.support.arrays import Bools, Ints


class Paths(NamedTuple):
    rest: Ints  # the longest path from a node's start to the end of the schedule
    order: Nodes  # the operations, in an order that respects every arc
    position: Nodes  # in that order
    critical: Nodes
    marked: Bools
    deferred: Nodes


def new_paths(graph: Graph) -> Paths:
    nodes, operations = len(graph.end), len(graph.option)
    order, position, critical, deferred = (np.zeros(operations, np.uint32) for _ in range(4))
    return Paths(np.zeros(nodes, np.int64), order, position, critical, np.zeros(nodes, bool), deferred)


@compiled
def propagate(graph: Graph, paths: Paths, low: int, high: int) -> None:
    """After a change between two places in the order, only later ends and earlier rests can differ."""
    end, rest, duration = graph.end, paths.rest, graph.duration
    for index in range(low, len(paths.order)):
        node = paths.order[np.uint64(index)]
        end[node] = max(end[graph.job_before[node]], end[graph.before[node]]) + duration[node]
    for index in range(high, -1, -1):
        node = paths.order[np.uint64(index)]
        rest[node] = max(rest[graph.job_after[node]], rest[graph.after[node]]) + duration[node]


@inlined
def may_reach(graph: Graph, paths: Paths, source: int, target: int) -> bool:
    """False only if no path leads from one node to the other. Holds for zero durations too."""
    if max(source, target) >= len(paths.order):
        return False
    return source == target or (
        paths.rest[source] - graph.duration[source] >= paths.rest[target]
        and graph.end[source] <= graph.end[target] - graph.duration[target]
        and paths.position[source] < paths.position[target]
    )


@compiled
def apply_move(floor: Floor, graph: Graph, paths: Paths, option: int, behind: int) -> None:
    node, count = floor.options[option].operation, len(paths.order)
    unlink(graph, node)
    link(floor, graph, option, behind)
    low = high = signed(paths.position[node])
    ahead = graph.after[node]
    if behind < count and paths.position[behind] > high:
        high = signed(paths.position[behind])
        _carry(paths, graph.job_before, graph.before, low, high, 1)
    elif ahead < count and paths.position[ahead] < low:
        low = signed(paths.position[ahead])
        _carry(paths, graph.job_after, graph.after, high, low, -1)
    propagate(graph, paths, low, high)


@inlined
def _carry(paths: Paths, by_job: Nodes, by_machine: Nodes, first: int, last: int, direction: int) -> None:
    """Carries the node at `first` past `last` in the order, with the nodes between that depend on it."""
    paths.deferred[0] = paths.order[first]
    paths.marked[paths.order[first]] = True
    count, free = 1, first
    for index in range(first + direction, last + direction, direction):
        node = paths.order[np.uint64(index)]
        if paths.marked[by_job[node]] | paths.marked[by_machine[node]]:
            paths.marked[node], paths.deferred[np.uint64(count)] = True, node
            count += 1
        else:
            paths.order[np.uint64(free)], paths.position[node] = node, free
            free += direction
    for node in paths.deferred[:count]:
        paths.marked[node], paths.order[np.uint64(free)], paths.position[node] = False, node, free
        free += direction


@inlined
def trace_critical_path(floor: Floor, graph: Graph, paths: Paths, span: int, stream: Stream) -> int:
    """Writes a random longest path, in time order, to the end of paths.critical, and returns where it begins."""
    count, ties, node = len(paths.order), 0, np.uint32(0)
    for last in graph.job_before[count + len(floor.machines) :]:
        if graph.end[last] == span:
            ties += 1
            if ties == 1 or below(stream, ties) == 0:
                node = last
    first = count
    while node < count:
        first -= 1
        paths.critical[np.uint64(first)] = node
        by_job, by_machine = graph.job_before[node], graph.before[node]
        node = by_job if graph.end[by_job] > graph.end[by_machine] else by_machine
        if graph.end[by_job] == graph.end[by_machine] and uniform(stream) < 0.5:
            node = by_job
    return first
