"""Proximal policy optimisation in the simulator. On DAN this is DANIEL (Wang et al., 2023)."""

from typing import ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import mse_loss

from offshop.data.transitions import Transitions
from offshop.learn.algorithm import Figures, Online, Play
from offshop.learn.batch import States
from offshop.learn.encoders import Encoder
from offshop.learn.losses import clipped_surrogate, entropy, log_likelihood, standardised
from offshop.learn.networks import Actor, Value
from offshop.learn.optimising import Optimiser
from offshop.learn.settings import Count, Rate, Settings, Weight


class PpoConfig(Settings):
    updates: int = Field(1000, ge=1)  # iterations
    batch: Count = 1024
    validate_every: Count = 50
    rate: Rate = 2e-3
    parallel_shops: Count = 20
    renew_every: Count = 20
    epochs: Count = 4
    clip: Rate = 0.2
    gae: Rate = 0.98
    value_weight: Weight = 0.5
    entropy: Weight = 0.01


class Ppo(Online):
    Config = PpoConfig
    paper: ClassVar = {"updates": 1000, "rate": 3e-4, "validate_every": 10}

    def __init__(self, config: PpoConfig, encoder: Encoder) -> None:
        super().__init__()
        self.config = config
        body = encoder.actor_body(config)
        # A body that sees no whole state cannot serve V; that is the compact one, whose rollout runs ReLU.
        self.shares_body = body.state_width > 0
        self.actor = Actor(body, config.hidden, "tanh" if self.shares_body else "relu")
        self.value = Value(body if self.shares_body else encoder.critic_body(config), config.critic_hidden, "tanh")
        self.optimiser = Optimiser(self, config.rate, config.optimiser)

    def iterate(self, play: Play, number: int) -> Figures:
        config = self.config
        first = (number - 1) // config.renew_every * config.parallel_shops
        played, episode = play(list(range(first, first + config.parallel_shops)), True)
        action = torch.as_tensor(played.action, device=episode.device)
        with torch.no_grad():
            old_policy, old_value = self.evaluate(States.take(played, np.arange(len(played)), episode.device))
        old_likelihood = log_likelihood(old_policy, action)
        advantage = old_value.new_tensor(generalised_advantage(played, old_value.cpu().numpy(), config.gae))
        returns, advantage = advantage + old_value, standardised(advantage, episode)

        for _ in range(config.epochs):
            for rows in torch.randperm(len(played)).split(config.batch):
                log_policy, value = self.evaluate(States.take(played, rows.numpy(), episode.device))
                log_ratio = log_likelihood(log_policy, action[rows]) - old_likelihood[rows]
                actor_loss = clipped_surrogate(log_ratio, advantage[rows], config.clip)
                value_loss, spread = mse_loss(value, returns[rows]), entropy(log_policy).mean()
                self.optimiser.minimise(actor_loss + config.value_weight * value_loss - config.entropy * spread)
        return {"actor_loss": actor_loss, "value_loss": value_loss, "entropy": spread}

    def evaluate(self, states: States) -> tuple[Tensor, Tensor]:
        if not self.shares_body:
            return self.actor(states), self.value(states)
        state, pairs = self.actor.body(states)
        return states.pad(self.actor.head(pairs)[:, 0]).log_softmax(-1), self.value.head(state)[:, 0]


def generalised_advantage(played: Transitions, value: np.ndarray, decay: float) -> np.ndarray:
    next_value = np.where(played.left > 1, np.roll(value, -1), 0)  # nothing follows an episode's last state
    advantage = played.reward + next_value - value
    for left in range(2, played.left.max() + 1):
        rows = np.flatnonzero(played.left == left)
        advantage[rows] += decay * advantage[rows + 1]
    return advantage
