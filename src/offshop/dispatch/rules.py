"""Dispatching rules. A rule picks the job, and then the machine among that job's candidates."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from offshop.dispatch.candidates import NON_DELAY, find_candidates
from offshop.dispatch.compiling import Record, inlined, kernel
from offshop.dispatch.placing import setup_time
from offshop.dispatch.random import Stream, below, uniform
from offshop.dispatch.shop_arrays import Floor, floor_of
from offshop.dispatch.state import State, new_state
from offshop.dispatch.step import reset, step
from offshop.shop import Shop
from offshop.support.arrays import Floats, Ints

MACHINE_RULES = ("shortest", "longest", "earliest-free", "latest-free")
SHORTEST, LONGEST, EARLIEST_FREE, LATEST_FREE = range(4)
# A fixed priority always finds its choice in a short front. Other rules must see most of the queue, as far as the time
# allows: their front is narrowed until it makes about MOST_SCANNED_PAIRS with the shop's options.
SHORT_FRONT, NARROWEST_FULL_FRONT, WIDEST_FULL_FRONT = 8, 32, 1024
MOST_SCANNED_PAIRS = 10**7


class Choice(NamedTuple):
    """What a rule does besides following the state's priorities."""

    window: float = NON_DELAY
    noise: float = 0.0  # the chance of a uniform choice
    machine_rule: int = SHORTEST
    slack_scale: float = 0.0  # above 0, apparent tardiness cost replaces the priorities
    setup_scale: float = 0.0  # in ticks
    lead: float = 1.0  # the time that a job's later work is expected to take, over its duration


def work_left(shop: Shop) -> Floats:
    """Adds up, for each option, the mean durations of its operation and of those after it."""
    first = shop.first_option
    mean = np.add.reduceat(floor_of(shop).options["duration"], first[:-1]) / np.diff(first)
    return (shop.tails(mean, shop.wait) + mean)[shop.option_operation]


def operations_left(shop: Shop) -> Ints:
    ones = np.ones(shop.operations, np.int64)
    return (shop.tails(ones, 0 * ones) + 1)[shop.option_operation]


def due_dates(shop: Shop) -> Ints:
    """Gives each option its job's due date, or that which a parent implies."""
    floor = floor_of(shop)
    return floor.jobs["due"][floor.operations["job"]][shop.option_operation]


def latest_start(shop: Shop) -> Floats:
    """Finds, for each option, the last moment at which its job could still be on time."""
    operations = floor_of(shop).operations
    return (due_dates(shop) - (operations["tail"] + operations["shortest"])[shop.option_operation]).astype(float)


PRIORITIES: dict[str, Callable[[Shop], Floats | Ints]] = {
    "mwkr": work_left,
    "lwkr": lambda shop: -work_left(shop),
    "mor": operations_left,
    "lor": lambda shop: -operations_left(shop),
    "spt": lambda shop: -floor_of(shop).options["duration"],
    "fifo": lambda shop: np.zeros(shop.options),
    "edd": lambda shop: -due_dates(shop),
    "atc": lambda shop: -latest_start(shop),
    "random": lambda shop: np.zeros(shop.options),
}


def rule_state(shop: Shop, floor: Floor, name: str) -> State:
    width = SHORT_FRONT
    if name in ("atc", "random"):
        width = max(NARROWEST_FULL_FRONT, min(WIDEST_FULL_FRONT, MOST_SCANNED_PAIRS // shop.options))
    return new_state(floor, width, PRIORITIES[name](shop), ageing=float(name in ("fifo", "random")))


def rule_choice(shop: Shop, name: str, slack: float = 2.0, setup: float = 1.0, lead: float = 2.0) -> Choice:
    """Sets up a named rule. `slack` and `setup` are the look-ahead factors of apparent tardiness cost."""
    if name != "atc":
        return Choice(noise=float(name == "random"))
    mean_setup = float(shop.setups[shop.setups > 0].mean()) if shop.has_setups else 1.0
    return Choice(slack_scale=float(slack), setup_scale=setup * mean_setup, lead=float(lead))


@kernel
def follow_rule(floor: Floor, state: State, choice: Choice, stream: Stream, first: int, stop: int) -> None:
    """Takes an episode's steps first..stop-1."""
    if first == 0:
        reset(floor, state)
    for _ in range(first, stop):
        count, best = find_candidates(floor, state, choice.window), 0
        if choice.noise and uniform(stream) < choice.noise:
            best = below(stream, count)
        else:
            best_key = (-1e300, 0, 0)
            for index in range(count):
                key = _rank(floor, state, choice, state.candidates[index])
                if key > best_key:
                    best, best_key = index, key
        step(floor, state, state.candidates[best].option)


@inlined
def _rank(floor: Floor, state: State, choice: Choice, pair: Record) -> tuple[float, int, int]:
    priority = _apparent_cost(floor, state, choice, pair) if choice.slack_scale else pair.priority
    measure = pair.end - pair.begin if choice.machine_rule <= LONGEST else state.machines[pair.machine].free
    return priority, -pair.job, measure if choice.machine_rule in (LONGEST, LATEST_FREE) else -measure


@inlined
def _apparent_cost(floor: Floor, state: State, choice: Choice, pair: Record) -> float:
    """Computes the logarithm of a pair's apparent tardiness cost.

    It is the index of Lee, Bhaskaran and Pinedo, with later work as Vepsalainen and Morton count it.
    """
    option, job = floor.options[pair.option], floor.jobs[pair.job]
    operation = floor.operations[option.operation]
    slack = (job.due - pair.begin) / floor.stretch - option.duration - choice.lead * operation.tail
    setup = setup_time(floor, pair.machine, state.machines[pair.machine].family, operation.family)
    density = math.log((job.weight + 1e-12) / (option.duration + 1e-3 * floor.unit))
    return density - max(slack, 0.0) / (choice.slack_scale * floor.unit) - setup / choice.setup_scale
