"""Schedules by dispatching: from rules, and from a policy."""

import heapq
from collections.abc import Callable
from itertools import count

from offshop.dispatch.episodes import GiveUp, rule_dispatcher
from offshop.dispatch.random import stream
from offshop.dispatch.rules import rule_choice
from offshop.dispatch.timing import schedule_of
from offshop.policy.episodes import policy_dispatcher
from offshop.policy.policy import Policy
from offshop.search.priorities.pins import around_pins, keeping_pins
from offshop.shop import Criterion, Schedule, Shop
from offshop.solving.request import Request
from offshop.support.budget import Budget
from offshop.support.errors import require_extra


def rules_for(shop: Shop, criterion: Criterion) -> list[str]:
    """Every built-in rule that applies, the likeliest winner first."""
    by_work, by_date = ["mwkr", "mor", "fifo", "spt", "lwkr", "lor"], ["atc", "edd"] * shop.has_due_dates
    return by_date + by_work if criterion == "tardiness" else by_work + by_date


def by_rule(request: Request, name: str, give_up: GiveUp = lambda: False) -> Schedule | None:
    def dispatch(shop: Shop) -> Schedule | None:
        placed = rule_dispatcher(shop, name, rule_choice(shop, name)).attempt(stream(request.seed), give_up)
        return None if placed is None else schedule_of(shop, placed)

    return around_pins(request.shop, dispatch)


def greedy(request: Request, policy: Policy, give_up: GiveUp = lambda: False) -> Schedule | None:
    if policy.encoder != "compact":
        return _by_torch(request, policy, 1, 0.0, give_up)[0]

    def dispatch(shop: Shop) -> Schedule | None:
        placed = policy_dispatcher(shop, policy, 0.0).attempt(stream(0), give_up)
        return None if placed is None else schedule_of(shop, placed)

    return around_pins(request.shop, dispatch)


def sampled(
    request: Request, policy: Policy, samples: int, keep: int, budget: Budget, give_up: GiveUp
) -> list[Schedule]:
    """The best few of up to so many samples, best first. Each sample has its own seed, whatever thread draws it."""
    shop, objective = request.shop, request.objective
    temperature = sampling_temperature(policy, shop)
    if policy.encoder != "compact":
        return heapq.nsmallest(
            keep,
            _by_torch(request, policy, samples, temperature, give_up),
            objective.key,
        )
    take: Callable[[], int] = count().__next__

    def draw(_: int) -> list[tuple[tuple[float, ...], int, Schedule]]:
        dispatcher = policy_dispatcher(shop, policy, temperature)
        kept: list[tuple[tuple[float, ...], int, Schedule]] = []
        while (index := take()) < samples and (
            placed := dispatcher.attempt(stream(request.seed, index), give_up)
        ) is not None:
            schedule = keeping_pins(schedule_of(shop, placed))
            kept = sorted([*kept, (objective.key(schedule), index, schedule)])[:keep]
        return kept

    drawn = budget.map(draw, range(min(budget.threads, samples)))
    return [schedule for *_, schedule in sorted(entry for kept in drawn for entry in kept)[:keep]]


def sampling_temperature(policy: Policy, shop: Shop) -> float:
    """Chance mistakes add up along an episode, so long ones are sampled closer to greedy."""
    return policy.temperature * min(1.0, (200 / shop.operations) ** 0.3)


def _by_torch(request: Request, policy: Policy, samples: int, temperature: float, give_up: GiveUp) -> list[Schedule]:
    require_extra("torch", "train", f"a policy with the {policy.encoder} encoder")
    from offshop.learn.encoders import encoder_named
    from offshop.learn.trainer import own_torch_state

    shop, run, schedules = request.shop, encoder_named(policy.encoder).episodes, []
    at_once = max(25_000 // shop.operations, 1)
    for first in range(0, samples, at_once):
        # The network's passes are too small to gain from more threads, and suffer when cores are shared.
        with own_torch_state(threads=1):
            episodes = run(policy, [shop] * min(at_once, samples - first), temperature, (request.seed, first))
        schedules += [keeping_pins(schedule_of(shop, placed)) for placed in episodes]
        if give_up():
            break
    return schedules
