"""The random moves of the annealer. Moving an operation drags along the steps of its job that are in the way."""

from offshop.dispatch.compiling import compiled, inlined, signed
from offshop.dispatch.random import Stream, below, uniform
from offshop.dispatch.shop_arrays import Floor
from offshop.search.annealing.retiming import MOST_MOVED, Trial, job_cost, move, waits_for_machine
from offshop.search.graph import Graph, Nodes

TARGETED = 0.85  # the share of moves that start from an operation whose waiting costs something
REASSIGNING = 0.25
FARTHEST = 30  # places that an operation jumps


@compiled
def propose(floor: Floor, graph: Graph, trial: Trial, stream: Stream) -> bool:
    """Makes a trial's moves. False if they must be undone unseen."""
    node, targeted = below(stream, len(graph.option)), uniform(stream) < TARGETED
    if targeted:
        node = _delayed_node(floor, graph, trial, stream, node)
    if floor.operations[node].stop - floor.operations[node].first > 1 and uniform(stream) < REASSIGNING:
        return _reassign(floor, graph, trial, stream, node)
    reach, earlier = int(FARTHEST ** (uniform(stream) ** 2)), uniform(stream) < 0.5
    if targeted and not earlier:  # then it is one of those ahead that gives way
        node = _walk(graph.before, node, 1 + below(stream, reach), len(graph.option))
    return _resequence(floor, graph, trial, stream, (node, reach, earlier))


@inlined
def _reassign(floor: Floor, graph: Graph, trial: Trial, stream: Stream, node: int) -> bool:
    """To another machine, from which a neighbour may come over in exchange."""
    operation, home, old_start = (
        floor.operations[node],
        floor.options[graph.option[node]].machine,
        trial.start[node],
    )
    option = operation.first + below(stream, operation.stop - operation.first - 1)
    option += option >= graph.option[node]
    sooner = int((old_start - graph.end[graph.job_before[node]]) * uniform(stream) ** 6)
    if not _shift(floor, graph, trial, (option, old_start - sooner, True, False)):
        return False
    other = signed(graph.after[node] if uniform(stream) < 0.5 else graph.before[node])
    if other < len(graph.option) and uniform(stream) < 0.6:
        for back in range(floor.operations[other].first, floor.operations[other].stop):
            if floor.options[back].machine == home:
                return _shift(floor, graph, trial, (back, old_start, True, False))
    return True


@inlined
def _resequence(floor: Floor, graph: Graph, trial: Trial, stream: Stream, jump: tuple[int, int, bool]) -> bool:
    """Some places along its machine, or on to the next of its family. The last one passed may take its place."""
    node, reach, earlier = jump
    links, count, family = (
        graph.before if earlier else graph.after,
        len(graph.option),
        floor.operations[node].family,
    )
    other = _walk(links, node, reach, count)
    if family >= 0 and uniform(stream) < 0.3:
        for _ in range(FARTHEST):
            if links[other] >= count or floor.operations[links[other]].family == family:
                break
            other = signed(links[other])
    old_start, roomy = trial.start[node], not earlier or uniform(stream) < 0.7
    if other == node or not _shift(floor, graph, trial, (graph.option[node], trial.start[other], earlier, roomy)):
        return False
    if reach > 1 and uniform(stream) < 0.25:
        return _shift(floor, graph, trial, (graph.option[other], old_start, not earlier, True))
    return True


@inlined
def _walk(links: Nodes, node: int, steps: int, count: int) -> int:
    for _ in range(steps):
        if links[node] < count:
            node = signed(links[node])
    return node


@inlined
def _delayed_node(floor: Floor, graph: Graph, trial: Trial, stream: Stream, fallback: int) -> int:
    """An operation that waits for its machine: one of a costly job's own, or one on the chain that delays it."""
    for _ in range(8):
        job = floor.jobs[below(stream, len(floor.jobs))]
        node = job.stop - 1
        if job_cost(job, trial.ledger[0], graph.end[node]) > 0:
            own = uniform(stream) < trial.ledger[0].own_share
            stopping = 0.4 if own else 0.2 * uniform(stream) ** 2
            while node < len(graph.option):
                waits = waits_for_machine(floor, graph, node)
                if waits:
                    fallback = node
                    if uniform(stream) < stopping:
                        break
                node = signed(graph.before[node] if waits and not own else graph.job_before[node])
            break
    return fallback


@compiled
def _shift(floor: Floor, graph: Graph, trial: Trial, target: tuple[int, int, bool, bool]) -> bool:
    """Starts must rise strictly between a moved operation and its job's other steps: that rules out cycles.

    With `roomy`, those steps are also moved where they would only overlap it.
    """
    option, start, earlier, roomy = target
    moved, count, ledger = floor.options[option].operation, len(graph.option), trial.ledger[0]
    if ledger.moved == MOST_MOVED:
        return False
    move(floor, graph, trial, option, start, earlier)
    for backward in (True, False):
        node, links = moved, graph.job_before if backward else graph.job_after
        while links[node] < count:
            step = signed(links[node])
            room = max(graph.duration[step if backward else node], 1)
            gap = trial.start[node] - trial.start[step] if backward else trial.start[step] - trial.start[node]
            if gap >= (room if roomy else 1):
                break
            if ledger.moved == MOST_MOVED:
                return False
            move(
                floor,
                graph,
                trial,
                graph.option[step],
                trial.start[node] + (-room if backward else room),
                backward,
            )
            node = step
    return True
