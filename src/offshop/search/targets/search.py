"""The stages of the search over target dates, for small shops and for large ones."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count, pairwise
from typing import TypeVar

import numpy as np

from offshop.dispatch.compiling import records
from offshop.dispatch.random import stream
from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.search.prices.pricing import STEPS_PER_SECOND, dispatch_by_target, find_prices
from offshop.search.tabu.network import network_of
from offshop.search.tabu.population import Breeding, Population
from offshop.search.tabu.search import Found
from offshop.search.targets.lane import Lane, Span
from offshop.search.targets.rounds import JOB
from offshop.search.targets.smoothing import FADING, Heat
from offshop.shop import NO_DUE, Objective, Schedule, Shop, lower_bound
from offshop.support.arrays import Ints
from offshop.support.budget import Budget

Outcome = TypeVar("Outcome")

LARGE = 1000  # operations, from which on one plan is annealed in windows instead of breeding many
BREEDING = Breeding(members=0.06, generations=20, fewest_iterations=20)
PRICING, SMOOTHING, TIES = 0.1, 0.35, 0.01  # shares of the budget; the rounds get the rest
STRETCHES = 1.04, 1.16  # by how much the prices lengthen work to allow for queues; the lanes try values between

# A window has so many operations for each machine. A narrower one is faster, and a wider one has more moves.
DEPTH, NARROWEST = 20, 400
BATCH_SECONDS = 0.02  # of rounds, after which the lanes join their work
BATCH_SWEEPS, SWEEP_COST = 16, 16  # likewise of sweeps; and a sweep's cost, in iterations over the same operations

# Temperatures and blurs go from the first value to the second, in mean durations.
ROUND_TEMPERATURES, TIE_TEMPERATURES = (1.5, 0.3), (0.3, 0.03)
SWEEP_TEMPERATURES, BLURS = (0.63, 0.16), (0.8, 0.2)
QUENCH = 0.1  # the last share of the smoothing, in which both fall much further


def iterations_a_second(shop: Shop) -> float:
    return 8e8 / (_width(shop) + 50) / math.sqrt(shop.options / shop.operations)


def improve_small(
    starts: Sequence[Schedule], objective: Objective, bound: float, budget: Budget, seed: int
) -> Schedule:
    """Breeds a population, each of whose members is annealed by rounds."""
    search = TargetSearch(starts[0], objective, bound, budget, seed)
    with budget.keeping(TIES * budget.left()):
        search.offer(Population(starts, search.new_lane, search.bound, budget, seed).evolve(BREEDING, search.offer))
    return search.break_ties()


def improve_large(
    starts: Sequence[Schedule], objective: Objective, bound: float, budget: Budget, seed: int
) -> Schedule:
    """Prices draw the broad lines, sweeps on smoothed times pack the work, and rounds in windows fit it exactly."""
    search, total = TargetSearch(starts[0], objective, bound, budget, seed), budget.left()
    stages = ((search.price, 1 - PRICING), (search.smooth, 1 - PRICING - SMOOTHING), (search.anneal, TIES))
    for stage, kept in stages:
        if objective.value(search.best) > bound and not budget.out_of_time():
            with budget.keeping(kept * total):
                stage()
    return search.break_ties()


def _width(shop: Shop) -> int:
    """Counts the operations in a window."""
    return (
        shop.operations if shop.operations < LARGE else min(max(int(DEPTH * shop.machines), NARROWEST), shop.operations)
    )


def _between(values: tuple[float, float], progress: float) -> float:
    return values[0] * (values[1] / values[0]) ** progress


class TargetSearch:
    """Holds the best plan so far. Each stage starts from it, and spends all that is left of the budget."""

    def __init__(self, start: Schedule, objective: Objective, bound: float, budget: Budget, seed: int) -> None:
        shop = self.shop = start.shop
        self.best, self.objective, self.budget, self.seed = start, objective, budget, seed
        self._network, self._graph = network_of(shop)
        self._unit = max(float(shop.shortest.mean()), 1.0)
        self._batches, self._rng = count(), np.random.default_rng(seed)
        can_cost = (shop.due != NO_DUE) & (shop.weight > 0)
        mean_weight = float(shop.weight[can_cost].mean()) if can_cost.any() else 1.0
        self.bound = bound / objective.tardiness / mean_weight * (1 + 1e-12)
        self._jobs = records(
            JOB,
            shop.jobs,
            first=shop.first_operation[:-1],
            last=self._graph.job_before[self._network.finishes],
            finish=self._network.finishes,
            due=np.where(can_cost, shop.due, NO_DUE),
            deadline=NO_DUE,
            weight=np.where(can_cost, shop.weight / mean_weight, 1),
        )
        self._lanes = [self.new_lane() for _ in range(budget.lanes)]
        self._length = len(self._lanes[0].paths.order)

    def new_lane(self) -> Lane:
        return Lane(self._network, self._graph, self._jobs, self._unit, self.bound)

    def offer(self, decisions: Ints) -> None:
        schedule = timed(self.shop, decisions)
        if self.objective.key(schedule) < self.objective.key(self.best):
            self.best = schedule
            self.budget.report(schedule)

    def price(self) -> None:
        shop, budget = self.shop, self.budget
        seconds = budget.left() / (1 if budget.iterations is None else iterations_a_second(shop))
        sweeps = int(np.clip(0.8 * seconds * STEPS_PER_SECOND / shop.operations, 1, 400))

        def plan(stretch: float) -> Schedule:
            return dispatch_by_target(shop, find_prices(shop, sweeps, self.seed, budget.out_of_time, stretch).start)

        for found in budget.map(plan, np.linspace(*STRETCHES, budget.lanes).tolist()):
            self.offer(decisions_in_time_order(found))
        budget.iterations_done += int(sweeps * shop.operations / STEPS_PER_SECOND * iterations_a_second(shop))

    def smooth(self) -> None:
        shop, decisions, ends = self.shop, decisions_in_time_order(self.best), self.best.completion
        sweeps = int(np.clip(BATCH_SWEEPS * 25_000 / shop.operations, 1, BATCH_SWEEPS))

        def work(heat: Heat, lane: Lane, span: Span) -> tuple[Ints, Ints]:
            ends_before = lane.ends()
            lane.smooth(heat, span, sweeps)
            return ends_before, lane.decisions(span)

        for progress in self._progress():
            parts = self._side_by_side(decisions, self._spans(), partial(work, self._heat(progress, ends)))
            self.budget.iterations_done += SWEEP_COST * sweeps * shop.operations // _width(shop)
            ends = parts[0][0]
            if (ends <= self._jobs["due"]).all():
                break
            decisions = np.concatenate([part for _, part in parts])
        self.offer(decisions)

    def _heat(self, progress: float, ends: Ints) -> Heat:
        """The more late jobs there are for each machine, the more a move costs, so the temperature follows them."""
        quenched = max(progress - 1 + QUENCH, 0) / QUENCH
        blur = _between(BLURS, progress) * 0.4**quenched
        temperature = _between(SWEEP_TEMPERATURES, progress) * 0.04**quenched
        is_late = 0.5 + 0.5 * np.tanh((ends - self._jobs["due"]) / (2 * FADING * blur * self._unit))
        flow = float(self._jobs["weight"] @ is_late) / self.shop.machines
        return Heat(blur * self._unit, temperature / blur * flow**0.6)

    def anneal(self, breaks_ties: bool = False) -> None:
        """Anneals by rounds. Each lane takes a span of time, unless deadlines hold, which joining could break."""
        budget, decisions = self.budget, decisions_in_time_order(self.best)
        best, lowest = decisions, math.inf
        for progress in self._progress():
            temperature = _between(TIE_TEMPERATURES if breaks_ties else ROUND_TEMPERATURES, progress)
            spans = [(0, self._length)] if breaks_ties else self._spans()
            walks = self._side_by_side(
                decisions, (spans * budget.lanes)[: budget.lanes], partial(self._walk, temperature)
            )
            budget.iterations_done += max(sum(found.iterations for found, _ in walks), 1)
            for found, _ in walks:
                if found.cost < lowest:
                    best, lowest = found.best.decisions, found.cost
            if lowest <= self._lanes[0].bound:
                break
            rivals = (walks[number :: len(spans)] for number in range(len(spans)))
            decisions = np.concatenate([min(same, key=lambda walk: walk[0].cost)[1] for same in rivals])
        self.offer(best)

    def _walk(self, temperature: float, lane: Lane, span: Span) -> tuple[Found, Ints]:
        budget, shop = self.budget, self.shop
        seconds = BATCH_SECONDS * max(shop.operations / 20_000, 1)
        if budget.iterations is None:
            iterations, until = 2**60, max(budget.seconds_left() - seconds, 0)
        else:
            iterations, until = (
                int(np.clip(budget.left(), 0, seconds * iterations_a_second(shop))) // budget.lanes + 1,
                0,
            )
        width = _width(shop) * self._length // shop.operations
        found = lane.anneal(
            temperature, span, width, iterations, lambda: budget.out_of_time() or budget.seconds_left() < until
        )
        return found, lane.decisions(span)

    def break_ties(self) -> Schedule:
        """Lets no job be later than it is, while it keeps the margin and then shortens the makespan."""
        budget, jobs, margin = self.budget, self._jobs.copy(), self.objective.margin

        def anneal(kept: float) -> None:
            for lane in self._lanes:
                lane.jobs, lane.bound = jobs.copy(), 0.0
            with budget.keeping(kept):
                self.anneal(breaks_ties=True)

        jobs["deadline"] = np.maximum(jobs["due"], self.best.completion)
        if margin and not budget.over():
            jobs["due"] -= margin * (jobs["due"] != NO_DUE)
            anneal(budget.left() / 3)
            jobs["deadline"] = np.maximum(jobs["due"], self.best.completion)
        jobs["weight"], shortest, part = 1, lower_bound(self.shop), budget.left() / 4
        while not budget.over() and self.best.makespan > shortest:
            # Charging each job that ends near the makespan leaves fewer plateaus than the makespan itself.
            jobs["deadline"] = np.minimum(jobs["deadline"], self.best.makespan)
            jobs["due"] = max(self.best.makespan - int(self._unit), shortest)
            anneal(max(budget.left() - part, 0))
        return self.best

    def _progress(self) -> Iterator[float]:
        """Yields the share of the budget that is spent, at least once and then until it is over."""
        total = max(self.budget.left(), 1e-9)
        yield 0.0
        while not self.budget.over():
            yield 1 - self.budget.left() / total

    def _spans(self) -> list[Span]:
        """Cuts the order into a span for each lane, none much narrower than a window. The cuts differ each time."""
        parts = min(self.budget.lanes, self.shop.operations // _width(self.shop))
        cuts = (np.arange(1, parts) + self._rng.uniform(-0.15, 0.15, parts - 1)) / parts
        return list(pairwise([0, *(cuts * self._length).astype(int).tolist(), self._length]))

    def _side_by_side(self, decisions: Ints, spans: list[Span], work: Callable[[Lane, Span], Outcome]) -> list[Outcome]:
        """Loads the same plan into a lane for each span, and works on all at once."""
        batch = next(self._batches)

        def run(number: int) -> Outcome:
            self._lanes[number].load(decisions, stream(self.seed, batch, number))
            return work(self._lanes[number], spans[number])

        return self.budget.map(run, range(len(spans)))
