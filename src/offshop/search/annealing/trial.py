"""A trial: some nodes move, the change spreads only as far as times change, and all is kept or undone.

The stretches of the rings that changed are retimed first. Most trials end there, because the prices of the nodes
next to them show that they cost too much. A trial that is kept was timed in full.
"""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Record, Records, compiled, inlined, layout, records, signed, unsigned
from offshop.search.annealing.network import TIMES, Index, Network, link, retime, unlink
from offshop.support.arrays import Ints

IDLE, SHIFTED, REWIRED = range(3)  # why a node is pending: a node before it has a new end, or is another one
MOST_MOVED = 64  # nodes in one trial

MOVED = layout(node=Index, option=Index, behind=Index, key=float)
RETIMED = layout(node=Index, times=TIMES)
PENDING = layout(key=float, node=Index)
TALLY = layout(
    moved=int,  # the rows in use, in each of the trial's lists
    retimed=int,
    first_pending=int,
    stop_pending=int,
    deferred=int,
    is_local=bool,  # only the rewired stretches of the rings are being retimed so far
    foreseen=float,  # what the pending nodes are expected to cost
    setups=int,  # the change in setup time
    patience=int,  # the nodes retimed, after which a trial goes on only while it looks like a gain
    work=int,  # all nodes retimed so far
)


class Trial(NamedTuple):
    moved: Records  # as they were before
    retimed: Records  # likewise
    pending: Records  # sorted by key
    deferred: np.ndarray  # pending nodes that wait while the trial is local
    rewired: Ints  # for each machine, its pending nodes with that reason
    tally: Records


def new_trial(net: Network) -> Trial:
    most = 2 * len(net.nodes) + 4 * MOST_MOVED
    lists = np.empty(MOST_MOVED, MOVED), np.empty(most, RETIMED), np.empty(most + len(net.nodes), PENDING)
    return Trial(*lists, np.empty(len(net.nodes), Index), np.zeros(len(net.machines), np.int64), records(TALLY, 1))


@compiled
def move(net: Network, trial: Trial, option: int, key: float, near: int) -> bool:
    """Puts an operation where that key belongs on its option's machine, looking from a node of that machine."""
    tally, number = trial.tally[0], net.options[unsigned(option)].node
    if tally.moved == MOST_MOVED:
        return False
    node, was, behind = net.nodes[number], trial.moved[unsigned(tally.moved)], Index(near)
    was.node, was.option, was.behind, was.key = number, node.option, node.before, node.times.key
    tally.moved += 1
    behind = node.before if behind == number else behind
    unlink(net, node)
    while behind < net.first_ring and net.nodes[behind].times.key > key:
        behind = net.nodes[behind].before
    while net.nodes[behind].after < net.first_ring and net.nodes[net.nodes[behind].after].times.key <= key:
        behind = net.nodes[behind].after
    link(net, option, signed(behind))
    node.times.key = key
    return True


@inlined
def evaluate(net: Network, trial: Trial, limit: float) -> float:
    """Finds the change in cost from the trial's moves; infinity once it looks set to exceed the limit."""
    tally, change = trial.tally[0], 0.0
    tally.is_local = True
    for was in trial.moved[: tally.moved]:
        for number in (was.node, net.nodes[was.node].after, net.nodes[was.behind].after):
            node = net.nodes[number]
            if node.is_member and node.pending != REWIRED:
                _enqueue(net, trial, number)
                node.pending, node.shift = REWIRED, 0.0
                trial.rewired[node.machine] += 1
    while True:
        is_through = tally.first_pending == tally.stop_pending
        if is_through and not tally.deferred:
            return change
        looks_dear = change + tally.foreseen > (limit if tally.retimed < tally.patience else -1e-9)
        if (looks_dear and (is_through or not tally.is_local)) or tally.retimed == len(trial.retimed):
            return np.inf
        if is_through:
            for number in trial.deferred[: tally.deferred]:
                _enqueue(net, trial, number)
            tally.is_local, tally.deferred = False, 0
        number = trial.pending[unsigned(tally.first_pending)].node
        node, was = net.nodes[number], trial.retimed[unsigned(tally.retimed)]
        tally.first_pending += 1
        tally.retimed += 1
        trial.rewired[node.machine] -= node.pending == REWIRED
        tally.foreseen -= node.price * node.shift
        node.pending, was.node, was.times = IDLE, number, node.times
        retime(net, node)
        change += node.times.cost - was.times.cost
        tally.setups += node.times.setup - was.times.setup
        if node.times.end != was.times.end or node.times.work != was.times.work or node.times.key != was.times.key:
            _pass_on(net, trial, number, was.times)


@inlined
def _pass_on(net: Network, trial: Trial, number: int, was: Record) -> None:
    """Has the nodes that follow a retimed one retimed too, unless they have room for the change."""
    node = net.nodes[number]
    times, following = node.times, net.nodes[node.after]
    if following.is_member:
        overlap = times.work + following.times.setup + following.run - following.times.work
        if following.times.cause == number or overlap > 0 or times.end > following.times.key:
            _expect(net, trial, node.after, overlap if following.times.cause == number else max(overlap, 0))
    for arc in range(node.first_out, node.stop_out):
        following = net.nodes[net.arcs[arc].node]
        if following.is_member:
            overlap = times.end + net.arcs[arc].lag - following.times.key
            if following.times.cause == number:
                _expect(net, trial, net.arcs[arc].node, _shift(node, was))
            elif overlap > 0:
                _expect(net, trial, net.arcs[arc].node, min(overlap - following.times.setup, _shift(node, was)))


@inlined
def _shift(node: Record, was: Record) -> int:
    """Guesses how far a node's end has moved, leaving out closed time."""
    by_clock, by_work = node.times.end - was.end, node.times.work - was.work
    return by_work if 0 < by_work < by_clock or by_clock < by_work < 0 else by_clock


@inlined
def _expect(net: Network, trial: Trial, number: int, shift: float) -> None:
    """Makes a node pending, with the change that its end is expected to see."""
    node, tally = net.nodes[number], trial.tally[0]
    if node.pending != IDLE:
        tally.foreseen -= node.price * node.shift
        shift = max(shift, node.shift)
    elif tally.is_local and not trial.rewired[node.machine]:
        trial.deferred[unsigned(tally.deferred)] = number
        tally.deferred += 1
    else:
        _enqueue(net, trial, number)
    node.pending, node.shift = max(node.pending, SHIFTED), shift
    tally.foreseen += node.price * shift


@inlined
def _enqueue(net: Network, trial: Trial, number: int) -> None:
    tally, key, queue = trial.tally[0], net.nodes[number].times.key, trial.pending
    hole = tally.stop_pending
    while hole > tally.first_pending and queue[unsigned(hole - 1)].key > key:
        queue[unsigned(hole)] = queue[unsigned(hole - 1)]
        hole -= 1
    queue[unsigned(hole)].key, queue[unsigned(hole)].node = key, number
    tally.stop_pending += 1


@inlined
def settle(net: Network, trial: Trial, keep: bool) -> None:
    """Ends the trial, undoing it unless it is kept."""
    tally = trial.tally[0]
    if not keep:
        for entry in trial.pending[tally.first_pending : tally.stop_pending]:
            net.nodes[entry.node].pending, trial.rewired[net.nodes[entry.node].machine] = IDLE, 0
        for number in trial.deferred[: tally.deferred]:
            net.nodes[number].pending = IDLE
        for index in range(tally.retimed - 1, -1, -1):
            retimed = trial.retimed[unsigned(index)]
            net.nodes[retimed.node].times = retimed.times
        for index in range(tally.moved - 1, -1, -1):
            was = trial.moved[unsigned(index)]
            unlink(net, net.nodes[was.node])
            link(net, signed(was.option), signed(was.behind))
            net.nodes[was.node].times.key = was.key
    tally.work += tally.retimed + 2
    tally.moved = tally.retimed = tally.first_pending = tally.stop_pending = tally.deferred = tally.setups = 0
    tally.foreseen = 0.0
