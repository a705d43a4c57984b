"""Annealing over target dates. A round changes a few targets, and a short tabu search tries to meet them all.

To the tabu search the largest overrun of a target is a makespan, in which each job has a tail. It estimates such moves
in constant time, and so finds in microseconds the dozens of moves that let one job overtake another.
"""

import math
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Record, Records, compiled, inlined, kernel, layout, signed
from offshop.dispatch.random import Stream, uniform
from offshop.search.tabu.graph import Graph, Nodes, insert
from offshop.search.tabu.moves import pick_move
from offshop.search.tabu.network import Network
from offshop.search.tabu.paths import FIXED, Paths, apply_move, is_inside, set_window, update_ends, update_rests
from offshop.search.tabu.search import Solution, keep
from offshop.search.tabu.tabu_list import FORBIDDEN, Memory
from offshop.support.arrays import Ints

HORIZON = 2**61  # a job's tail is this less its target
FARTHEST = 1e15  # that a target moves at once, so that no weight is small enough to overflow it
NONE = -1
MISSED_DEADLINE = 1e30  # what that costs

# Times are in mean durations, and weights have a mean of 1.
PULL = 3.0  # how far a target is brought forward, on average
SLIP_CHANCE = 0.8  # that another job may end later in return
NEARBY = 6.0  # how far from the first job that one's end usually is
PATIENCE = 25  # iterations without a gain, after which a round ends. Many short rounds beat a few long ones
EASING = 0.08  # how far the most overrun target gives way in each iteration
FAR_CHANCE = 0.5  # that the window is not at the job's end
LATER_SHARE = 0.5  # of the late jobs after a window, the share that a delay in it is expected to reach

JOB = layout(
    first=int,  # its first operation
    last=np.uint32,  # its last node
    finish=np.uint32,  # the fixed node after that, which holds its tail
    due=int,
    deadline=int,  # it may not end later, whatever that would gain
    weight=float,
    target=int,
)
COURSE = layout(
    unit=float,  # the mean duration
    temperature=float,
    cooling=float,  # by what share the temperature falls with each iteration
    bound=float,
    first=int,  # the span of the order in which windows lie
    stop=int,
    width=int,  # of a window
    lowest=float,  # the cost of the best schedule
    credit=int,  # iterations that were granted and not yet taken; a round may overdraw it
    has_targets=bool,  # whether the next round takes the targets as they are, and is accepted whatever it costs
)


class Snapshot(NamedTuple):
    """A window's nodes in order, and the option of each operation among them."""

    nodes: Nodes
    options: Ints


class Walk(NamedTuple):
    """The state of one run of annealing."""

    course: Records
    jobs: Records
    best: Solution
    before_round: Snapshot
    best_of_round: Snapshot
    ending: Ints  # scratch: the jobs that end in the window
    leaving: Nodes  # scratch: the nodes in the window whose jobs go on after it


@kernel
def take_rounds(network: Network, graph: Graph, paths: Paths, memory: Memory, walk: Walk, count: int) -> int:
    """Spends so many more iterations, and returns their number: fewer once nothing is left to gain.

    The numbers add up to the same however the work is cut into calls, so that a run can be repeated.
    """
    course, stream = walk.course[0], memory.stream
    course.credit += count
    while True:
        cost = _total_cost(graph, walk.jobs)
        if cost < course.lowest and not course.has_targets:
            course.lowest = cost
            keep(graph, paths, walk.best)
        if course.lowest <= course.bound:
            return count - max(course.credit, 0)
        if course.credit <= 0 and not course.has_targets:
            return count
        limit, patience = cost + _exponential(stream, course.temperature), PATIENCE
        if course.has_targets:
            limit, patience, course.has_targets = np.inf, 3 * PATIENCE, False
            first, stop = 0, len(paths.order)
        else:
            job = _change_targets(graph, paths, walk, stream)
            if job == NONE:
                return count - course.credit
            first, stop = _window_for(course, paths.position[walk.jobs[job].last], stream)
        for one in walk.jobs:
            paths.rest[one.finish] = HORIZON - min(one.target, one.deadline)
        update_rests(graph, paths, first, len(paths.order))
        set_window(network, graph, paths, first, stop)
        _save(graph, paths, walk.before_round)
        taken = _meet_targets(network, graph, paths, memory, walk, patience) + 2 * len(paths.order) // (stop - first)
        _restore(network, graph, paths, memory.cursor, walk.best_of_round)
        if _total_cost(graph, walk.jobs) > limit:
            _restore(network, graph, paths, memory.cursor, walk.before_round)
        course.credit -= taken
        course.temperature *= math.exp(-course.cooling * taken)


@inlined
def _exponential(stream: Stream, mean: float) -> float:
    return -mean * math.log(1 - uniform(stream))


@inlined
def _job_cost(job: Record, end: int) -> float:
    return job.weight * max(end - job.due, 0) + MISSED_DEADLINE * (end > job.deadline)


@compiled
def _total_cost(graph: Graph, jobs: Records) -> float:
    cost = 0.0
    for job in jobs:
        cost += _job_cost(job, graph.end[job.last])
    return cost


@inlined
def _change_targets(graph: Graph, paths: Paths, walk: Walk, stream: Stream) -> int:
    """Brings a late job forward and returns it. Mostly a job nearby may slip in return, by what costs the same."""
    course, jobs = walk.course[0], walk.jobs
    pulled, total = NONE, 0.0
    for number, job in enumerate(jobs):
        job.target = max(graph.end[job.last], job.due)
        if job.target > job.due and paths.position[job.last] >= course.first:
            total += job.weight
            if uniform(stream) * total < job.weight:
                pulled = number
    if pulled == NONE:
        return NONE
    gain = min(1 + int(_exponential(stream, PULL * course.unit)), jobs[pulled].target - jobs[pulled].due)
    middle = jobs[pulled].target - gain // 2
    jobs[pulled].target -= gain
    if uniform(stream) < SLIP_CHANCE:
        slipping, total = NONE, 0.0
        for number, job in enumerate(jobs):
            distance = (job.target - middle) / (NEARBY * course.unit)
            chance = (number != pulled) / (job.weight * (1 + distance**4))
            total += chance
            if uniform(stream) * total < chance:
                slipping = number
        if slipping != NONE:
            worth = gain * jobs[pulled].weight + _exponential(stream, course.temperature)
            jobs[slipping].target += int(min(worth / jobs[slipping].weight, FARTHEST))
    return pulled


@inlined
def _window_for(course: Record, position: int, stream: Stream) -> tuple[int, int]:
    """Places a window around a job's end, or anywhere before it, since a gain can come from any earlier time."""
    stop = position + 1 + course.width // 4
    if position >= course.stop or uniform(stream) < FAR_CHANCE:
        stop = course.first + int(uniform(stream) * (min(stop, course.stop) - course.first)) + course.width // 2
    stop = min(max(stop, course.first + course.width), course.stop)
    return max(stop - course.width, course.first), stop


@inlined
def _meet_targets(network: Network, graph: Graph, paths: Paths, memory: Memory, walk: Walk, patience: int) -> int:
    """Runs the tabu search until it stalls, and saves the cheapest schedule that it met, other than the first.

    Returns the iterations taken.
    """
    course, status, jobs = walk.course[0], memory.status[0], walk.jobs
    endings, leavings, later_weight = _survey_window(graph, paths, walk)
    ending, leaving = walk.ending[:endings], walk.leaving[:leavings]
    status.iteration += 50  # which outlasts every tenure
    status.best = FORBIDDEN
    _save(graph, paths, walk.best_of_round)
    taken, stalls_at, first_cost, lowest = 0, patience, 0.0, np.inf
    while True:
        longest, last = _longest_way_out(graph, paths, leaving)
        cost, most_overdue = later_weight * (longest - HORIZON) * (longest > HORIZON // 2), NONE
        for number in ending:
            end = graph.end[jobs[number].last]
            cost += _job_cost(jobs[number], end)
            if end + paths.rest[jobs[number].finish] > longest:
                longest, most_overdue = end + paths.rest[jobs[number].finish], number
        if taken == 0:
            first_cost = cost
        if cost < lowest and cost != first_cost:
            lowest, stalls_at = cost, taken + patience
            _save(graph, paths, walk.best_of_round)
        if longest < status.best:
            status.best, stalls_at = longest, taken + patience
        if most_overdue != NONE:
            last = jobs[most_overdue].last
        if taken > min(stalls_at, 10 * patience) or not pick_move(network, graph, paths, memory, last):
            return taken
        taken, stale = taken + 1, 0
        if most_overdue != NONE and longest > HORIZON:
            # A target that cannot be met would keep the search from all the others.
            job = jobs[most_overdue]
            job.target += int(min(EASING * course.unit / job.weight, FARTHEST) + uniform(memory.stream))
            paths.rest[job.finish], stale = HORIZON - min(job.target, job.deadline), signed(paths.position[last])
        apply_move(network, graph, paths, status.option, status.behind, stale)


@inlined
def _survey_window(graph: Graph, paths: Paths, walk: Walk) -> tuple[int, int, float]:
    """Fills `ending` and `leaving`. Returns their lengths, and what a delay of all that follows the window costs."""
    ending, leaving, later_weight = 0, 0, 0.0
    for number, job in enumerate(walk.jobs):
        if is_inside(paths, job.last):
            walk.ending[ending] = number
            ending += 1
        elif paths.position[job.last] >= paths.window[1] and graph.end[job.last] > job.due:
            later_weight += job.weight
    if paths.window[1] < len(paths.order):
        for node in paths.order[paths.window[0] : paths.window[1]]:
            is_fork = node >= len(graph.option) and paths.window[1] <= paths.position[graph.after[node]] < FIXED
            if is_fork or paths.window[1] <= paths.position[graph.job_after[node]] < FIXED:
                walk.leaving[leaving] = node
                leaving += 1
    return ending, leaving, LATER_SHARE * (later_weight + 1)


@inlined
def _longest_way_out(graph: Graph, paths: Paths, leaving: Nodes) -> tuple[int, int]:
    """Finds the longest path that goes on after the window, and a node of the window that it leaves from."""
    longest, last = 0, paths.order[paths.window[0]]
    if paths.window[1] < len(paths.order):
        for node in leaving:
            length = graph.end[node] + paths.rest[graph.job_after[node]]
            if node >= len(graph.option):
                length = graph.end[node] + paths.rest[node] - graph.duration[node]
            if length > longest:
                longest, last = length, node
        for following in paths.exits:
            node = graph.before[following]
            if graph.end[node] + paths.rest[following] > longest and is_inside(paths, node):
                longest, last = graph.end[node] + paths.rest[following], node
    return longest, last


@compiled
def _save(graph: Graph, paths: Paths, snapshot: Snapshot) -> None:
    nodes = paths.order[paths.window[0] : paths.window[1]]
    for index in range(len(nodes)):
        snapshot.nodes[index] = nodes[index]
    for index in range(len(nodes)):
        snapshot.options[index] = graph.option[nodes[index]] if nodes[index] < len(graph.option) else NONE


@compiled
def _restore(network: Network, graph: Graph, paths: Paths, latest: Nodes, snapshot: Snapshot) -> None:
    """Rewires the window as it was saved, and retimes all from there on. `latest` is scratch, by machine."""
    first, stop = paths.window[0], paths.window[1]
    for machine, entry in enumerate(paths.entries):
        latest[machine], graph.after[entry], graph.before[paths.exits[machine]] = entry, paths.exits[machine], entry
    for index in range(stop - first):
        node, option = snapshot.nodes[index], snapshot.options[index]
        paths.order[first + index], paths.position[node] = node, first + index
        if option != NONE:
            insert(network.options, graph, option, latest[network.options[option].machine])
            latest[network.options[option].machine] = node
    update_ends(graph, paths, first, len(paths.order))
