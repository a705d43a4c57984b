"""The sources of a dataset's schedules: random choices, rules and the genetic algorithm."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice, product
from typing import NamedTuple

from offshop.dispatch.episodes import rule_dispatcher
from offshop.dispatch.random import Stream
from offshop.dispatch.rules import MACHINE_RULES, PRIORITIES, Choice, rule_choice
from offshop.dispatch.shop_arrays import floor_of
from offshop.dispatch.state import new_state
from offshop.dispatch.timing import decisions_in_time_order, decisions_of, timed
from offshop.policy.episodes import policy_state
from offshop.search.genetic import MEMBERS, evolve
from offshop.shop import Criterion, Objective, Shop
from offshop.support.arrays import Ints


class SourceRequest(NamedTuple):
    """What a source is asked to make for one shop."""

    shop: Shop
    schedules: int
    objective: Criterion
    window: float
    stream: Stream


def random(request: SourceRequest) -> Iterator[Ints]:
    """Yields schedules whose every choice is uniform over the candidates."""
    state = policy_state(request.shop, request.objective)
    dispatcher = rule_dispatcher(request.shop, "random", Choice(request.window, noise=1.0), state)
    for _ in range(request.schedules):
        yield decisions_of(dispatcher.run(request.stream))


def rules(request: SourceRequest, noises: tuple[float, ...] = (0.0,)) -> Iterator[Ints]:
    """Yields the schedules of rules: by turns, each of four ways to pick the job with four to pick the machine."""
    shop = request.shop
    job_rules = ("mwkr", "lwkr", "mor", "lor") if request.objective == "makespan" else ("atc", "edd", "spt", "fifo")
    states = {name: new_state(floor_of(shop), 128, PRIORITIES[name](shop), float(name == "fifo")) for name in job_rules}
    variants = list(product(noises, range(len(MACHINE_RULES)), job_rules))
    for noise, machine_rule, name in islice(cycle(variants), request.schedules):
        choice = rule_choice(shop, name)._replace(noise=noise, machine_rule=machine_rule)
        yield decisions_of(rule_dispatcher(shop, name, choice, states[name]).run(request.stream))


def ga(request: SourceRequest) -> Iterator[Ints]:
    """Yields the genetic algorithm's last population, each member's decisions in the order of their starts."""
    objective = Objective.of(request.shop, request.objective, margin=0)
    for member in evolve(request.shop, objective, request.stream, request.schedules)[0][: request.schedules]:
        yield decisions_in_time_order(timed(request.shop, member))


class Source(NamedTuple):
    make: Callable[[SourceRequest], Iterator[Ints]]
    schedules: int  # for each shop, by default


SOURCES = {
    "random": Source(random, 100),
    "rules": Source(rules, 16),
    "noisy-rules": Source(partial(rules, noises=(0.1, 0.2)), 100),
    "ga": Source(ga, MEMBERS),
}
