"""Builds a large shop's schedule from left to right, by annealing one window of time after another.

Prices stand for all that lies beyond a window. An order pays for the cheapest way on from where the window leaves it,
and a machine pays rent for the work that it still has late in the window. Only the first part of each window is kept,
and then the prices are corrected for it.
"""

import numpy as np

from offshop.dispatch.compiling import kernel
from offshop.dispatch.shop_arrays import floor_of
from offshop.search.annealing.chain import Chain
from offshop.search.annealing.effort import MOVES_PER_SECOND, Effort
from offshop.search.annealing.network import NONE, OUTLOOK_POINTS, Network, working_times
from offshop.search.prices.pricing import STEPS_PER_SECOND, Pricer, sweep_size
from offshop.shop import Shop
from offshop.support.arrays import Floats, Ints

DEPTH = 13  # operations for each machine in a window, where a machine has 100 in all
KEPT = 0.22  # the share of a window
RENT_FROM = 0.65  # likewise
LEAST_RENT = 1.5  # in typical weights. Prices see no queues, and so take time on most machines to be free
PRICING, REPRICING = 0.18, 0.18  # shares of the effort
SCARCE_PRICING, SCARCE_REPRICING = 0.28, 0.04  # the same, where the effort is scarce
SCARCE, ENOUGH, AMPLE = 100, 350, 1000  # moves for each operation
MOST_SWEEPS, MOST_SWEEPS_A_WINDOW = 200, 4
NEW_SWEEP = 0.15  # its share in the means
# Temperatures, in what a mean operation's delay costs a typical order. Runs of one family need more to melt.
HOT, HOT_WITH_CHANGEOVERS, COLD = 0.8, 1.3, 0.14


def window_width(shop: Shop, seconds: float) -> int:
    """Counts the operations in a window: more in a long shop, whose targets are less exact, and with ample effort."""
    depth = DEPTH * (shop.operations / shop.machines / 100) ** 0.3
    depth *= max(seconds * MOVES_PER_SECOND / shop.operations / AMPLE, 1) ** 0.2
    return max(int(depth * shop.machines), 60)


def by_scarcity(shop: Shop, seconds: float, if_scarce: float, if_enough: float) -> float:
    """Picks a setting between two, by the moves that the effort allows for each operation."""
    return float(np.interp(seconds * MOVES_PER_SECOND / shop.operations, (SCARCE, ENOUGH), (if_scarce, if_enough)))


class Roller:
    """One thread's way through a shop."""

    def __init__(self, chain: Chain, pricer: Pricer, effort: Effort) -> None:
        """The chain must have its goal, and no members yet."""
        self._chain, self._pricer, self._effort, self._shop = chain, pricer, effort, pricer.shop
        shop, floor, net = pricer.shop, floor_of(pricer.shop), chain.net
        self._width, self._unit = window_width(shop, effort.left()), floor.unit * floor.stretch
        self._waiting = np.append(shop.precedence.order, np.arange(shop.operations, net.first_ring))
        self._targets = np.zeros(len(net.nodes))
        self._repricing_share = by_scarcity(shop, effort.left(), SCARCE_REPRICING, REPRICING)
        self._on_repricing = 0.0  # of the effort
        chain.net = net._replace(outlooks=np.zeros((self._width, OUTLOOK_POINTS)))

    def run(self) -> Ints:
        """Returns the decisions. If the effort runs out, the rest follow their targets."""
        shop, chain, effort = self._shop, self._chain, self._effort
        share = by_scarcity(shop, effort.left(), SCARCE_PRICING, PRICING)
        sweeps = int(np.clip(share * effort.left() * STEPS_PER_SECOND / sweep_size(shop), 1, MOST_SWEEPS))
        self._pricer.settle(sweeps, effort.part(1.3 * share * effort.left()).is_overdrawn)  # on a slow machine
        effort.spend(sweeps * sweep_size(shop) * MOVES_PER_SECOND // STEPS_PER_SECOND)
        self._sort_waiting()
        heat, hot = self._unit * self._pricer.scale, HOT_WITH_CHANGEOVERS if shop.has_setups else HOT
        window, kept = np.zeros(0, np.int64), list[Ints]()
        not_on_chores = effort.spent()  # which are all but the annealing, from here on
        while waiting := len(self._waiting):
            members = self._waiting if effort.is_overdrawn() else self._waiting[: self._width]
            window = self._refilled(window, members)
            chain.load(window)
            self._set_boundary(members)
            chain.load(window)
            count = int(KEPT * len(members)) if len(members) < waiting else waiting
            for_window = effort.left() / (1.5 + (waiting - len(members)) / count)  # the last is worth more than one
            chores = (effort.spent() - not_on_chores) / (len(kept) + 1)
            annealing = effort.part(max(for_window - chores, for_window / 4))
            chain.cool(hot * heat, COLD * heat, annealing)
            not_on_chores += annealing.spent()
            window = chain.decisions()
            kept.append(window[:count])
            self._keep(window[:count])
            window = window[count:]
        return np.concatenate(kept)

    def _sort_waiting(self) -> None:
        """Sorts the waiting nodes by their targets, and each after those that it follows."""
        targets = self._targets
        targets[:] = 0
        targets[: self._shop.operations] = (self._pricer.start + self._pricer.end) / 2
        targets *= np.bincount(self._waiting, minlength=len(targets))  # what is placed holds nothing back
        _put_off(self._chain.net, self._waiting, targets)
        self._waiting = self._waiting[np.argsort(targets[self._waiting], kind="stable")]

    def _refilled(self, window: Ints, members: Ints) -> Ints:
        """Keeps the decisions on those nodes that stay members, and adds the others at the end."""
        net, shop = self._chain.net, self._shop
        nodes = net.options["node"][window]
        new = members[~np.isin(members, nodes)]
        options = net.first_option[new]
        options[new < shop.operations] = self._pricer.option[new[new < shop.operations]]
        return np.append(window[np.isin(nodes, members)], options)

    def _set_boundary(self, members: Ints) -> None:
        """Prices what lies beyond the members."""
        shop, pricer, net = self._shop, self._pricer, self._chain.net
        net.nodes["outlook"][members], is_last = NONE, len(members) == len(self._waiting)
        first = int(net.nodes["times"]["key"][members].min())
        middle, last = self._targets[self._waiting[[int(RENT_FROM * len(members)), len(members) - is_last]]]
        operations = members[members < shop.operations]
        following = pricer.forest.following[operations]
        open_ended = operations[(following != NONE) & ~net.nodes["is_member"][following]]
        span = max(2 * (last - first), 10 * self._unit)
        net.nodes["outlook"][open_ended] = np.arange(len(open_ended))
        net.goal["outlook_from"], net.goal["outlook_rate"] = first, (OUTLOOK_POINTS - 1) / span
        net.outlooks[: len(open_ended)] = pricer.outlooks(open_ended, np.linspace(first, first + span, OUTLOOK_POINTS))
        rent = pricer.mean_prices(middle, last + 2 * self._unit) + LEAST_RENT * pricer.scale
        net.machines["rent"][:-1] = 0 if is_last else rent * ~shop.unlimited
        net.machines["rent_from"][:-1] = working_times(shop, np.full(shop.machines, int(middle)))

    def _keep(self, decisions: Ints) -> None:
        """Freezes the first part of a window, and corrects the prices as far as their share of the effort allows."""
        shop, chain, pricer, effort = self._shop, self._chain, self._pricer, self._effort
        chain.load(decisions)
        chain.freeze()
        front = self._waiting[: max(self._width, len(decisions))]
        self._waiting = np.append(front[~chain.net.nodes["is_member"][front]], self._waiting[len(front) :])
        operations, ends = shop.option_operation[decisions[decisions < shop.options]], chain.net.nodes["times"]["end"]
        pricer.place(operations, ends[operations], ends[chain.net.first_ring :][: shop.machines])
        for _ in range(MOST_SWEEPS_A_WINDOW):
            if len(self._waiting) and self._on_repricing < self._repricing_share * effort.spent():
                self._on_repricing -= effort.spent()
                pricer.sweep(pricer.market.response.last_stiffness, NEW_SWEEP, effort.is_overdrawn)
                self._sort_waiting()
                effort.spend(len(self._waiting) * MOVES_PER_SECOND // STEPS_PER_SECOND)
                self._on_repricing += effort.spent()


@kernel
def _put_off(net: Network, order: Ints, targets: Floats) -> None:
    """Raises each node's target to those of the nodes that it follows."""
    for number in order:
        for arc in range(net.nodes[number].first_in, net.nodes[number].stop_in):
            targets[number] = max(targets[number], targets[net.arcs[arc].node])
