"""Annealing on a list of decisions, where a move lifts a few operations out and a sweep puts them back.

A sweep places the list in order. A lifted operation goes in once the sweep has reached its new position and the steps
before it are placed. Steps that must follow it wait for it, and all others keep their order.
"""

import math
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Record, Records, inlined, kernel, layout, records
from offshop.dispatch.drafting import arrival, clear_details, draft_option, keep_draft
from offshop.dispatch.extras import NONE
from offshop.dispatch.random import Stream, below, uniform
from offshop.dispatch.shop_arrays import NEVER, Floor
from offshop.dispatch.timeline import Timeline
from offshop.search.priorities.evaluation import order_end, total_cost
from offshop.shop.moves import MoveCosts
from offshop.support.arrays import Floats, Ints

SOONEST = -1  # as a lifted operation's option: whichever ends first
# The shares of the moves. The rest move a single operation a short way.
PULLING, PUSHING, RESTORING = 0.15, 0.15, 0.15
CLOCK_LAG = 8  # decisions, over which the sweep averages the time that it has reached

STEP = layout(
    home=int,
    place=int,  # among the turns of its old machine, from 1
    weight=float,
    index=int,  # in the current list
    begin=int,  # in the current schedule
    lifted_by=int,  # the number of the last move that lifted it
    position=int,
    option=int,
)
QUEUE = layout(first=int, size=int, last_place=int)  # a machine's part of `chains`
WALK = layout(
    temperature=float,
    cost=float,
    lowest=float,
    moves=int,
    share=float,
    least=float,
    most=float,
    lifted=int,
    lead=float,  # a lifted operation goes in no longer than this before it arrives
    astray=int,
    late=int,
)


class Sweeps(NamedTuple):
    current: Ints
    best: Ints
    trial: Ints
    steps: Records
    lifted: Ints
    astray: Ints  # the operations that are new, or have left their old places
    late: Ints  # orders
    queues: Records
    chains: Floats  # for each machine, a Fenwick tree of the heaviest chain in old order that ends by each place
    walk: Records
    costs: Records
    stream: Stream


def old_places(moves: MoveCosts, machines: int) -> tuple[Ints, Ints, Ints]:
    """Counts each operation's place from 1 on its old machine. Also returns each machine's range of places."""
    first, last, has_home = np.full(machines, len(moves.home)), np.full(machines, -1), moves.home >= 0
    np.minimum.at(first, moves.home[has_home], moves.place[has_home])
    np.maximum.at(last, moves.home[has_home], moves.place[has_home])
    return moves.place - first[moves.home] + 1, first, np.maximum(last - first + 1, 0)


def new_sweeps(
    floor: Floor, moves: MoveCosts, start: Ints, costs: Records, temperature: float, stream: Stream
) -> Sweeps:
    count, machines, weight = len(start), len(floor.machines), moves.weight * (moves.home >= 0)
    place, first, size = old_places(moves, machines)
    prices = {name: getattr(moves, name) for name in ("share", "least", "most")}
    return Sweeps(
        start.copy(),
        start.copy(),
        start.copy(),
        records(STEP, count, home=moves.home, place=place, weight=weight, lifted_by=NONE),
        np.zeros_like(start),
        np.zeros_like(start),
        np.zeros_like(start),
        records(QUEUE, machines, first=first, size=size),
        np.zeros(count + 1),
        records(WALK, 1, temperature=temperature, cost=np.inf, lowest=np.inf, **prices),
        costs,
        stream,
    )


@kernel
def try_moves(floor: Floor, timeline: Timeline, sweeps: Sweeps, count: int) -> int:
    walk = sweeps.walk[0]
    for _ in range(count):
        if walk.moves:  # the first one only prices the start
            _propose(floor, sweeps)
        _sweep(floor, timeline, sweeps)
        walk.moves += 1
        cost, _ = total_cost(floor, timeline, sweeps.costs[0])
        limit = walk.cost - walk.temperature * math.log(uniform(sweeps.stream) + 1e-300)
        if cost <= limit:
            cost += _moved_weight(floor, sweeps) * min(max(walk.share * cost, walk.least), walk.most)
        if cost <= limit:
            _accept(floor, timeline, sweeps, cost)
    return count


@inlined
def _sweep(floor: Floor, timeline: Timeline, sweeps: Sweeps) -> None:
    walk, details, index = sweeps.walk[0], timeline.details, 0
    clear_details(floor, timeline.placed, details)
    clock = float(sweeps.steps[floor.options[sweeps.current[0]].operation].begin)
    for rank in range(len(sweeps.trial)):
        while True:
            operation = _next_lifted(floor, timeline, sweeps, index, clock)
            if operation != NONE:
                option = sweeps.steps[operation].option
                break
            option = sweeps.current[index]
            operation, index = floor.options[option].operation, index + 1
            clock += (sweeps.steps[operation].begin - clock) / CLOCK_LAG
            if sweeps.steps[operation].lifted_by != walk.moves:
                if details.steps[operation].waiting == 0:
                    break
                _lift(sweeps, operation, index, option)
        sweeps.trial[rank] = _place(floor, timeline, operation, option)


@inlined
def _next_lifted(floor: Floor, timeline: Timeline, sweeps: Sweeps, index: int, clock: float) -> int:
    """Takes a lifted operation whose turn has come, if there is one."""
    walk, details = sweeps.walk[0], timeline.details
    for slot in range(walk.lifted):
        operation = sweeps.lifted[slot]
        if details.steps[operation].waiting == 0 and (
            index == len(sweeps.current)
            or (sweeps.steps[operation].position <= index and arrival(floor, details, operation) <= clock + walk.lead)
        ):
            walk.lifted -= 1
            sweeps.lifted[slot] = sweeps.lifted[walk.lifted]
            return operation
    return NONE


@inlined
def _place(floor: Floor, timeline: Timeline, operation: int, option: int) -> int:
    """Places an operation, after trying each of its options if none is named. Returns the one taken."""
    details, own, soonest = timeline.details, floor.operations[operation], NEVER
    ready = arrival(floor, details, operation)
    for attempt in range(own.first if option == SOONEST else own.stop, own.stop + 1):
        draft_option(floor, timeline.placed, details, attempt if attempt < own.stop else option, ready)
        if attempt < own.stop and details.draft[0].end < soonest:
            option, soonest = attempt, details.draft[0].end
    keep_draft(floor, timeline.placed, details, ready)
    return details.draft[0].option


@inlined
def _moved_weight(floor: Floor, sweeps: Sweeps) -> float:
    """Weighs what `MoveCosts.moved` marks, for the trial list."""
    chains, moved = sweeps.chains, 0.0
    for at in range(len(chains)):
        chains[at] = 0
    for option in sweeps.trial:
        step = sweeps.steps[floor.options[option].operation]
        moved += step.weight
        if floor.options[option].machine == step.home:
            extend_chain(chains, sweeps.queues[step.home], step.place, step.weight)
    for queue in sweeps.queues:
        moved -= heaviest_chain(chains, queue, queue.size)
    return moved if moved > 1e-6 else 0.0


@inlined
def extend_chain(chains: Floats, queue: Record, place: int, weight: float) -> None:
    """Adds a machine's next operation to the heaviest chain that keeps the old order."""
    chain = heaviest_chain(chains, queue, place) + weight
    while place <= queue.size:
        chains[queue.first + place] = max(chains[queue.first + place], chain)
        place += place & -place


@inlined
def heaviest_chain(chains: Floats, queue: Record, place: int) -> float:
    heaviest = 0.0
    while place:
        heaviest, place = max(heaviest, chains[queue.first + place]), place & (place - 1)
    return heaviest


@inlined
def _accept(floor: Floor, timeline: Timeline, sweeps: Sweeps, cost: float) -> None:
    """Makes the trial the current list, and notes where the next moves should look."""
    walk = sweeps.walk[0]
    is_best, walk.cost, walk.lowest, walk.astray, walk.late = cost < walk.lowest, cost, min(cost, walk.lowest), 0, 0
    for queue in sweeps.queues:
        queue.last_place = 0
    for index in range(len(sweeps.trial)):
        option = sweeps.current[index] = sweeps.trial[index]
        if is_best:
            sweeps.best[index] = option
        operation, machine = floor.options[option].operation, floor.options[option].machine
        step, queue = sweeps.steps[operation], sweeps.queues[machine]
        step.index, step.begin = index, timeline.placed[operation].setup_start
        if machine != step.home or not 0 <= step.place - queue.last_place <= 1:
            sweeps.astray[walk.astray] = operation
            walk.astray += 1
        if machine == step.home:
            queue.last_place = step.place
    for number in range(len(floor.orders)):
        if order_end(floor, timeline, floor.orders[number]) > floor.orders[number].due:
            sweeps.late[walk.late] = number
            walk.late += 1


@inlined
def _lift(sweeps: Sweeps, operation: int, position: int, option: int) -> None:
    walk, step = sweeps.walk[0], sweeps.steps[operation]
    step.lifted_by, step.position, step.option = walk.moves, position, option
    sweeps.lifted[walk.lifted] = operation
    walk.lifted += 1


@inlined
def _propose(floor: Floor, sweeps: Sweeps) -> None:
    walk, stream, count = sweeps.walk[0], sweeps.stream, len(sweeps.current)
    kind, is_far = uniform(stream), uniform(stream) < 0.8
    is_restoring = PULLING + PUSHING <= kind < PULLING + PUSHING + RESTORING
    operation = below(stream, count)
    if walk.astray and (is_restoring or uniform(stream) < 0.25):
        operation = sweeps.astray[below(stream, walk.astray)]
    elif walk.late and uniform(stream) < (0.9 if kind < PULLING else 0.3):
        order = floor.orders[sweeps.late[below(stream, walk.late)]]
        first, stop = floor.jobs[order.first_job].first, floor.jobs[order.stop_job - 1].stop
        operation = stop - 1 if kind < PULLING / 2 else first + below(stream, stop - first)
    step, own = sweeps.steps[operation], floor.operations[operation]
    option, far = sweeps.current[step.index], int(count ** (uniform(stream) ** 0.5) + 0.5)
    walk.lead = float(NEVER)
    if kind < PULLING + PUSHING:
        if is_far:
            walk.lead = floor.unit * floor.stretch * (2 * uniform(stream) - 0.5)
        if kind < PULLING:
            _pull(floor, sweeps, operation, far)
        else:
            _lift(sweeps, operation, step.index + 1 + far, option if uniform(stream) < 0.7 else SOONEST)
    elif is_restoring and step.home != NONE:
        _restore(floor, sweeps, operation)
    else:
        near, choice = int((4 * len(floor.machines)) ** uniform(stream)), uniform(stream)
        if choice < 0.35:
            option = SOONEST if choice < 0.2 else own.first + below(stream, own.stop - own.first)
        _lift(sweeps, operation, step.index + 1 + near if uniform(stream) < 0.5 else step.index - near, option)


@inlined
def _pull(floor: Floor, sweeps: Sweeps, operation: int, distance: int) -> None:
    """Brings an operation forward, with the steps before it that would otherwise be in its way."""
    walk, steps, any_machine = sweeps.walk[0], sweeps.steps, uniform(sweeps.stream) < 0.5
    position, slot = steps[operation].index - distance, 0
    _lift(sweeps, operation, position, SOONEST if any_machine else sweeps.current[steps[operation].index])
    while slot < walk.lifted:
        before, slot = floor.extras.steps[sweeps.lifted[slot]].before, slot + 1
        for link in range(before.first, before.stop):
            other = floor.extras.lists[link]
            if steps[other].lifted_by != walk.moves and steps[other].index > position:
                _lift(sweeps, other, position, SOONEST if any_machine else sweeps.current[steps[other].index])


@inlined
def _restore(floor: Floor, sweeps: Sweeps, operation: int) -> None:
    """Puts an operation back on its old machine, as near to where it is as its old neighbours there allow."""
    step, own = sweeps.steps[operation], floor.operations[operation]
    option, earliest, latest = sweeps.current[step.index], 0, len(sweeps.current)
    for candidate in range(own.first, own.stop):
        if floor.options[candidate].machine == step.home:
            option = candidate
    for other in sweeps.steps:
        if other.home == step.home and floor.options[sweeps.current[other.index]].machine == step.home:
            if other.place == step.place - 1:
                earliest = max(earliest, other.index + 1)
            elif other.place == step.place + 1:
                latest = min(latest, other.index)
    _lift(sweeps, operation, min(max(step.index, earliest), latest), option)
