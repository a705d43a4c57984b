"""A shop as the tabu search sees it: nodes with at most two predecessors and two successors each.

The nodes are the operations, then one for each machine, then one for each job, and then whatever more the shop needs.
A *link* is a node on no machine: a wait, a fork with a second successor in `after`, or a join with a second
predecessor in `before`. All other nodes are *fixed*: they only hold a time, such as a release.
"""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, layout, records
from offshop.search.tabu.graph import Graph, Nodes
from offshop.shop import Shop, Trait
from offshop.support.arrays import Ints

TRAITS = frozenset({Trait.BRANCHES, Trait.WAITS, Trait.STEP_RELEASES, Trait.UNLIMITED})
OPTION = layout(operation=int, machine=int, duration=int)


class Network(NamedTuple):
    """What never changes during a search."""

    options: Records  # each option on an unlimited machine has a machine of its own
    first_option: Ints
    rings: Nodes  # each machine's node, which comes before its first operation and after its last
    finishes: Nodes  # each job's node, which comes after all its steps. Its own end is the job's release
    awaited: Ints  # by node: for a link, how many of its predecessors are not fixed; otherwise 0


def network_of(shop: Shop) -> tuple[Network, Graph]:
    """Returns the network, and a graph that has every arc but those of the machines."""
    is_alone = shop.unlimited[shop.option_machine]
    machine = np.where(is_alone, shop.machines - 1 + np.cumsum(is_alone), shop.option_machine)
    available = np.concatenate((shop.available, shop.available[shop.option_machine[is_alone]]))
    options = records(
        OPTION, shop.options, operation=shop.option_operation, machine=machine, duration=shop.option_duration
    )
    builder = _Builder(shop, available)
    rings = shop.operations + np.arange(len(available), dtype=np.uint32)
    graph = builder.graph()
    is_link = builder.is_link[: len(graph.end)]
    moves = (is_link | (np.arange(len(is_link)) < shop.operations)).astype(np.int64)
    awaited = is_link * (moves[graph.job_before] + moves[graph.before])
    return Network(options, shop.first_option.copy(), rings, builder.finishes.astype(np.uint32), awaited), graph


class _Builder:
    def __init__(self, shop: Shop, available: Ints) -> None:
        self._operations, job = shop.operations, shop.operation_job
        self.finishes = shop.operations + len(available) + np.arange(shop.jobs)
        self._none = int(self.finishes[-1]) + 1  # the fixed node that every unused slot points to
        self._count = self._none + 1

        source, target = shop.precedence.arcs.T
        is_inner = job[source] == job[target]
        is_plain = is_inner & (target == source + 1) & (shop.wait[source] == 0)
        opens, closes = (np.bincount(ends[is_inner], minlength=shop.operations) == 0 for ends in (target, source))
        finals = shop.first_operation[1:] - 1
        finals = finals[closes[finals]]
        is_free = (np.diff(shop.precedence.first_arc) == 0) & (shop.step_release == 0)
        further = shop.precedence.arcs[~is_plain].tolist()
        released = np.flatnonzero(~is_free & (shop.earliest > 0) & (opens | (shop.step_release > 0))).tolist()
        closes[finals] = False
        further += [(operation, self.finishes[job[operation]]) for operation in np.flatnonzero(closes).tolist()]

        room = self._count + 3 * len(further) + 2 * len(released)
        self._slots = np.full((4, room), self._none, np.uint32)
        self.job_before, self.job_after, self.before, self.after = self._slots
        self.duration, self.end = np.zeros((2, room), np.int64)
        self.is_link = np.zeros(room, bool)
        self.end[shop.operations : self._none] = np.concatenate((available, shop.release))

        # Most arcs are laid all at once, and only the others one by one.
        self.job_before[np.flatnonzero(is_free)] = self.finishes[job[is_free]]
        for earlier, later in ((source[is_plain], target[is_plain]), (finals, self.finishes[job[finals]])):
            self.job_after[earlier], self.job_before[later] = later, earlier
        for operation, following in further:
            if shop.wait[operation] and following < shop.operations:
                wait = self._add(is_link=True, duration=shop.wait[operation])
                self._connect(operation, wait)
                self._connect(wait, following)
            else:
                self._connect(operation, following)
        for operation in released:
            self._connect(self._add(is_link=False, end=shop.earliest[operation]), operation)

    def graph(self) -> Graph:
        job_before, job_after, before, after = self._slots[:, : self._count].copy()
        option, duration, end = np.zeros(self._operations, np.int64), self.duration, self.end
        return Graph(job_before, job_after, before, after, option, duration[: self._count], end[: self._count])

    def _add(self, is_link: bool, duration: int = 0, end: int = 0) -> int:
        node, self._count = self._count, self._count + 1
        self.is_link[node], self.duration[node], self.end[node] = is_link, duration, end
        return node

    def _connect(self, earlier: int, later: int) -> None:
        source, outgoing = self._free_slot(earlier, self.job_after, self.after, self.job_before, self.before)
        target, incoming = self._free_slot(later, self.job_before, self.before, self.job_after, self.after)
        outgoing[source], incoming[target] = target, source

    def _free_slot(self, node: int, main: Nodes, second: Nodes, back: Nodes, second_back: Nodes) -> tuple[int, Nodes]:
        """Finds room for one more arc on one side of a node. If its own slot is taken, a link goes in between."""
        neighbour = main[node]
        if neighbour == self._none:
            return node, main
        link = self._add(is_link=True)
        (back if back[neighbour] == node else second_back)[neighbour] = link
        main[node], main[link], back[link] = link, neighbour, node
        return link, second
