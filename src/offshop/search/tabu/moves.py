"""The moves of the tabu search: within the blocks of a critical path (N7), and to other machines."""

from offshop.dispatch.compiling import compiled, inlined, signed, unsigned
from offshop.search.tabu.estimates import Stretch, join, longest_through, stretch_of
from offshop.search.tabu.graph import Graph, Nodes
from offshop.search.tabu.network import Network
from offshop.search.tabu.paths import Paths, is_inside, may_reach, trace_critical_path
from offshop.search.tabu.tabu_list import FORBIDDEN, Memory, forbid_undoing, is_forbidden, offer


@inlined
def pick_move(network: Network, graph: Graph, paths: Paths, memory: Memory, last: int) -> bool:
    """Picks the best move on a longest path to a node, and forbids undoing it. Says whether there is any."""
    status = memory.status[0]
    status.iteration += 1
    status.estimate, status.ties = FORBIDDEN, 0
    path = paths.critical[trace_critical_path(graph, paths, last, memory.stream) :]
    _offer_block_moves(graph, paths, memory, path)
    if len(network.options) > len(graph.option):
        _offer_machine_moves(network, graph, paths, memory, path)
    if status.ties:
        forbid_undoing(graph, memory, network.options[status.option].operation, path)
    return status.ties > 0


@inlined
def _offer_block_moves(graph: Graph, paths: Paths, memory: Memory, path: Nodes) -> None:
    """Offers the moves that change the first or last operation of a block, since no others shorten the path.

    A block is a stretch of the path on one machine.
    """
    low = 0
    while low < len(path):
        high = low
        while high + 1 < len(path) and graph.after[path[high]] == path[high + 1]:
            high += 1
        if high > low:
            start = graph.end[path[low]] - graph.duration[path[low]]
            at_front = low > 0 or start > graph.end[graph.before[path[low]]]
            at_back = (
                high + 1 < len(path) or paths.rest[graph.job_after[path[high]]] > paths.rest[graph.after[path[high]]]
            )
            if at_front:
                _offer_front_moves(graph, paths, memory, path, low, high)
            if at_back and not (at_front and high == low + 1):
                _offer_back_moves(graph, paths, memory, path, low, high)
        low = high + 1


@inlined
def _offer_front_moves(graph: Graph, paths: Paths, memory: Memory, path: Nodes, low: int, high: int) -> None:
    first, inner = stretch_of(graph, paths, path[low]), stretch_of(graph, paths, path[low + 1])
    _offer_shift(graph, paths, memory, path, join(inner, first), (low, low + 1, True))
    for index in range(low + 2, high + 1):
        other = stretch_of(graph, paths, path[index])
        _offer_shift(graph, paths, memory, path, join(other, join(first, inner)), (low, index, False))
        inner = join(inner, other)
        _offer_shift(graph, paths, memory, path, join(inner, first), (low, index, True))


@inlined
def _offer_back_moves(graph: Graph, paths: Paths, memory: Memory, path: Nodes, low: int, high: int) -> None:
    last, inner = stretch_of(graph, paths, path[high]), stretch_of(graph, paths, path[high - 1])
    _offer_shift(graph, paths, memory, path, join(last, inner), (high - 1, high, True))
    for index in range(high - 2, low - 1, -1):
        other = stretch_of(graph, paths, path[index])
        _offer_shift(graph, paths, memory, path, join(join(inner, last), other), (index, high, True))
        inner = join(other, inner)
        _offer_shift(graph, paths, memory, path, join(last, inner), (index, high, False))


@inlined
def _offer_shift(
    graph: Graph, paths: Paths, memory: Memory, path: Nodes, shifted: Stretch, shift: tuple[int, int, bool]
) -> None:
    """Offers to put the first of path[low..high] behind the last (forward), or the last ahead of the first."""
    low, high, forward = shift
    first, last = path[unsigned(low)], path[unsigned(high)]
    estimate = longest_through(graph, paths, shifted, first, last)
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
def _offer_machine_moves(network: Network, graph: Graph, paths: Paths, memory: Memory, path: Nodes) -> None:
    """Offers each critical operation the places on its other machines that cannot close a circle."""
    status = memory.status[0]
    for machine in range(len(memory.cursor)):
        memory.cursor[machine] = paths.entries[machine]
    for node in path:
        previous, following = graph.job_before[node], graph.job_after[node]
        head, tail = graph.end[previous], paths.rest[following]
        bypass = graph.end[graph.before[node]] + paths.rest[graph.after[node]]
        for option in range(network.first_option[node], network.first_option[node + 1]):
            machine, duration = network.options[option].machine, network.options[option].duration
            if option == graph.option[node] or head + duration + tail > status.estimate:
                continue
            forbidden = memory.option_until[option] > status.iteration
            # Heads only grow along the path, so no machine is walked twice to pass what ends before them.
            behind = memory.cursor[machine]
            while is_inside(paths, graph.after[behind]) and graph.end[graph.after[behind]] <= head:
                behind = graph.after[behind]
            memory.cursor[machine] = behind
            while not may_reach(graph, paths, following, behind):
                ahead, end = graph.after[behind], max(head, graph.end[behind]) + duration
                estimate = max(end + max(tail, paths.rest[ahead]), bypass)
                if estimate <= status.estimate and not may_reach(graph, paths, ahead, previous):
                    offer(memory, estimate, forbidden, (option, signed(behind), 0, 0))
                if not is_inside(paths, ahead) or paths.rest[ahead] <= tail or end + tail > status.estimate:
                    break
                behind = ahead
