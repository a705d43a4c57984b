"""The random moves of the annealer. Moving an operation drags along the steps of its job that are in the way."""

import numpy as np

from offshop.dispatch.chance import Stream, below, uniform
from offshop.dispatch.compiling import compiled, inlined
from offshop.dispatch.floor import Floor
from offshop.search.graph import Graph, Nodes
from offshop.search.retiming import MOST_MOVED, Trial, job_cost, move
from offshop.shop.arrays import Floats


@compiled
def propose(floor: Floor, graph: Graph, trial: Trial, stream: Stream, T: Floats) -> int:
    """Makes a trial's moves. Returns False if they must be undone unseen."""
    count = len(graph.option)
    node = below(stream, count)
    targeted = uniform(stream) < T[0]
    if targeted:
        node = _delayed_node(floor, graph, trial, stream, node)
    operation, draw = floor.operations[node], uniform(stream)
    reach = int(T[1] ** (uniform(stream) ** T[2]))
    kind = 0
    if operation.stop - operation.first > 1 and draw < T[3]:
        option = operation.first + below(stream, operation.stop - operation.first - 1)
        option += option >= graph.option[node]
        ready = graph.end[graph.job_before[node]]
        start = trial.start[node] if uniform(stream) < 0.5 else ready + int((trial.start[node] - ready) * uniform(stream) ** 0.3)
        old_machine, old_start = floor.options[graph.option[node]].machine, trial.start[node]
        if not _shift(floor, graph, trial, option, start, True, False):
            return -1
        if uniform(stream) < 0.5:
            other = np.int64(graph.after[node] if uniform(stream) < 0.5 else graph.before[node])
            if other < count:
                for back in range(floor.operations[other].first, floor.operations[other].stop):
                    if floor.options[back].machine == old_machine:
                        return 1 + 8 * targeted if _shift(floor, graph, trial, back, old_start, True, False) else -1
        return 0 + 8 * targeted
    earlier = uniform(stream) < 0.5
    if targeted and not earlier:
        node = _walk(graph.before, node, 1 + below(stream, reach), count)
    links = graph.before if earlier else graph.after
    other = _walk(links, node, reach, count)
    kind = 2 + earlier
    if operation.family >= 0 and uniform(stream) < T[4]:
        for _ in range(30):
            if links[other] >= count or floor.operations[links[other]].family == floor.operations[node].family:
                break
            other = np.int64(links[other])
        kind = 4
    if other == node:
        return -1
    start, own_start = trial.start[other], trial.start[node]
    if not _shift(floor, graph, trial, graph.option[node], start, earlier, not earlier or uniform(stream) < T[5]):
        return -1
    if reach > 1 and uniform(stream) < T[6]:
        return 5 + 8 * targeted if _shift(floor, graph, trial, graph.option[other], own_start, not earlier, True) else -1
    return kind + 8 * targeted


@inlined
def _walk(links: Nodes, node: int, steps: int, count: int) -> int:
    for _ in range(steps):
        if links[node] < count:
            node = np.int64(links[node])
    return node


@inlined
def _delayed_node(floor: Floor, graph: Graph, trial: Trial, stream: Stream, fallback: int) -> int:
    """An operation that waits for its machine, on the chain of causes that makes some job cost something."""
    for _ in range(8):
        job = floor.jobs[below(stream, len(floor.jobs))]
        node = job.stop - 1
        if job_cost(job, trial.ledger[0], graph.end[node]) > 0:
            own = uniform(stream) < 0.7
            while node < len(graph.option):
                waited = graph.end[graph.before[node]] >= graph.end[graph.job_before[node]]
                if waited:
                    fallback = node
                    if uniform(stream) < (0.4 if own else 0.1):
                        break
                node = np.int64(graph.before[node] if waited and not own else graph.job_before[node])
            break
    return fallback


@compiled
def _shift(floor: Floor, graph: Graph, trial: Trial, option: int, start: int, earlier: bool, roomy: bool) -> bool:
    """Starts must rise strictly between a moved operation and its job's other steps: that rules out cycles.

    With `roomy`, those steps are also moved where they would only overlap it.
    """
    moved, count, ledger = floor.options[option].operation, len(graph.option), trial.ledger[0]
    if ledger.moved == MOST_MOVED or (earlier and start < floor.jobs[floor.operations[moved].job].release):
        return False
    move(floor, graph, trial, option, start, earlier)
    for backward in (True, False):
        node = moved
        while (step := np.int64(graph.job_before[node] if backward else graph.job_after[node])) < count:
            room = max(graph.duration[step if backward else node], 1)
            gap = trial.start[node] - trial.start[step] if backward else trial.start[step] - trial.start[node]
            if gap >= (room if roomy else 1):
                break
            if ledger.moved == MOST_MOVED:
                return False
            move(floor, graph, trial, graph.option[step], trial.start[node] + (-room if backward else room), backward)
            node = step
    return True
