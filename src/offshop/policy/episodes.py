"""Whole episodes of a compact policy."""

import numpy as np

from offshop.dispatch.episodes import Dispatcher
from offshop.dispatch.rules import latest_start
from offshop.dispatch.shop_arrays import floor_of
from offshop.dispatch.state import State, new_state
from offshop.policy.policy import Policy
from offshop.policy.rollout import follow_policy, new_actor
from offshop.shop import Criterion, Shop
from offshop.support.arrays import Ints

WINDOW = 0.5  # the default for candidates that may wait
NO_OPENING = np.zeros(0, np.int64)
# A wider front gives the policy more to choose from, and slows each step. Its width times the operations is kept near
# MOST_SCANNED_PAIRS.
NARROWEST_FRONT, WIDEST_FOR_MAKESPAN, WIDEST_FOR_TARDINESS = 12, 32, 64
MOST_SCANNED_PAIRS = 10**6
ONE_WAY_SHARE = 0.25  # of the variance of the work that follows an operation, which its machine must explain


def policy_dispatcher(shop: Shop, policy: Policy, temperature: float, opening: Ints = NO_OPENING) -> Dispatcher:
    floor, state = floor_of(shop), policy_state(shop, policy.objective)
    actor = new_actor(policy, state, opening)
    return Dispatcher(shop, state, lambda *steps: follow_policy(floor, state, actor, float(temperature), *steps))


def policy_state(shop: Shop, objective: Criterion) -> State:
    """Allocates the state whose queues a compact policy chooses from, in training and in solving alike."""
    widest = WIDEST_FOR_MAKESPAN if objective == "makespan" else WIDEST_FOR_TARDINESS
    width = int(np.clip(MOST_SCANNED_PAIRS // shop.operations, NARROWEST_FRONT, widest))
    if objective == "tardiness":
        return new_state(floor_of(shop), width, -latest_start(shop))
    if shop.jobs > width and _flows_one_way(shop):
        # With the longest jobs in front, none would get through to feed the later machines.
        return new_state(floor_of(shop), width, -shop.operation_job[shop.option_operation])
    return new_state(floor_of(shop), width)


def _flows_one_way(shop: Shop) -> bool:
    """Tells whether machines have a usual place in the routes, so that the machine says how much work follows."""
    tail, counts = shop.tail[shop.option_operation], np.bincount(shop.option_machine)
    usual_tail = np.bincount(shop.option_machine, tail) / np.maximum(counts, 1)
    return bool(usual_tail[shop.option_machine].var() > ONE_WAY_SHARE * tail.var())
