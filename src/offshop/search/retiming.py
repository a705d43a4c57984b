"""Exact evaluation for any objective and constraint: a trial change spreads only as far as times move."""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Record, Records, compiled, inlined, layout, records
from offshop.dispatch.floor import Floor
from offshop.dispatch.placing import place, setup_time
from offshop.search.graph import Graph, link, unlink
from offshop.shop.arrays import Ints

IDLE, DELAYED, HASTENED = range(3)  # why a node waits to be retimed
MOST_MOVED = 64  # operations in one trial

TIMES = layout(node=int, start=int, end=int)
MOVED = layout(node=int, option=int, behind=int, start=int)
PENDING = layout(key=int, node=int)
LEDGER = layout(
    # A job that ends at time c costs tardiness_price x weight x its lateness + overrun_price x (c - deadline, if positive).
    tardiness_price=float,
    overrun_price=float,
    deadline=int,
    moved=int,  # the rows in use, in each of the trial's lists
    retimed=int,
    pending=int,
    hastened=int,  # pending nodes that may get earlier
    work=int,  # all nodes retimed so far
)


class Trial(NamedTuple):
    start: Ints  # never falls along an arc, so it orders the retiming; a moved node gets the start it aims at
    waits: np.ndarray
    moved: Records
    retimed: Records
    pending: Records  # a heap
    ledger: Records


def new_trial(graph: Graph) -> Trial:
    count = len(graph.option)
    lists = np.empty(MOST_MOVED, MOVED), np.empty(2 * count + 16, TIMES), np.empty(count + 1, PENDING)
    return Trial(np.zeros(len(graph.end), np.int64), np.zeros(count, np.uint8), *lists, records(LEDGER, 1))


@inlined
def job_cost(job: Record, ledger: Record, end: int) -> float:
    return ledger.tardiness_price * job.weight * max(end - job.due, 0) + ledger.overrun_price * max(end - ledger.deadline, 0)


@inlined
def retime(floor: Floor, graph: Graph, trial: Trial, node: int) -> None:
    machine, before = floor.options[graph.option[node]].machine, graph.before[node]
    family = floor.operations[before].family if before < len(graph.option) else floor.machines[machine].family
    setup = setup_time(floor, machine, family, floor.operations[node].family)
    times = place(floor, machine, graph.end[before], graph.end[graph.job_before[node]], setup, graph.duration[node])
    _, trial.start[node], graph.end[node] = times


@compiled
def move(floor: Floor, graph: Graph, trial: Trial, option: int, start: int, ahead_of_ties: bool) -> None:
    """Puts an operation where a start at that time belongs in the order of its option's machine."""
    node, count, ledger = floor.options[option].operation, len(graph.option), trial.ledger[0]
    record = trial.moved[ledger.moved]
    record.node, record.option, record.behind, record.start = node, graph.option[node], graph.before[node], trial.start[node]
    ledger.moved += 1
    behind = np.int64(graph.before[node]) if option == graph.option[node] else count + floor.options[option].machine
    unlink(graph, node)
    limit = start - 1 if ahead_of_ties else start
    while behind < count and trial.start[behind] > limit:
        behind = np.int64(graph.before[behind])
    while graph.after[behind] < count and trial.start[graph.after[behind]] <= limit:
        behind = np.int64(graph.after[behind])
    link(floor, graph, option, behind)
    trial.start[node] = start


@compiled
def evaluate(floor: Floor, graph: Graph, trial: Trial, limit: float) -> float:
    """The change in cost from the trial's moves; infinity as soon as it cannot stay within the limit."""
    ledger, change = trial.ledger[0], 0.0
    for record in trial.moved[: ledger.moved]:
        for node in (record.node, np.int64(graph.after[record.node]), np.int64(graph.after[record.behind])):
            _enqueue(trial, node, np.int64(HASTENED))
    while ledger.pending:
        if (change > limit and ledger.hastened == 0) or ledger.retimed == len(trial.retimed):
            return np.inf
        node = _dequeue(trial)
        old = trial.retimed[ledger.retimed]
        old.node, old.start, old.end = node, trial.start[node], graph.end[node]
        ledger.retimed += 1
        retime(floor, graph, trial, node)
        if graph.end[node] != old.end:
            reason = DELAYED if graph.end[node] > old.end else HASTENED
            _enqueue(trial, np.int64(graph.after[node]), reason)
            _enqueue(trial, np.int64(graph.job_after[node]), reason)
            if graph.job_after[node] >= len(graph.option):
                job = floor.jobs[floor.operations[node].job]
                change += job_cost(job, ledger, graph.end[node]) - job_cost(job, ledger, old.end)
    return change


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
