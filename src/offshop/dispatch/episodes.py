"""Whole episodes from Python: by a rule, by a compact policy, or by logged decisions."""

from collections.abc import Callable

import numpy as np

from offshop.dispatch.chance import Stream
from offshop.dispatch.compiling import Records
from offshop.dispatch.floor import floor_of
from offshop.dispatch.pacing import Pacer
from offshop.dispatch.policy import Policy
from offshop.dispatch.rollout import follow_policy, new_actor
from offshop.dispatch.rules import Choice, follow_rule, latest_start, rule_state
from offshop.dispatch.state import State, new_state
from offshop.shop import Objective, Shop
from offshop.shop.arrays import Ints

WINDOW = 0.5  # the default for candidates that may wait
NO_OPENING = np.zeros(0, np.int64)

GiveUp = Callable[[], bool]


class Dispatcher:
    """Runs episodes on one shop, reusing its memory. Each thread needs its own."""

    def __init__(self, shop: Shop, state: State, take_steps: Callable[[Stream, int, int], None]) -> None:
        self.shop, self.state, self._take_steps = shop, state, take_steps
        # At worst, a step weighs every pair of a front against every other.
        self._pacer = Pacer(max(2**18 // state.front.shape[1] ** 2, 16) if shop.operations < 4096 else 16)

    def run(self, stream: Stream) -> Records:
        """The placed operations, valid until the next run."""
        return self.attempt(stream, lambda: False)

    def attempt(self, stream: Stream, give_up: GiveUp) -> Records | None:
        """Like `run`, but None if it gave up on the way."""
        taken = 0

        def take(steps: int) -> int:
            nonlocal taken
            self._take_steps(stream, taken, taken + steps)
            taken += steps
            return steps

        finished = not give_up() and self._pacer.run(take, self.shop.operations, give_up) == self.shop.operations
        return self.state.placed if finished else None


def rule_dispatcher(shop: Shop, name: str, choice: Choice, state: State | None = None) -> Dispatcher:
    floor = floor_of(shop)
    state = state or rule_state(shop, floor, name)
    return Dispatcher(shop, state, lambda *steps: follow_rule(floor, state, choice, *steps))


def policy_dispatcher(shop: Shop, policy: Policy, temperature: float, opening: Ints = NO_OPENING) -> Dispatcher:
    floor, state = floor_of(shop), policy_state(shop, policy.objective)
    actor = new_actor(policy, state, opening)
    return Dispatcher(shop, state, lambda *steps: follow_policy(floor, state, actor, float(temperature), *steps))


def policy_state(shop: Shop, objective: Objective) -> State:
    """The queues that a compact policy chooses from, in training and in solving alike."""
    width = int(np.clip(10**6 // shop.operations, 12, 32 if objective == "makespan" else 64))
    if objective == "tardiness":
        return new_state(floor_of(shop), width, -latest_start(shop))
    if shop.jobs > width and _flows_one_way(shop):
        # With the longest jobs in front, none would get through to feed the later machines.
        return new_state(floor_of(shop), width, -shop.operation_job[shop.option_operation])
    return new_state(floor_of(shop), width)


def _flows_one_way(shop: Shop) -> bool:
    """Whether machines have a usual place in the routes, so that the machine tells how much work follows."""
    tail, counts = shop.tail[shop.option_operation], np.bincount(shop.option_machine)
    usual_tail = np.bincount(shop.option_machine, tail) / np.maximum(counts, 1)
    return bool(usual_tail[shop.option_machine].var() > 0.25 * tail.var())


def decisions_of(placed: Records) -> Ints:
    decisions = np.empty(len(placed), np.int64)
    decisions[placed["rank"]] = placed["option"]
    return decisions
