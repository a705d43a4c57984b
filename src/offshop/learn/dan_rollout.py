"""DAN's episodes, all in step, so that each decision is one pass of the network over a batch."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

from offshop.dispatch.compiling import Records
from offshop.dispatch.shop_arrays import floor_of
from offshop.learn.batch import Rows, States
from offshop.learn.dan import DanBody
from offshop.learn.networks import Actor
from offshop.policy.dan_features import advance_dan, dan_state, most_rows, new_tables, new_workspace
from offshop.policy.policy import Policy
from offshop.shop import InputError, Shop

OPERATIONS_PER_BATCH = 25_000  # more saves passes of the network, and takes more memory


def dan_episodes(policy: Policy, shops: Sequence[Shop], temperature: float, seed: Sequence[int]) -> list[Records]:
    """Runs an episode on each shop. A shop may be listed many times."""
    actor, rng = _actor(policy), np.random.default_rng(seed)
    size, episodes = max(OPERATIONS_PER_BATCH // max(shop.operations for shop in shops), 1), []
    with torch.inference_mode():
        for first in range(0, len(shops), size):
            episodes += _in_step(actor, shops[first : first + size], policy.window, temperature, rng)
    return episodes


@lru_cache(4)
def _actor(policy: Policy) -> Actor:
    with torch.device("meta"):  # leaves the caller's random numbers alone
        actor = Actor(body := DanBody(), policy.hidden, policy.activation)
    try:
        actor.load_state_dict({name: torch.tensor(array) for name, array in policy.weights.items()}, assign=True)
    except RuntimeError as error:
        raise InputError("the policy's weights are not those of a DAN actor") from error
    actor.requires_grad_(False)
    body.frozen = body.fold()
    return actor


def _in_step(
    actor: Actor, shops: Sequence[Shop], window: float, temperature: float, rng: np.random.Generator
) -> list[Records]:
    runs = [(floor_of(shop), dan_state(shop), new_workspace(shop)) for shop in shops]
    tables, cpu = new_tables(sum(map(most_rows, shops), np.zeros(4, int))), torch.device("cpu")
    running, choices = runs, [-1] * len(runs)
    while True:
        counts, going_on, rows = np.zeros((2, 4), np.int64), [], []
        for run, choice in zip(running, choices, strict=True):
            floor, state, space = run
            if advance_dan(floor, state, (choice, float(window), 2), space, tables, counts):
                going_on.append(run)
                rows.append(counts[1].copy())
        if not (running := going_on):
            return [state.placed for _, state, _ in runs]
        parts = zip(tables, counts[0], np.transpose(rows), strict=True)
        states = States(tuple(Rows.of(table[:used], each, cpu) for table, used, each in parts))
        scores = (actor(states) if len(running) > 1 else actor.logits(states)[None]).numpy()  # one needs no padding
        if temperature:
            scores = scores + temperature * rng.gumbel(size=scores.shape)
        choices = scores.argmax(axis=1).tolist()
