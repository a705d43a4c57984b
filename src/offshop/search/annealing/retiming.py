"""Exact evaluation for any objective and constraint: a trial change spreads only as far as times move.

A trial that spreads far is dropped if it looks like no gain, but every trial that is kept has been timed in full.
"""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Record, Records, compiled, inlined, layout, records, signed
from offshop.dispatch.placing import place, setup_time
from offshop.dispatch.shop_arrays import Floor
from offshop.search.graph import Graph, link, unlink
from offshop.support.arrays import Floats, Ints

IDLE, DELAYED, HASTENED = range(3)  # why a node waits to be retimed
FIRST_REVIEW = 16  # retimed nodes, after which a trial goes on only while it looks like a gain
MOST_MOVED = 64  # operations in one trial

TIMES = layout(node=int, start=int, end=int)
MOVED = layout(node=int, option=int, behind=int, start=int)
PENDING = layout(key=int, node=int)
LEDGER = layout(
    tardiness_price=float,  # for each weighted tick that a job ends after its due date
    overrun_price=float,  # for each tick that it ends after the deadline
    deadline=int,
    own_share=float,  # of targeted moves, those that take an operation of the costly job itself
    moved=int,  # the rows in use, in each of the trial's lists
    retimed=int,
    pending=int,
    hastened=int,  # pending nodes that may get earlier
    work=int,  # all nodes retimed so far
)


class Trial(NamedTuple):
    start: Ints  # never falls along an arc, so it orders the retiming; a moved node gets the start it aims at
    waits: np.ndarray
    price: Floats  # what a tick of delay at each node cost, when it was last worked out
    moved: Records
    retimed: Records
    pending: Records  # a heap
    ledger: Records


def new_trial(graph: Graph) -> Trial:
    count = len(graph.option)
    lists = np.empty(MOST_MOVED, MOVED), np.empty(2 * count + 16, TIMES), np.empty(count + 1, PENDING)
    return Trial(
        np.zeros(len(graph.end), np.int64),
        np.zeros(count, np.uint8),
        np.zeros(len(graph.end)),
        *lists,
        records(LEDGER, 1),
    )


@inlined
def job_cost(job: Record, ledger: Record, end: int) -> float:
    return ledger.tardiness_price * job.weight * max(end - job.due, 0) + ledger.overrun_price * max(
        end - ledger.deadline, 0
    )


@inlined
def _setup(floor: Floor, graph: Graph, node: int) -> int:
    if len(floor.setups) == 0:
        return 0
    machine, before = floor.options[graph.option[node]].machine, graph.before[node]
    family = floor.operations[before].family if before < len(graph.option) else floor.machines[machine].family
    return setup_time(floor, machine, family, floor.operations[node].family)


@inlined
def times(floor: Floor, graph: Graph, node: int) -> tuple[int, int, int]:
    free, ready = graph.end[graph.before[node]], graph.end[graph.job_before[node]]
    machine = floor.options[graph.option[node]].machine
    return place(floor, machine, free, ready, _setup(floor, graph, node), graph.duration[node])


@inlined
def retime(floor: Floor, graph: Graph, trial: Trial, node: int) -> None:
    _, trial.start[node], graph.end[node] = times(floor, graph, node)


@compiled
def move(floor: Floor, graph: Graph, trial: Trial, option: int, start: int, ahead_of_ties: bool) -> None:
    """Puts an operation where a start at that time belongs in the order of its option's machine."""
    node, count, ledger = floor.options[option].operation, len(graph.option), trial.ledger[0]
    record = trial.moved[ledger.moved]
    record.node, record.option, record.behind, record.start = (
        node,
        graph.option[node],
        graph.before[node],
        trial.start[node],
    )
    ledger.moved += 1
    behind = signed(graph.before[node]) if option == graph.option[node] else count + floor.options[option].machine
    unlink(graph, node)
    limit = start - 1 if ahead_of_ties else start
    while behind < count and trial.start[behind] > limit:
        behind = signed(graph.before[behind])
    while graph.after[behind] < count and trial.start[graph.after[behind]] <= limit:
        behind = signed(graph.after[behind])
    link(floor, graph, option, behind)
    trial.start[node] = start


@compiled
def evaluate(floor: Floor, graph: Graph, trial: Trial, limit: float) -> float:
    """The change in cost from the trial's moves; infinity as soon as it cannot stay within the limit."""
    ledger, change, review = trial.ledger[0], 0.0, FIRST_REVIEW
    for record in trial.moved[: ledger.moved]:
        for node in (record.node, signed(graph.after[record.node]), signed(graph.after[record.behind])):
            _enqueue(trial, node, signed(HASTENED))
    while ledger.pending:
        if (change > limit and ledger.hastened == 0) or ledger.retimed == len(trial.retimed):
            return np.inf
        if ledger.retimed == review:
            if change + _foreseen(floor, graph, trial) > min(limit, 0.0) - 1e-9:
                return np.inf
            review *= 3
        node = _dequeue(trial)
        old = trial.retimed[ledger.retimed]
        old.node, old.start, old.end = node, trial.start[node], graph.end[node]
        ledger.retimed += 1
        retime(floor, graph, trial, node)
        if graph.end[node] != old.end:
            reason = DELAYED if graph.end[node] > old.end else HASTENED
            _enqueue(trial, signed(graph.after[node]), reason)
            _enqueue(trial, signed(graph.job_after[node]), reason)
            if graph.job_after[node] >= len(graph.option):
                job = floor.jobs[floor.operations[node].job]
                change += job_cost(job, ledger, graph.end[node]) - job_cost(job, ledger, old.end)
    return change


@compiled
def _foreseen(floor: Floor, graph: Graph, trial: Trial) -> float:
    """A first-order estimate of what the pending nodes will still change."""
    change = 0.0
    for entry in trial.pending[: trial.ledger[0].pending]:
        if trial.price[entry.node]:
            change += trial.price[entry.node] * (times(floor, graph, entry.node)[2] - graph.end[entry.node])
    return change


@compiled
def reprice(floor: Floor, graph: Graph, trial: Trial, decisions: Ints) -> None:
    """Hands the cost of each job's delay back along the chain of operations that causes it."""
    for node in range(len(trial.price)):
        trial.price[node] = 0.0
    for job in floor.jobs:
        end = graph.end[job.stop - 1]
        trial.price[job.stop - 1] = job_cost(job, trial.ledger[0], end + 1) - job_cost(job, trial.ledger[0], end)
    for index in range(len(decisions) - 1, -1, -1):
        node = floor.options[decisions[index]].operation
        trial.price[graph.before[node] if waits_for_machine(floor, graph, node) else graph.job_before[node]] += (
            trial.price[node]
        )


@inlined
def waits_for_machine(floor: Floor, graph: Graph, node: int) -> bool:
    return graph.end[graph.before[node]] + _setup(floor, graph, node) >= graph.end[graph.job_before[node]]


@compiled
def settle(floor: Floor, graph: Graph, trial: Trial, keep: bool) -> None:
    """Ends the trial, undoing it unless it is kept."""
    ledger = trial.ledger[0]
    if not keep:
        for index in range(ledger.retimed - 1, -1, -1):
            old = trial.retimed[index]
            trial.start[old.node], graph.end[old.node] = old.start, old.end
        for index in range(ledger.moved - 1, -1, -1):
            record = trial.moved[index]
            unlink(graph, record.node)
            link(floor, graph, record.option, record.behind)
            trial.start[record.node] = record.start
        for entry in trial.pending[: ledger.pending]:
            trial.waits[entry.node] = IDLE
    ledger.work += ledger.retimed + 1
    ledger.moved = ledger.retimed = ledger.pending = ledger.hastened = 0


@inlined
def _enqueue(trial: Trial, node: int, reason: int) -> None:
    if node >= len(trial.waits) or trial.waits[node] >= reason:
        return
    ledger, heap = trial.ledger[0], trial.pending
    ledger.hastened += reason == HASTENED
    if trial.waits[node] == IDLE:
        hole, key = ledger.pending, trial.start[node]
        ledger.pending += 1
        while hole and heap[(hole - 1) >> 1].key > key:
            heap[hole] = heap[(hole - 1) >> 1]
            hole = (hole - 1) >> 1
        heap[hole].key, heap[hole].node = key, node
    trial.waits[node] = reason


@inlined
def _dequeue(trial: Trial) -> int:
    ledger, heap = trial.ledger[0], trial.pending
    ledger.pending -= 1
    node, last, hole = heap[0].node, ledger.pending, 0
    while 2 * hole + 1 < last:
        child = 2 * hole + 1
        child += heap[child + 1].key < heap[child].key
        if heap[last].key <= heap[child].key:
            break
        heap[hole] = heap[child]
        hole = child
    heap[hole] = heap[last]
    ledger.hastened -= trial.waits[node] == HASTENED
    trial.waits[node] = IDLE
    return node
