"""One thread's chain of simulated annealing."""

import math
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Record, Records, inlined, kernel, layout, records, signed, unsigned
from offshop.dispatch.costs import COSTS, costs_of, job_cost
from offshop.dispatch.random import Stream, uniform
from offshop.dispatch.shop_arrays import floor_of
from offshop.search.annealing.effort import Effort
from offshop.search.annealing.moves import propose
from offshop.search.annealing.network import NONE, Index, Network, cost_at, link, retime
from offshop.search.annealing.trial import Trial, evaluate, new_trial, settle
from offshop.shop import Objective, Shop
from offshop.support.arrays import Floats, Ints

REPRICE_AFTER = 8  # retimings for each member
URGENT_SHARE = 0.7  # of the moves, which start from a member whose wait for its machine costs something
WORK_PER_MOVE, WORK_PER_CALL = 16, 20_000  # retimings. A call takes about a millisecond
PATIENCE = 80  # retimings, after which a trial on a large network goes on only while it looks like a gain
SMALL = 200  # members
FOCUS_WIDTH, MOVES_A_VISIT = 2000, 4  # in members; and for each, while the focus passes it
KEY_LENGTH = 5
COURSE = layout(
    members=int,
    urgent=int,
    cost=float,
    setups=int,  # the members' setup time
    priced_at=int,  # in retimings, like the next two
    ranked_at=int,
    rank_after=int,
    focus=float,  # a share of the members, from the last one
    stretch=float,
    value=COSTS,  # of the objective itself
    margin=int,
)


class Walk(NamedTuple):
    course: Records
    members: np.ndarray  # in an order that respected every arc and ring, when they were last sorted
    urgent: np.ndarray
    finishes: Ints  # the node with which each order ends
    best: Ints  # the options of the best schedule that was met, in such an order
    best_key: Floats  # as `Objective.key`
    stream: Stream


class Chain:
    def __init__(self, shop: Shop, net: Network, objective: Objective, stream: Stream) -> None:
        """Takes its own copy of what changes in the network."""
        self.net = net = net._replace(nodes=net.nodes.copy(), machines=net.machines.copy(), goal=net.goal.copy())
        self._trial, self._shop = new_trial(net), shop
        course = records(COURSE, 1, stretch=floor_of(shop).stretch, margin=objective.margin)
        course["value"] = costs_of(objective, shop, tie_weight=0)
        members, urgent = np.zeros((2, len(net.nodes)), Index)
        finishes = np.flatnonzero(net.nodes["order"] != NONE)
        best = np.zeros(net.first_ring, np.int64)
        self._walk = Walk(course, members, urgent, finishes, best, np.full(KEY_LENGTH, np.inf), stream)

    @property
    def cost(self) -> float:
        return float(self._walk.course["cost"][0])

    def load(self, decisions: Ints) -> None:
        """Makes the operations of these options the members, in that order."""
        _load(self.net, self._walk, decisions)

    def decisions(self) -> Ints:
        """Lists the members' options in the order of time."""
        _sort_members(self.net, self._walk)
        members, nodes = self._walk.members[: self._walk.course["members"][0]], self.net.nodes
        return nodes["option"][members[np.argsort(nodes["times"]["key"][members], kind="stable")]].astype(np.int64)

    def best(self) -> tuple[tuple[float, ...], Ints]:
        """Returns the key and the options of the best schedule that was met while `cool` kept the best."""
        return tuple(self._walk.best_key), self._walk.best

    def cool(self, hot: float, cold: float, effort: Effort, keeps_best: bool = False) -> None:
        """Spends the effort while the temperature falls."""
        # Ranking takes a pass over the orders and keeping one over the nodes, so a large shop does it less often.
        rank_after = 4 * (max(self._shop.jobs - 16, 0) + max(self._shop.operations - SMALL, 0))
        self._walk.course["rank_after"] = rank_after if keeps_best else 2**62
        self._trial.tally["patience"] = PATIENCE if self._walk.course["members"][0] > SMALL else 2**62
        for progress, most_moves in effort.steps():
            temperature = hot * (cold / hot) ** progress
            effort.spend(_try_moves(self.net, self._trial, self._walk, temperature, most_moves))

    def freeze(self) -> None:
        """Leaves the members where they are for good. Later members go behind them."""
        nodes, rings = self.net.nodes, self.net.nodes[self.net.first_ring :]
        rings["times"], rings["family"] = nodes["times"][rings["before"]], nodes["family"][rings["before"]]


@kernel
def _load(net: Network, walk: Walk, decisions: Ints) -> None:
    course = walk.course[0]
    for number in walk.members[: course.members]:
        net.nodes[number].is_member = False
    for ring in range(net.first_ring, len(net.nodes)):
        net.nodes[ring].before = net.nodes[ring].after = ring
    course.members, course.cost, course.setups, course.priced_at = len(decisions), 0.0, 0, -(2**60)
    for index in range(len(decisions)):
        option = net.options[decisions[index]]
        node, walk.members[index] = net.nodes[option.node], option.node
        link(net, decisions[index], signed(net.nodes[net.first_ring + option.machine].before))
        retime(net, node)
        node.is_member = True
        course.cost += node.times.cost
        course.setups += node.times.setup


@kernel
def _try_moves(net: Network, trial: Trial, walk: Walk, temperature: float, most: int) -> int:
    """Tries moves, fewer where they are dear. Returns the work, in moves of the usual cost."""
    course, tally, stream = walk.course[0], trial.tally[0], walk.stream
    moves, first_work = 0, tally.work
    while moves < most and tally.work - first_work < min(WORK_PER_CALL, most * WORK_PER_MOVE):
        moves += 1
        if tally.work - course.priced_at > REPRICE_AFTER * course.members:
            course.priced_at = tally.work
            _sort_members(net, walk)
            _reprice(net, walk)
        if course.urgent and uniform(stream) < URGENT_SHARE:
            number = _pick(walk.urgent[: course.urgent], course, stream)
        else:
            number = _pick(walk.members[: course.members][::-1], course, stream)
        limit = -temperature * math.log(uniform(stream) + 1e-300)
        change = evaluate(net, trial, limit) if propose(net, trial, stream, number) else np.inf
        if change <= limit:
            course.cost += change
            course.setups += tally.setups
            if tally.work - course.ranked_at >= course.rank_after:
                course.ranked_at = tally.work
                _keep_if_best(net, walk)
        settle(net, trial, change <= limit)
    return max(moves, (tally.work - first_work) // WORK_PER_MOVE)


@inlined
def _pick(nodes: np.ndarray, course: Record, stream: Stream) -> int:
    """Picks a node near a focus that wanders through the schedule, so that a large one is read from the cache."""
    course.focus += 1 / (MOVES_A_VISIT * course.members)
    course.focus -= course.focus >= 1
    index = int((course.focus + uniform(stream) * min(FOCUS_WIDTH / course.members, 1.0)) * len(nodes))
    return nodes[unsigned(index % len(nodes))]


@inlined
def _keep_if_best(net: Network, walk: Walk) -> None:
    course, value, tardiness, within_margin, makespan = walk.course[0], 0.0, 0.0, 0.0, 0
    for number in walk.finishes:
        order, end = net.orders[net.nodes[number].order], net.nodes[number].times.end
        value += job_cost(course.value, order, end)
        tardiness += order.weight * max(end - order.due, 0)
        within_margin += order.weight * max(end - order.due + course.margin, 0)
        makespan = max(makespan, end)
    value += course.value.makespan * makespan + course.value.setups * course.setups
    key, place = (value, tardiness, within_margin, float(course.setups), float(makespan)), 0
    while place < KEY_LENGTH - 1 and abs(key[place] - walk.best_key[place]) <= 1e-14 * key[place]:
        place += 1
    if key[place] < walk.best_key[place]:
        for place in range(KEY_LENGTH):
            walk.best_key[place] = key[place]
        _sort_members(net, walk)
        for index in range(course.members):
            walk.best[index] = net.nodes[walk.members[index]].option


@kernel
def _sort_members(net: Network, walk: Walk) -> None:
    """Lists the members in an order that respects every arc and ring. Their `shift` counts what each waits for."""
    members, listed = walk.members[: walk.course[0].members], 0
    for number in members:
        node = net.nodes[number]
        node.shift = net.nodes[node.before].is_member
        for arc in range(node.first_in, node.stop_in):
            node.shift += net.nodes[net.arcs[arc].node].is_member
        members[listed] = number
        listed += node.shift == 0
    for index in range(len(members)):
        node = net.nodes[members[index]]
        for arc in range(signed(node.first_out) - 1, signed(node.stop_out)):
            number = node.after if arc < node.first_out else net.arcs[arc].node
            net.nodes[number].shift -= 1
            if net.nodes[number].is_member and net.nodes[number].shift == 0:
                members[listed] = number
                listed += 1


@inlined
def _reprice(net: Network, walk: Walk) -> None:
    """Hands the cost of each member's delay back along the chain of nodes that causes it."""
    course = walk.course[0]
    for number in walk.members[: course.members]:
        node = net.nodes[number]
        end, work, cost = node.times.end, node.times.work, node.times.cost
        node.price = course.stretch * (cost_at(net, node, end + 1, work) - cost)  # shifts leave out closed time
        node.price += cost_at(net, node, end, work + 1) - cost
    course.urgent = 0
    for index in range(course.members - 1, -1, -1):
        node = net.nodes[walk.members[index]]
        net.nodes[unsigned(node.times.cause)].price += node.price
        walk.urgent[course.urgent] = walk.members[index]
        course.urgent += node.price > 0 and node.times.cause == node.before
