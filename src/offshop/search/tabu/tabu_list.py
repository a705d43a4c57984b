"""What a tabu search remembers: forbidden moves, and the best move offered in this iteration."""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, inlined, layout, records, signed
from offshop.dispatch.random import Stream, below
from offshop.search.tabu.graph import Graph, Nodes
from offshop.search.tabu.network import Network
from offshop.support.arrays import Ints

ARC_SLOTS = 2**13  # arcs are hashed, since a matrix would be quadratic; a collision only forbids a move
FORBIDDEN = 2**62
STATUS = layout(
    iteration=int,
    best=int,  # the shortest that the longest path has been since the memory was cleared
    tenure=int,  # for how many iterations a move may not be undone, at least
    tenure_spread=int,
    option_tenure=int,  # likewise for a change of machine
    estimate=int,  # of the move picked so far
    ties=int,
    option=int,
    behind=int,
    passed_first=int,  # the stretch of the critical path that the moved operation passes
    passed_stop=int,
)


class Memory(NamedTuple):
    arc_until: Ints  # the iteration until which one operation may not be put before another
    option_until: Ints
    cursor: Nodes  # (machines,) how far the search for places has come on each
    status: Records
    stream: Stream


def new_memory(network: Network, tenure: int) -> Memory:
    status = records(STATUS, 1, tenure=tenure, tenure_spread=9, option_tenure=8)
    arrays = (
        np.zeros(ARC_SLOTS, np.int64),
        np.zeros(len(network.options), np.int64),
        np.zeros(len(network.rings), np.uint32),
    )
    return Memory(*arrays, status, np.zeros(1, np.uint64))


def clear(memory: Memory, stream: Stream) -> None:
    memory.arc_until[:], memory.option_until[:], memory.stream[:] = 0, 0, stream
    memory.status["iteration"], memory.status["best"] = 0, FORBIDDEN


@inlined
def _slot(first: int, second: int) -> np.uint64:
    return np.uint64(((signed(first) * 40503 + signed(second)) * 2654435761 >> 13) & (ARC_SLOTS - 1))


@inlined
def is_forbidden(memory: Memory, node: int, passed: Nodes, forward: bool) -> bool:
    for other in passed:
        if memory.arc_until[_slot(other, node) if forward else _slot(node, other)] > memory.status[0].iteration:
            return True
    return False


@inlined
def offer(memory: Memory, estimate: int, forbidden: bool, move: tuple[int, int, int, int]) -> None:
    """Keeps a random one of the best moves. Forbidden ones tie for last, unless they promise a new best."""
    status = memory.status[0]
    if forbidden and estimate >= status.best:
        estimate = FORBIDDEN
    if estimate <= status.estimate:
        status.ties = status.ties + 1 if estimate == status.estimate else 1
        if status.ties == 1 or below(memory.stream, status.ties) == 0:
            status.estimate = estimate
            status.option, status.behind, status.passed_first, status.passed_stop = move


@inlined
def forbid_undoing(graph: Graph, memory: Memory, node: int, path: Nodes) -> None:
    """Forbids undoing the picked move, which must not have been made yet."""
    status = memory.status[0]
    if status.option != graph.option[node]:
        memory.option_until[graph.option[node]] = (
            status.iteration + status.option_tenure + below(memory.stream, status.option_tenure)
        )
        return
    until = status.iteration + status.tenure + below(memory.stream, status.tenure_spread)
    forward = path[status.passed_stop - 1] == status.behind
    for other in path[status.passed_first : status.passed_stop]:
        memory.arc_until[_slot(node, other) if forward else _slot(other, node)] = until
