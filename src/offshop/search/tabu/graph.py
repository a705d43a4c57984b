"""A schedule as the arcs of jobs and of machine orders, which the search rewires."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from offshop.dispatch.compiling import Records, inlined
from offshop.support.arrays import Ints

Nodes = NDArray[np.uint32]  # unsigned, so that compiled code need not test for negative indices


class Graph(NamedTuple):
    """Each array is by node. The operations come first; `network` says what the other nodes are."""

    job_before: Nodes
    job_after: Nodes
    before: Nodes  # on the machine
    after: Nodes
    option: Ints  # of the operations alone
    duration: Ints
    end: Ints


@inlined
def take_out(graph: Graph, node: int) -> None:
    """Takes an operation off its machine."""
    graph.after[graph.before[node]] = graph.after[node]
    graph.before[graph.after[node]] = graph.before[node]


@inlined
def insert(options: Records, graph: Graph, option: int, behind: int) -> None:
    """Runs an operation as that option, right behind a node of its machine."""
    node = options[option].operation
    graph.option[node], graph.duration[node] = option, options[option].duration
    graph.before[node], graph.after[node] = behind, graph.after[behind]
    graph.before[graph.after[behind]] = node
    graph.after[behind] = node
