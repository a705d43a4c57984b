"""Implicit Q-learning (Kostrikov, Nair and Levine, 2022)."""

from typing import ClassVar

import torch
from torch.nn.functional import huber_loss

from offshop.learn.algorithm import Figures, Offline
from offshop.learn.batch import Batch
from offshop.learn.encoders import Encoder
from offshop.learn.losses import advantage_weighted, expectile
from offshop.learn.networks import Actor, Critic, Value
from offshop.learn.optimising import Optimiser, frozen_copy, move_toward
from offshop.learn.settings import Rate, Settings, Weight


class IqlConfig(Settings):
    critic_rate: Rate = 2e-3
    actor_rate: Rate = 2e-3
    target_rate: Rate = 0.1
    expectile: Rate = 0.7
    beta: Weight = 15


class Iql(Offline):
    Config = IqlConfig
    paper: ClassVar = {"critic_rate": 3e-4, "actor_rate": 3e-4, "target_rate": 0.005}

    def __init__(self, config: IqlConfig, encoder: Encoder) -> None:
        super().__init__()
        self.config = config
        self.actor = Actor(encoder.actor_body(config), config.hidden)
        self.critic = Critic(encoder.critic_body(config), config.critic_hidden)
        self.value = Value(encoder.critic_body(config), config.critic_hidden)
        self.target = frozen_copy(self.critic)
        self.actor_optimiser = Optimiser(self.actor, config.actor_rate, config.optimiser)
        self.critic_optimiser = Optimiser(self.critic, config.critic_rate, config.optimiser)
        self.value_optimiser = Optimiser(self.value, config.critic_rate, config.optimiser)

    def update(self, batch: Batch, number: int) -> Figures:
        config, states = self.config, batch.states
        with torch.no_grad():
            lower_q = self.target.q(states).amin(0)[batch.logged]
            target = batch.target(self.value(batch.next_states))

        advantage = lower_q - self.value(states)
        value_loss = expectile(advantage, config.expectile)
        self.value_optimiser.minimise(value_loss)

        critic_loss = 2 * huber_loss(self.critic.q(states)[:, batch.logged], target.expand(2, -1))
        self.critic_optimiser.minimise(critic_loss)

        actor_loss = advantage_weighted(self.actor(states), batch.action, advantage, config.beta)
        self.actor_optimiser.minimise(actor_loss)

        move_toward(self.target, self.critic, config.target_rate)
        return {
            "value_loss": value_loss,
            "critic_loss": critic_loss,
            "actor_loss": actor_loss,
            "q": target.mean(),
        }
