"""Sampling an episode and keeping the states of its doubtful choices, which spares a policy gradient the replay."""

import math

from offshop.dispatch.compiling import Record, inlined, kernel
from offshop.dispatch.potentials import potential
from offshop.dispatch.random import Stream
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.state import State
from offshop.dispatch.step import reset, step
from offshop.policy.network import Singles
from offshop.policy.replay import Episode
from offshop.policy.rollout import CompiledActor, choose

SURE = 0.95  # a choice as likely as this has next to no gradient, and is not kept
NEGLIGIBLE = 6.0  # nor has a candidate whose logit lies this far below the chosen one's


@kernel
def record_episode(
    floor: Floor, state: State, actor: CompiledActor, stream: Stream, episode: Episode, rows: Singles
) -> int:
    """Fills in the episode and its candidates' rows, and counts its states. The first choice is always kept."""
    reset(floor, state)
    visit = 0
    for number in range(len(floor.operations)):
        chosen, count = choose(floor, state, actor, 1.0, stream), state.totals[0].candidates
        if count > 1 and (visit == 0 or _probability(actor.logits[:count], chosen) < SURE):
            record = episode.visits[visit]
            record.step, record.potential = number, potential(floor, state, episode.potential)
            _keep_candidates(actor, count, chosen, rows, record)
            rows, visit = rows[record.rows[0] :], visit + 1
        episode.decisions[number] = state.candidates[chosen].option
        step(floor, state, episode.decisions[number])
    episode.visits[visit].potential = potential(floor, state, episode.potential)
    return visit


@inlined
def _probability(logits: Singles, chosen: int) -> float:
    total = 0.0
    for logit in logits:
        total += math.exp(logit - logits[chosen])
    return 1 / total


@inlined
def _keep_candidates(actor: CompiledActor, count: int, chosen: int, rows: Singles, record: Record) -> None:
    kept = 0
    for index in range(count):
        if index == chosen:
            record.action = kept
        if actor.logits[index] >= actor.logits[chosen] - NEGLIGIBLE:
            for column in range(rows.shape[1]):
                rows[kept, column] = actor.matrix[index, column]
            kept += 1
    record.rows[0] = kept
