"""Annealing on smoothed times, which prices each move in constant time and so tries one for each operation in a sweep.

Where a node waits for two others, the later of their ends is replaced by a soft maximum (log-sum-exp). Every path then
carries a *flow*: the weight of the late jobs that it leads to, less the more slack it has. The flow through an arc is
exp(smoothed end + smoothed rest), and a move costs the flow that it adds. A sweep forward renews the ends as it goes,
and changes nothing ahead of itself, so the rests that it meets are still exact. The sweep back is its mirror image.
"""

import math
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, inlined, kernel, unsigned
from offshop.dispatch.random import Stream, below
from offshop.search.tabu.graph import Graph, Nodes
from offshop.search.tabu.network import Network
from offshop.search.tabu.paths import Paths, set_window, update_ends
from offshop.support.arrays import Bools, Floats, Ints

STEPS = 128  # smoothed times are whole numbers, with so many to the blur
FADING = 0.5  # in blurs: a job that is so much earlier than due draws 1/e of the flow
NO_PATH = -(2**58)
_LEAD = np.round(STEPS * np.log1p(np.exp(-np.arange(6 * STEPS) / STEPS))).astype(np.int16)
_REACH = 16 * STEPS
_FLOW = np.exp(np.arange(-_REACH, _REACH) / STEPS).astype(np.float32)
_EXPONENTIAL = np.random.default_rng(0).exponential(size=4096).astype(np.float32)  # faster to read than to draw


class Smoothed(NamedTuple):
    """By node, in steps."""

    duration: Ints
    end: Ints
    rest: Ints


class Direction(NamedTuple):
    """The graph as a sweep sees it. For the sweep back, before and after change places, and so do end and rest."""

    job_before: Nodes
    job_after: Nodes
    before: Nodes
    after: Nodes
    end: Ints
    rest: Ints
    entries: Nodes


class Heat(NamedTuple):
    blur: float  # in ticks: a path with so much slack carries 1/e of the flow
    temperature: float  # in flow
    due: Floats  # by job: the date from which it counts as late


@kernel
def sweep(
    network: Network,
    graph: Graph,
    paths: Paths,
    smoothed: Smoothed,
    jobs: Records,
    window: tuple[int, int],
    heat: Heat,
    count: int,
    latest: Nodes,
    stream: Stream,
) -> None:
    """Sweeps a window of a freshly loaded graph back and forth, so many times. `latest` is scratch, by machine."""
    first, stop = window
    set_window(network, graph, paths, first, stop)
    duration, end, rest = smoothed
    scale = STEPS / heat.blur
    for node in range(len(end)):
        duration[node], end[node], rest[node] = (
            int(graph.duration[node] * scale + 0.5),
            graph.end[node] * scale,
            NO_PATH,
        )
    for node in paths.order[:stop]:
        end[node] = _soft_max(end[graph.job_before[node]], end[graph.before[node]]) + duration[node]
    back = Direction(graph.job_after, graph.job_before, graph.after, graph.before, rest, end, paths.exits)
    forth = Direction(graph.job_before, graph.job_after, graph.before, graph.after, end, rest, paths.entries)
    nodes, turned = paths.order[first:stop], paths.critical[first:stop]
    for number in range(2 * count):
        way = forth if number % 2 else back
        if number % 2 == 0:
            _renew_rests(graph, paths, smoothed, jobs, heat)
        for machine, entry in enumerate(way.entries):
            latest[machine] = entry
        for index in range(len(nodes)):
            turned[index] = nodes[len(nodes) - 1 - index]
        _sweep_once(network, graph, way, duration, paths.marked, turned, nodes, latest, heat, stream)


@inlined
def _renew_rests(graph: Graph, paths: Paths, smoothed: Smoothed, jobs: Records, heat: Heat) -> None:
    """Lets each late job draw its weight in flow again, which fades out for jobs on time, and carries that back.

    Without this, the flow would dry up in a window that gets shorter, and the temperature would melt it.
    """
    (duration, end, rest), later = smoothed, paths.order[paths.window[1] :]
    update_ends(graph, paths, paths.window[0], len(paths.order))
    for node in later:
        end[node] = _soft_max(end[graph.job_before[node]], end[graph.before[node]]) + duration[node]
    for number, job in enumerate(jobs):
        early = (heat.due[number] - graph.end[job.last]) / (FADING * heat.blur)
        fading = min(max(early, 0.0), 1e6) + math.log1p(math.exp(-abs(early)))
        rest[job.finish] = int(STEPS * (math.log(job.weight) - fading)) - end[job.last]
    for node in later[::-1]:
        rest[node] = _soft_max(rest[graph.job_after[node]], rest[graph.after[node]]) + duration[node]


@inlined
def _sweep_once(
    network: Network,
    graph: Graph,
    way: Direction,
    duration: Ints,
    is_ahead: Bools,
    source: Nodes,
    sink: Nodes,
    latest: Nodes,
    heat: Heat,
    stream: Stream,
) -> None:
    """Offers each operation another machine, and then to let those behind it pass. `sink` gets the new order."""
    job_before, before, after, end = way.job_before, way.before, way.after, way.end
    is_flexible, free = len(network.options) > len(graph.option), 0
    luck = below(stream, len(_EXPONENTIAL))
    for node in source:
        is_ahead[node] = True
    for node in source:
        if not is_ahead[node]:
            continue
        if node < len(graph.option):
            if is_flexible:
                _offer_machine(network, graph, way, duration, node, latest, heat, stream)
            while is_ahead[after[node]] and not is_ahead[job_before[after[node]]]:
                previous, other = before[node], after[node]
                if _swap_cost(way, duration, node, other) >= _allowance(heat, luck + free):
                    break
                following = after[other]
                after[previous], after[other], after[node] = other, node, following
                before[other], before[node], before[following] = previous, other, node
                end[other] = _soft_max(end[previous], end[job_before[other]]) + duration[other]
                is_ahead[other], sink[unsigned(free)] = False, other
                free += 1
            if is_flexible:
                latest[network.options[graph.option[node]].machine] = node
        end[node] = _soft_max(end[before[node]], end[job_before[node]]) + duration[node]
        is_ahead[node], sink[unsigned(free)] = False, node
        free += 1


@inlined
def _swap_cost(way: Direction, duration: Ints, first: int, second: int) -> float:
    """Computes the flow that is added if two neighbours on a machine change places."""
    both = duration[first] + duration[second]
    machine_in, machine_out = way.end[way.before[first]] + both, way.rest[way.after[second]]
    first_in, first_out = way.end[way.job_before[first]] + both, way.rest[way.job_after[first]]
    second_in, second_out = way.end[way.job_before[second]] + both, way.rest[way.job_after[second]]
    # The paths of one operation's job gain or lose the other's duration. Those from job to job come or go.
    return (
        (_flow(machine_in + first_out) - _flow(first_in + machine_out)) * (1 - _flow(-duration[second]))
        + (_flow(second_in + machine_out) - _flow(machine_in + second_out)) * (1 - _flow(-duration[first]))
        + (_flow(second_in + first_out) - _flow(first_in + second_out))
    )


@inlined
def _offer_machine(
    network: Network, graph: Graph, way: Direction, duration: Ints, node: int, latest: Nodes, heat: Heat, stream: Stream
) -> None:
    """Tries a random option of an operation, at the place that the sweep has reached on that machine."""
    first = network.first_option[node]
    option = first + below(stream, network.first_option[node + 1] - first)
    if option == graph.option[node]:
        return
    job_before, job_after, before, after, end, rest, _ = way
    previous, following, behind = before[node], after[node], latest[network.options[option].machine]
    ahead, length = after[behind], int(network.options[option].duration * STEPS / heat.blur + 0.5)
    head, tail = end[job_before[node]], rest[job_after[node]]
    old = _soft_max(head, end[previous]) + duration[node] + _soft_max(tail, rest[following])
    new = _soft_max(head, end[behind]) + length + _soft_max(tail, rest[ahead])
    cost = _flow(new) + _flow(end[previous] + rest[following]) - _flow(old) - _flow(end[behind] + rest[ahead])
    if cost < _allowance(heat, below(stream, len(_EXPONENTIAL))):
        after[previous], before[following] = following, previous
        after[behind], before[node], after[node], before[ahead] = node, behind, ahead, node
        graph.option[node], graph.duration[node], duration[node] = option, network.options[option].duration, length


@inlined
def _allowance(heat: Heat, luck: int) -> float:
    return heat.temperature * _EXPONENTIAL[unsigned(luck) % unsigned(len(_EXPONENTIAL))]


@inlined
def _soft_max(first: int, second: int) -> int:
    return max(first, second) + _LEAD[min(unsigned(abs(first - second)), unsigned(len(_LEAD) - 1))]


@inlined
def _flow(length: int) -> float:
    return _FLOW[unsigned(min(max(length + _REACH, 0), 2 * _REACH - 1))]
