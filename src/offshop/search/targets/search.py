"""The stages of the search over target dates, for small shops and for large ones."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count, pairwise
from typing import TypeVar

import numpy as np

from offshop.dispatch.compiling import records
from offshop.dispatch.costs import costs_of
from offshop.dispatch.random import stream
from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.search.prices.pricing import STEPS_PER_SECOND, Assumptions, Pricer, dispatch_by_target, sweep_size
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

LARGE = 400  # operations, from which on one plan is annealed in windows instead of breeding many
BREEDING = Breeding(members=0.035, generations=20, fewest_iterations=20)
PRICING, MOST_PRICING, TIES = 0.1, 0.4, 0.01  # shares of the budget
SMOOTHING = 0.4  # of what the prices leave; the rounds get the rest
STRETCH = 1.05  # by how much the prices lengthen work, to allow for queues
FEWEST_PRICE_SWEEPS, MOST_PRICE_SWEEPS = 20, 300

# A window has so many operations for each machine. A narrower one is faster, and a wider one has more moves.
DEPTH, NARROWEST = 20, 400
# The lanes join their work after each batch. That takes time, but until then each sees the others' spans as they were.
BATCH_SECONDS = 0.02  # of rounds
REPORT_EVERY = 25  # batches
BATCH_SWEEPS, BATCH_STEPS = 8, 400_000  # the most sweeps, and the most operations times sweeps
SWEEP_COST = 18  # in iterations of the tabu search over the same operations

# Temperatures and blurs go from the first value to the second, in mean durations.
ROUND_TEMPERATURES, TIE_TEMPERATURES = (4.0, 0.6), (0.3, 0.03)
SWEEP_TEMPERATURES, BLURS = (0.5, 0.2), (0.9, 0.22)
QUENCH = 0.1  # the last share of the sweeps, in which both fall by these further factors
QUENCHED_TEMPERATURE, QUENCHED_BLUR = 0.04, 0.4
LENIENCE = 0.06  # a hot plan is loose, so at first each job gets this share more time before it counts as late


def iterations_a_second(shop: Shop) -> float:
    """Estimates the tabu search's iterations on two cores. Prices and sweeps are counted in the same unit."""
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

    def goes_on() -> bool:
        return objective.value(search.best) > bound and not budget.out_of_time()

    pricing = max(PRICING, FEWEST_PRICE_SWEEPS * search.price_sweep_cost() / max(total, 1e-9))
    # Small shops come here to compile the stages, and take them all.
    if goes_on() and (pricing <= MOST_PRICING or search.shop.operations < LARGE):
        with budget.keeping((1 - min(pricing, MOST_PRICING)) * total):
            decisions = search.priced()
        if goes_on():
            with budget.keeping((1 - SMOOTHING) * budget.left()):
                search.smooth(decisions)
    if goes_on():
        with budget.keeping(TIES * total):
            search.anneal()
    return search.break_ties()


def _width(shop: Shop) -> int:
    """Counts the operations in a window."""
    return min(max(DEPTH * shop.machines, NARROWEST), shop.operations)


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
        self.bound = max(bound, 0) / objective.tardiness / mean_weight * (1 + 1e-12)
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
        """Keeps and reports a plan if it is the best so far."""
        schedule = timed(self.shop, decisions)
        if self.objective.key(schedule) < self.objective.key(self.best):
            self.best = schedule
            self.budget.report(schedule)

    def price_sweep_cost(self) -> float:
        """Estimates what one sweep of the prices takes, in the budget's unit."""
        seconds = sweep_size(self.shop) / STEPS_PER_SECOND
        return seconds if self.budget.iterations is None else seconds * iterations_a_second(self.shop)

    def priced(self) -> Ints:
        """Orders the operations by the dates that prices give them. As a plan that is loose, but well laid out."""
        shop, budget = self.shop, self.budget
        sweeps = int(np.clip(budget.left() / self.price_sweep_cost(), 1, MOST_PRICE_SWEEPS))
        pricer = Pricer(self.best, costs_of(Objective(tardiness=1), shop), Assumptions(STRETCH), self.seed)
        pricer.settle(sweeps, budget.out_of_time)
        budget.iterations_done += int(sweeps * sweep_size(shop) / STEPS_PER_SECOND * iterations_a_second(shop))
        if shop.options > shop.operations:  # the machines of the last sweep do not fit dates that are means
            return decisions_in_time_order(dispatch_by_target(shop, pricer.start))
        return shop.first_option[shop.precedence.repaired(np.argsort(pricer.start, kind="stable"))]

    def smooth(self, decisions: Ints) -> None:
        """Anneals a plan by sweeps. Each lane takes a span of time."""
        shop, ends = self.shop, timed(self.shop, decisions).completion
        sweeps = int(np.clip(BATCH_STEPS / shop.operations, 1, BATCH_SWEEPS))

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
        quenched = max(progress - 1 + QUENCH, 0) / QUENCH
        blur = _between(BLURS, progress) * QUENCHED_BLUR**quenched
        temperature = _between(SWEEP_TEMPERATURES, progress) * QUENCHED_TEMPERATURE**quenched
        due = self._jobs["due"] + LENIENCE * (1 - progress) * np.maximum(self._jobs["due"] - self.shop.release, 0)
        # The more late jobs there are for each machine, the more a move costs, so the temperature follows them.
        lateness = 0.5 + 0.5 * np.tanh((ends - due) / (2 * FADING * blur * self._unit))
        flow = float(self._jobs["weight"] @ lateness) / self.shop.machines
        return Heat(blur * self._unit, temperature / blur * flow**0.6, due)

    def anneal(self, breaks_ties: bool = False) -> None:
        """Anneals by rounds. Each lane takes a span of time, unless deadlines hold, which joining could break."""
        budget, decisions = self.budget, decisions_in_time_order(self.best)
        best, lowest = decisions, math.inf
        for batch, progress in enumerate(self._progress(), 1):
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
            if batch % REPORT_EVERY == 0:
                self.offer(best)
            rivals = (walks[number :: len(spans)] for number in range(len(spans)))
            decisions = np.concatenate([min(same, key=lambda walk: walk[0].cost)[1] for same in rivals])
        self.offer(best)

    def _walk(self, temperature: float, lane: Lane, span: Span) -> tuple[Found, Ints]:
        """Runs one lane's batch of rounds. Returns the best that it met, and the decisions that its span ends with."""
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
