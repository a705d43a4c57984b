"""A schedule as job chains and machine orders, which local search rewires."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from offshop.dispatch.compiling import Records, compiled, inlined
from offshop.dispatch.shop_arrays import Floor
from offshop.shop import Shop
from offshop.support.arrays import Ints

Nodes = NDArray[np.uint32]  # unsigned, so that compiled code need not test for negative indices


class Graph(NamedTuple):
    """The nodes are the operations, then one for each machine, then one for each job.

    The extra nodes close each chain into a ring. They end when the machine is available or the job released.
    """

    job_before: Nodes
    job_after: Nodes
    before: Nodes  # on the machine
    after: Nodes
    option: Ints  # (operations,)
    duration: Ints
    end: Ints


class HasOptions(Protocol):
    @property
    def options(self) -> Records: ...


def new_graph(shop: Shop) -> Graph:
    count = shop.operations + shop.machines + shop.jobs
    job_nodes = np.arange(count - shop.jobs, count)
    job_before, job_after = np.arange(count) - 1, np.arange(count) + 1
    first, last = shop.first_operation[:-1], shop.first_operation[1:] - 1
    job_before[first], job_after[last], job_before[job_nodes], job_after[job_nodes] = (
        job_nodes,
        job_nodes,
        last,
        first,
    )
    return Graph(
        job_before.astype(np.uint32),
        job_after.astype(np.uint32),
        np.zeros(count, np.uint32),
        np.zeros(count, np.uint32),
        np.zeros(shop.operations, np.int64),
        np.zeros(count, np.int64),
        np.concatenate((np.zeros(shop.operations, np.int64), shop.available, shop.release)),
    )


@inlined
def unlink(graph: Graph, node: int) -> None:
    graph.after[graph.before[node]] = graph.after[node]
    graph.before[graph.after[node]] = graph.before[node]


@inlined
def link(floor: HasOptions, graph: Graph, option: int, behind: int) -> None:
    """Runs an operation as that option, right behind a node of its machine."""
    node = floor.options[option].operation
    graph.option[node], graph.duration[node] = option, floor.options[option].duration
    graph.before[node], graph.after[node] = behind, graph.after[behind]
    graph.before[graph.after[behind]] = node
    graph.after[behind] = node


@compiled
def wire(floor: Floor, graph: Graph, decisions: Ints) -> None:
    operations = len(graph.option)
    for node in range(operations, operations + len(floor.machines)):
        graph.before[node] = graph.after[node] = node
    for option in decisions:
        link(floor, graph, option, graph.before[operations + floor.options[option].machine])


@inlined
def makespan(floor: Floor, graph: Graph) -> int:
    longest = 0
    for last in graph.job_before[len(graph.option) + len(floor.machines) :]:
        longest = max(longest, graph.end[last])
    return longest
