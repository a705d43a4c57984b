"""From a shop to its prices and target dates, and from those to a schedule."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records
from offshop.dispatch.costs import costs_of
from offshop.dispatch.episodes import rule_dispatcher
from offshop.dispatch.random import stream
from offshop.dispatch.rules import Choice, latest_start
from offshop.dispatch.shop_arrays import floor_of
from offshop.dispatch.state import new_state
from offshop.dispatch.timing import schedule_of
from offshop.search.prices.market import FIRM, Response, add_up_prices, new_market, take_turns, withdraw
from offshop.search.prices.outlooks import fill_outlooks
from offshop.search.prices.relaxation import NONE, Forest, bucket_edges, forest_of, relax
from offshop.search.prices.resources import machine_resources, with_crews
from offshop.search.prices.ways import new_ways, position_of
from offshop.shop import NO_FAMILY, Objective, Schedule, Shop
from offshop.support.arrays import Floats, Ints
from offshop.support.pacer import Pacer

STEPS_PER_SECOND = 1_200_000  # nominal: operations times sweeps
# A price's step is scaled by the least plus its level over the usual: its mean over the operations in a bucket.
LEAST_STEP, USUAL_LEVEL, MOST_STEP = 0.4, 30.0, 5.0
AVERAGED_SHARE = 0.15  # of the sweeps, over which targets and prices are averaged


@dataclass(frozen=True)
class Prices:
    """Times are ticks. The targets are means over several sweeps, so they need not be feasible."""

    edges: Ints  # (buckets + 1,)
    price: Floats  # (machines, buckets): what one more tick of working time on one station would save
    start: Floats  # (operations,) targets
    end: Floats


class Assumptions(NamedTuple):
    """What the relaxation takes for granted, since it sees no queues and no sequences."""

    stretch: float = 1.06  # lengthens all work
    changeovers: float = 0.5  # the share of those of a random sequence that a good one still needs
    oven_fill: float = 0.75
    with_operators: bool = True
    buckets: int = 256
    response: Response = FIRM


class Pricer:
    """Improves a shop's prices and targets, sweep by sweep, on one thread."""

    def __init__(
        self, plan: Schedule, costs: Records, assumed: Assumptions, seed: int, forest: Forest | None = None
    ) -> None:
        """Any plan will do: it shows how long the horizon must be."""
        shop = self.shop = plan.shop
        self.forest = forest or forest_of(shop)
        self.edges = edges = bucket_edges(plan, self.forest, assumed.buckets)
        is_staffed = assumed.with_operators & (shop.attendance > 0)
        hours = [shop.staffed_time(m) if is_staffed[m] else shop.machine_time(m) for m in range(shop.machines)]
        by_hours = {time: time.worked(edges) for time in set(hours)}
        worked = np.array([by_hours[time] for time in hours])
        work = shop.option_duration + shop.option_setup + assumed.changeovers * _mean_changeovers(shop)
        resources = machine_resources(shop, edges, worked, assumed.oven_fill)
        if assumed.with_operators:
            resources = with_crews(resources, shop, edges, work)
        duration = work * np.where(shop.unlimited, 1, assumed.stretch)[shop.option_machine]
        self.scale = slope_of(costs, shop) or 1.0  # prices are counted in this
        self.relaxation = relax(shop, self.forest, edges, duration, worked, weighed_sum([(1 / self.scale, costs)]))
        self._bucket_work = max(shop.operations / shop.machines / len(edges), 0.25)  # in operations
        self.ways, self._pacer = new_ways(self.relaxation), Pacer(16)
        self.market = new_market(self.relaxation, resources, assumed.response, stream(seed))
        self.start, self.end, self.option = plan.start.astype(float), plan.end.astype(float), plan.options()
        self.price = np.zeros_like(self.market.price)

    def settle(self, sweeps: int, give_up: Callable[[], bool]) -> None:
        """Finds the prices from scratch."""
        response = self.market.response
        for number, stiffness in enumerate(np.geomspace(response.first_stiffness, response.last_stiffness, sweeps)):
            if not self.sweep(stiffness, max(1 / (number + 1), min(1 / (AVERAGED_SHARE * sweeps), 1)), give_up):
                break

    def sweep(self, stiffness: float, share: float, give_up: Callable[[], bool]) -> bool:
        """Gives every tree a turn, and the result that share in the means. Returns False if it gave up."""
        taken, trees = 0, len(self.market.turns)
        # High prices move in large steps, so that they get there in time, and low ones in small steps.
        level = self.market.base.mean(axis=1) / self._bucket_work
        by_resource = stiffness * np.minimum(LEAST_STEP + level / USUAL_LEVEL, MOST_STEP) / self.relaxation.unit

        def take(turns: int) -> int:
            nonlocal taken
            take_turns(self.relaxation, self.ways, self.market, by_resource, taken, taken + turns)
            taken += turns
            return turns

        if give_up() or self._pacer.run(take, trees, give_up) < trees:
            return False
        ways, steps, lengths = self.ways.steps, self.forest.step_of, np.diff(self.edges, append=self.edges[-1])
        for mean, position in ((self.start, ways["start"][steps]), (self.end, ways["end"][steps])):
            edge = position.astype(np.int64)
            mean += share * (self.edges[edge] + (position - edge) * lengths[edge] - mean)
        self.option = ways["option"][steps]
        self.price += share * (self.market.price - self.price)
        return True

    def paid(self) -> Floats:
        """Adds up what each machine's working time costs up to each edge, at the mean prices."""
        paid = np.empty_like(self.relaxation.worked)
        add_up_prices(self.relaxation.worked, self.market.uses, self.price, paid)
        return paid

    def mean_prices(self, since: float, until: float) -> Floats:
        """Averages each machine's price over the buckets that touch a span of time."""
        first = int(np.clip(np.searchsorted(self.edges, since) - 1, 0, len(self.edges) - 2))
        last = int(np.clip(np.searchsorted(self.edges, until), first + 1, len(self.edges) - 1))
        work = np.diff(self.relaxation.worked[:-1, first : last + 1])
        return self.scale * (self.price[: self.shop.machines, first:last] * work).sum(axis=1) / work.sum(axis=1)

    def outlooks(self, operations: Ints, times: Floats) -> Floats:
        """Finds how the cost of all that follows each operation grows if it ends at each of some rising times."""
        relaxation, outlooks = self.relaxation, np.empty((len(operations), len(times)))
        scratch = np.empty((2, len(self.edges))), np.empty(len(self.ways.ready), np.int64)
        steps = self.forest.step_of[operations]
        fill_outlooks(relaxation, self.paid(), steps, position_of(relaxation, times), outlooks, scratch)
        return self.scale * outlooks

    def place(self, operations: Ints, ends: Ints, free: Ints) -> None:
        """Takes out operations that are placed for good. `free` is when each machine has done them."""
        relaxation, market, forest = self.relaxation, self.market, self.forest
        is_followed = forest.following[operations] != NONE
        followed = operations[is_followed]
        waits = forest.steps["parent"][forest.step_of[followed[self.shop.wait[followed] > 0]]]
        withdraw(relaxation, self.ways.steps, market.load, np.append(forest.step_of[operations], waits))
        ready = position_of(relaxation, ends[is_followed] + self.shop.wait[followed])
        np.maximum.at(self.ways.steps["release"], forest.step_of[forest.following[followed]], ready)
        relaxation.free[:-1] = position_of(relaxation, free)
        still_open = np.clip(np.arange(1, len(self.edges)) - relaxation.free[:-1, None], 0, 1)
        np.minimum(market.capacity, still_open * np.diff(relaxation.worked[:-1]), out=market.capacity)
        roots = relaxation.first_step[market.turns + 1] - 1
        self.market = market._replace(turns=market.turns[~relaxation.steps["is_placed"][roots]])


def find_prices(
    shop: Shop,
    sweeps: int = 60,
    seed: int = 0,
    give_up: Callable[[], bool] = lambda: False,
    stretch: float = 1.06,
    buckets: int = 256,
    objective: Objective | None = None,
) -> Prices:
    """Prices any shop for an objective, by default tardiness. `stretch` lengthens all work, to allow for queues."""
    plan = dispatch_by_target(shop, latest_start(shop)[shop.first_option[:-1]])
    costs = costs_of(objective or Objective(tardiness=1), shop)
    pricer = Pricer(plan, costs, Assumptions(stretch, buckets=buckets), seed)
    pricer.settle(sweeps, give_up)
    stations = np.bincount(shop.pool)[shop.pool]
    price = pricer.scale * pricer.price[shop.pool] / stations[:, None]
    return Prices(pricer.edges, price, pricer.start, pricer.end)


def dispatch_by_target(shop: Shop, target: Floats | Ints) -> Schedule:
    """Never leaves a machine idle while work waits for it, and takes the operation with the earliest target."""
    state = new_state(floor_of(shop), 8, -target[shop.option_operation])
    return schedule_of(shop, rule_dispatcher(shop, "edd", Choice(), state).run(stream(0)))


def sweep_size(shop: Shop) -> int:
    """Counts the work of a sweep in steps, with that for updating the prices and for the calls themselves."""
    return (shop.operations + shop.options) // 3 + 20 * shop.machines + 200


def slope_of(costs: Records, shop: Shop) -> float:
    """Says what a tick of delay costs a typical late order. Being late at all is spread over a few operations."""
    floor, terms = floor_of(shop), costs[0]
    by_tick = (
        terms["tardiness"] + terms["within_margin"] + terms["flow"] + terms["late"] / (4 * floor.unit * floor.stretch)
    )
    return float(by_tick * shop.weight.sum() / max(np.count_nonzero(shop.weight), 1))


def weighed_sum(parts: list[tuple[float, Records]]) -> Records:
    """Adds up costs, each with a factor."""
    total = parts[0][1].copy()
    for name in ("tardiness", "late", "flow", "within_margin", "setups", "makespan"):
        total[name] = sum(factor * costs[name] for factor, costs in parts)
    return total


def _mean_changeovers(shop: Shop) -> Floats | float:
    """Estimates, for each option, the mean changeover on its machine if the sequence were random."""
    if not shop.has_setups:
        return 0.0
    order = np.lexsort((np.random.default_rng(0).random(shop.options), shop.option_machine))
    machine, family = shop.option_machine[order], shop.family[shop.option_operation[order]]
    counts = (machine[1:] == machine[:-1]) & (family[1:] != NO_FAMILY) & (family[:-1] != NO_FAMILY)
    changeovers = counts * shop.setups[shop.setup_table[machine[1:]], family[:-1], family[1:]]
    mean = np.bincount(machine[1:], changeovers, shop.machines) / np.maximum(
        np.bincount(machine, None, shop.machines), 1
    )
    return (mean * ~shop.unlimited)[shop.option_machine]
