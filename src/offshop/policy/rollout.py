"""A compact policy's rollout: features, network and steps in one compiled loop."""

import math
from typing import NamedTuple

import numpy as np

from offshop.dispatch.candidates import find_candidates
from offshop.dispatch.compiling import Records, inlined, kernel
from offshop.dispatch.features import FEATURES, describe_candidates
from offshop.dispatch.random import Stream, uniform
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.state import State
from offshop.dispatch.step import reset, step
from offshop.policy.network import GROUP, Network, Singles, score_rows, scratch_for
from offshop.policy.policy import Policy
from offshop.support.arrays import Ints


class CompiledActor(NamedTuple):
    """A compact policy as kernels see it, with the memory that it works in."""

    network: Network
    window: float
    with_due_dates: bool
    rows: Records  # a row of features per candidate
    matrix: Singles  # the same memory, as numbers
    scratch: Singles
    logits: Singles
    opening: Ints  # decisions that an episode takes before the policy has a say


def new_actor(policy: Policy, state: State, opening: Ints) -> CompiledActor:
    rows = np.zeros(len(state.candidates) + GROUP, FEATURES)
    matrix, network = rows.view(np.float32).reshape(len(rows), -1), policy.network
    return CompiledActor(
        network,
        float(policy.window),
        policy.objective == "tardiness",
        rows,
        matrix,
        scratch_for(network),
        np.zeros(len(rows), np.float32),
        opening,
    )


@kernel
def follow_policy(
    floor: Floor, state: State, actor: CompiledActor, temperature: float, stream: Stream, first: int, stop: int
) -> None:
    """Takes an episode's steps first..stop-1. Temperature 0 is greedy, and 1 samples the policy."""
    if first == 0:
        reset(floor, state)
    for option in actor.opening[first:stop]:
        step(floor, state, option)
    for _ in range(max(first, len(actor.opening)), stop):
        step(floor, state, state.candidates[choose(floor, state, actor, temperature, stream)].option)


@inlined
def choose(floor: Floor, state: State, actor: CompiledActor, temperature: float, stream: Stream) -> int:
    """Returns the place of the chosen candidate. With more than one, the actor keeps their rows and logits."""
    count, best, best_score = find_candidates(floor, state, actor.window), 0, -1e300
    if count > 1:
        describe_candidates(floor, state, actor.rows, actor.with_due_dates, False)
        score_rows(actor.network, actor.matrix, count, actor.scratch, actor.logits)
        for index in range(count):
            score = float(actor.logits[index])
            if temperature:  # the largest logit after Gumbel noise is a sample of the softmax
                score -= temperature * math.log(-math.log(uniform(stream) + 1e-300))
            if score > best_score:
                best, best_score = index, score
    return best
