"""Simulated annealing, for tardiness and for shops with setups or calendars."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from offshop.dispatch.chance import Stream, stream, uniform
from offshop.dispatch.compiling import Records, compiled, kernel, layout, records
from offshop.dispatch.floor import Floor, floor_of
from offshop.dispatch.timing import timed
from offshop.search.budget import Budget, Pacer
from offshop.search.graph import Graph, makespan, new_graph, wire
from offshop.search.proposals import propose
from offshop.search.retiming import Trial, evaluate, job_cost, new_trial, retime, settle
from offshop.shop import Objective, Schedule, Shop
from offshop.shop.arrays import Ints

A = dict(hot=.3, cold=.02, rounds=40, T=[.5, 30, 2, .3, .3, .7, .3], stats=None)
COURSE = layout(temperature=float, cost=float, lowest=float, kept_at=int, tardiness=float, makespan=int, moves=int)


class Chain(NamedTuple):
    course: Records  # tardiness and makespan are those of `best`
    current: Ints  # decisions
    best: Ints
    waiting: np.ndarray  # scratch for listing decisions
    stream: Stream
    T: np.ndarray
    stats: np.ndarray


class Lane:
    """One thread's chain."""

    def __init__(self, shop: Shop) -> None:
        self.floor, self.graph = floor_of(shop), new_graph(shop)
        self.trial, self.pacer = new_trial(self.graph), Pacer(1 + 10**5 // shop.options)
        self.stats = np.zeros((16, 4))

    def run(self, decisions: Ints, temperature: float, chance: Stream, moves: int, give_up) -> tuple[Chain, int]:
        course = records(COURSE, 1, temperature=temperature, tardiness=np.inf)
        chain = Chain(course, decisions.copy(), decisions.copy(), np.empty(len(decisions), np.uint8), chance, np.array(A['T'], float), self.stats)
        call = partial(_anneal, self.floor, self.graph, self.trial, chain)
        done = self.pacer.run(call, moves, give_up)
        call(-1)
        return chain, done


def anneal(start: Schedule, decisions: Ints, objective: Objective, bound: float, budget: Budget, seed: int) -> Schedule:
    shop, floor, best, total = start.shop, floor_of(start.shop), start, budget.left()
    lanes = [Lane(shop) for _ in range(budget.threads if budget.iterations is None else 2)]
    A['stats'] = lanes[0].stats
    for number in range(10**9):
        if budget.over():
            break
        spent = 1 - budget.left() / total
        temperature = floor.unit * floor.stretch * A['hot'] * (A['cold'] / A['hot']) ** spent
        for lane in lanes:
            lane.trial.ledger["tardiness_price"] = 1.0
        until = budget.seconds_left() - total / A['rounds']
        outcomes = budget.map(lambda index: lanes[index].run(decisions, temperature, stream(seed, number, index), 2**60 if budget.iterations is None else -(-budget.iterations // 80), lambda: budget.over() or budget.seconds_left() < until), range(len(lanes)))
        budget.iterations_done += sum(done for _, done in outcomes)
        decisions = min((chain for chain, _ in outcomes), key=lambda chain: chain.course["cost"][0]).current
        best = min((best, *(timed(shop, chain.best) for chain, _ in outcomes)), key=lambda found: found.cost(objective))
    return best


@kernel
def _anneal(floor: Floor, graph: Graph, trial: Trial, chain: Chain, count: int) -> int:
    """Tries so many moves. A negative count ends the run, and lists the current schedule."""
    course, ledger = chain.course[0], trial.ledger[0]
    if course.moves == 0:
        wire(floor, graph, chain.current)
        for option in chain.current:
            retime(floor, graph, trial, floor.options[option].operation)
        course.cost = 0.0
        for job in floor.jobs:
            course.cost += job_cost(job, ledger, graph.end[job.stop - 1])
        course.lowest, course.kept_at = course.cost, ledger.work
    for _ in range(count):
        course.moves += 1
        limit = -course.temperature * math.log(uniform(chain.stream) + 1e-300)
        kind = propose(floor, graph, trial, chain.stream, chain.T)
        change = evaluate(floor, graph, trial, limit) if kind >= 0 else np.inf
        if kind >= 0:
            chain.stats[kind, 0] += 1
            chain.stats[kind, 1] += ledger.retimed
            if change <= limit:
                chain.stats[kind, 2] += 1
                chain.stats[kind, 3] -= change
        settle(floor, graph, trial, change <= limit)
        if change <= limit:
            course.cost += change
            # Listing a schedule takes a pass over it, so a long descent is only kept now and then.
            if course.cost < course.lowest and ledger.work - course.kept_at > len(graph.option):
                course.lowest, course.kept_at = course.cost, ledger.work
                _list_decisions(graph, chain.waiting, chain.best)
    if count < 0:
        _list_decisions(graph, chain.waiting, chain.best if course.cost < course.lowest else chain.current)
        _list_decisions(graph, chain.waiting, chain.current)
    return count


@compiled
def _list_decisions(graph: Graph, waiting: np.ndarray, decisions: Ints) -> None:
    """In an order that respects every arc."""
    count, listed = len(decisions), 0
    for node in range(count):
        waiting[node] = (graph.job_before[node] < count) + (graph.before[node] < count)
        if waiting[node] == 0:
            decisions[listed] = node
            listed += 1
    for index in range(count):
        node = decisions[index]
        decisions[index] = graph.option[node]
        for following in (graph.job_after[node], graph.after[node]):
            if following < count:
                waiting[following] -= 1
                if waiting[following] == 0:
                    decisions[listed] = following
                    listed += 1
