"""Offline-LD with a discrete masked soft actor-critic (van Remmerden, Bukhsh and Zhang, 2024)."""

from typing import ClassVar

import torch
from torch import nn
from torch.nn.functional import mse_loss

from offshop.learn.algorithm import Figures, Offline
from offshop.learn.batch import Batch
from offshop.learn.encoders import Encoder
from offshop.learn.losses import conservative_penalty, entropy
from offshop.learn.networks import Actor, Critic
from offshop.learn.optimising import Optimiser, frozen_copy, move_toward
from offshop.learn.settings import Rate, Settings, Weight


class SacConfig(Settings):
    critic_rate: Rate = 2e-3
    actor_rate: Rate = 2e-3
    temperature_rate: Rate = 2e-3
    target_rate: Rate = 0.1
    conservatism: Weight = 0.1
    target_entropy: Weight = 0.4  # of the most that a state allows
    temperature_scale: Weight = 0.1


class Sac(Offline):
    Config = SacConfig
    paper: ClassVar = {
        "critic_rate": 3e-4,
        "actor_rate": 3e-5,
        "temperature_rate": 3e-4,
        "target_rate": 0.005,
    }

    def __init__(self, config: SacConfig, encoder: Encoder) -> None:
        super().__init__()
        self.config = config
        self.actor = Actor(encoder.actor_body(config), config.hidden)
        self.critic = Critic(encoder.critic_body(config), config.critic_hidden)
        self.log_temperature = nn.ParameterList([torch.zeros(())])
        self.target = frozen_copy(self.critic)
        self.actor_optimiser = Optimiser(self.actor, config.actor_rate, config.optimiser)
        self.critic_optimiser = Optimiser(self.critic, config.critic_rate, config.optimiser)
        self.temperature_optimiser = Optimiser(self.log_temperature, config.temperature_rate, config.optimiser)

    def update(self, batch: Batch, number: int) -> Figures:
        config, states, following = self.config, batch.states, batch.next_states
        with torch.no_grad():
            next_q = following.pad(self.target.q(following).amin(0), fill=0)
            target = batch.target((self.actor(following).exp() * next_q).sum(-1))

        q = self.critic.q(states)
        error = 2 * mse_loss(q[:, batch.logged], target.expand(2, -1))
        self.critic_optimiser.minimise(
            error + config.conservatism * conservative_penalty(states.pad(q), q[:, batch.logged])
        )

        log_policy = self.actor(states)
        spread, temperature = (
            entropy(log_policy),
            config.temperature_scale * self.log_temperature[0].detach().exp(),
        )
        expected_q = (log_policy.exp() * states.pad(q.detach().amin(0), fill=0)).sum(-1)
        actor_loss = -(expected_q + temperature * spread).mean()
        self.actor_optimiser.minimise(actor_loss)

        surplus = spread.detach() - config.target_entropy * states.pairs.counts.log()
        self.temperature_optimiser.minimise(self.log_temperature[0] * surplus.mean())

        move_toward(self.target, self.critic, config.target_rate)
        return {"critic_loss": error, "actor_loss": actor_loss, "entropy": spread.mean(), "q": target.mean()}
