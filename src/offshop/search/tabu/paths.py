"""Longest paths through a network, kept up to date move by move.

A search may be confined to a *window*, which is a stretch of the order. A move then costs a pass over the window alone,
and the times outside it stay as they were.
"""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import compiled, inlined, kernel, signed, unsigned
from offshop.dispatch.random import Stream, uniform
from offshop.search.tabu.graph import Graph, Nodes, insert, take_out
from offshop.search.tabu.network import Network
from offshop.support.arrays import Bools, Ints

FIXED = 2**32 - 1  # the position of a node that is not in the order


class Paths(NamedTuple):
    rest: Ints  # the longest path from a node's start on. A job's node holds the job's tail
    order: Nodes  # the operations and links, in an order that respects every arc
    position: Nodes  # in that order
    window: Ints  # its first position, and the one after its last
    entries: Nodes  # for each machine, its last node before the window
    exits: Nodes  # and its first node after it
    critical: Nodes  # this and the others are scratch
    marked: Bools
    deferred: Nodes


def new_paths(network: Network, graph: Graph) -> Paths:
    nodes, length = len(graph.end), len(graph.option) + np.count_nonzero(network.awaited)
    return Paths(
        rest=np.zeros(nodes, np.int64),
        order=np.zeros(length, np.uint32),
        position=np.full(nodes, FIXED, np.uint32),
        window=np.zeros(2, np.int64),
        entries=network.rings.copy(),
        exits=network.rings.copy(),
        critical=np.zeros(length, np.uint32),
        marked=np.zeros(nodes, bool),
        deferred=np.zeros(length + 1, np.uint32),
    )


@kernel
def load(network: Network, graph: Graph, paths: Paths, decisions: Ints) -> None:
    """Wires the machines as the decisions say, and puts the order in time order. The window is all of it."""
    for machine, ring in enumerate(network.rings):
        graph.before[ring] = graph.after[ring] = paths.entries[machine] = paths.exits[machine] = ring
    listed = visited = 0
    for option in decisions:
        insert(network.options, graph, option, graph.before[network.rings[network.options[option].machine]])
        paths.order[listed] = network.options[option].operation
        listed += 1
        while visited < listed:  # a link follows as soon as its predecessors are listed
            node = paths.order[visited]
            for following in (graph.job_after[node], graph.after[node]):
                if network.awaited[following] == 1 or paths.marked[following]:
                    paths.order[listed], paths.marked[following] = following, False
                    listed += 1
                elif network.awaited[following] == 2:
                    paths.marked[following] = True
            visited += 1
    paths.window[0], paths.window[1] = 0, listed
    update_ends(graph, paths, 0, listed)
    _sort_by_time(graph, paths)
    update_rests(graph, paths, 0, listed)


@inlined
def _sort_by_time(graph: Graph, paths: Paths) -> None:
    """Sorts the order into buckets by each node's middle. The sort is stable, so it respects every arc."""
    order, bucket, free = paths.order, paths.position, paths.deferred
    latest = 1
    for index, node in enumerate(order):
        latest, paths.critical[index], free[index + 1] = max(latest, graph.end[node]), node, 0
    free[0], scale = 0, (len(order) - 1) / (2 * latest)
    for node in order:
        bucket[node] = int((2 * graph.end[node] - graph.duration[node]) * scale)
        free[bucket[node] + 1] += 1
    for index in range(len(order)):
        free[index + 1] += free[index]
    for node in paths.critical:
        place = free[bucket[node]]
        free[bucket[node]] = place + 1
        order[place], paths.position[node] = node, place


@compiled
def set_window(network: Network, graph: Graph, paths: Paths, first: int, stop: int) -> None:
    paths.window[0], paths.window[1] = first, stop
    for machine, ring in enumerate(network.rings):
        entry = exit = ring
        while paths.position[graph.after[entry]] < first:
            entry = graph.after[entry]
        while stop <= paths.position[graph.before[exit]] < FIXED:
            exit = graph.before[exit]
        paths.entries[machine], paths.exits[machine] = entry, exit


@inlined
def is_inside(paths: Paths, node: int) -> bool:
    return paths.window[0] <= paths.position[node] < paths.window[1]


@inlined
def update_ends(graph: Graph, paths: Paths, first: int, stop: int) -> None:
    for index in range(first, stop):
        node = paths.order[unsigned(index)]
        graph.end[node] = max(graph.end[graph.job_before[node]], graph.end[graph.before[node]]) + graph.duration[node]


@inlined
def update_rests(graph: Graph, paths: Paths, first: int, stop: int) -> None:
    for index in range(stop - 1, first - 1, -1):
        node = paths.order[unsigned(index)]
        paths.rest[node] = max(paths.rest[graph.job_after[node]], paths.rest[graph.after[node]]) + graph.duration[node]


@inlined
def may_reach(graph: Graph, paths: Paths, source: int, target: int) -> bool:
    """Is false only if no path leads from one node to the other. That holds for zero durations too."""
    if not paths.position[source] <= paths.position[target] < FIXED:
        return False
    return source == target or (
        paths.rest[source] - graph.duration[source] >= paths.rest[target]
        and graph.end[source] <= graph.end[target] - graph.duration[target]
    )


@inlined
def apply_move(network: Network, graph: Graph, paths: Paths, option: int, behind: int, stale: int) -> None:
    """Runs an operation as an option, right behind a node. Rests are renewed from position `stale` back, at least."""
    node = network.options[option].operation
    take_out(graph, node)
    insert(network.options, graph, option, behind)
    low = high = signed(paths.position[node])
    ahead = graph.after[node]
    if high < paths.position[behind] < FIXED:
        high = signed(paths.position[behind])
        _carry(paths, graph.job_before, graph.before, low, high, 1)
    elif paths.position[ahead] < low:
        low = signed(paths.position[ahead])
        _carry(paths, graph.job_after, graph.after, high, low, -1)
    update_ends(graph, paths, low, paths.window[1])
    update_rests(graph, paths, paths.window[0], max(high, stale) + 1)


@inlined
def _carry(paths: Paths, by_job: Nodes, by_machine: Nodes, first: int, last: int, direction: int) -> None:
    """Carries the node at `first` past `last` in the order, with the nodes between that depend on it."""
    paths.deferred[0] = paths.order[first]
    paths.marked[paths.order[first]] = True
    count, free = 1, first
    for index in range(first + direction, last + direction, direction):
        node = paths.order[unsigned(index)]
        if paths.marked[by_job[node]] | paths.marked[by_machine[node]]:
            paths.marked[node], paths.deferred[unsigned(count)] = True, node
            count += 1
        else:
            paths.order[unsigned(free)], paths.position[node] = node, free
            free += direction
    for node in paths.deferred[:count]:
        paths.marked[node], paths.order[unsigned(free)], paths.position[node] = False, node, free
        free += direction


@inlined
def trace_critical_path(graph: Graph, paths: Paths, node: int, stream: Stream) -> int:
    """Lists the window's operations on a random longest path to a node, at the end of `critical`. Returns where."""
    first, window_first = len(paths.critical), paths.window[0]
    while window_first <= paths.position[node] < FIXED:
        if node < len(graph.option):
            first -= 1
            paths.critical[unsigned(first)] = node
        by_job, by_machine = graph.job_before[node], graph.before[node]
        node = by_job if graph.end[by_job] > graph.end[by_machine] else by_machine
        if graph.end[by_job] == graph.end[by_machine] and uniform(stream) < 0.5:
            node = by_job
    return first
