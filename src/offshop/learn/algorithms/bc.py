"""Behaviour cloning."""

from typing import ClassVar

from offshop.learn.algorithm import Figures, Offline
from offshop.learn.batch import Batch
from offshop.learn.encoders import Encoder
from offshop.learn.losses import log_likelihood
from offshop.learn.networks import Actor
from offshop.learn.optimising import Optimiser
from offshop.learn.settings import Rate, Settings


class BcConfig(Settings):
    actor_rate: Rate = 2e-3


class Bc(Offline):
    Config = BcConfig
    paper: ClassVar = {"actor_rate": 3e-4}

    def __init__(self, config: BcConfig, encoder: Encoder) -> None:
        super().__init__()
        self.config = config
        self.actor = Actor(encoder.actor_body(config), config.hidden)
        self.actor_optimiser = Optimiser(self.actor, config.actor_rate, config.optimiser)

    def update(self, batch: Batch, number: int) -> Figures:
        loss = -log_likelihood(self.actor(batch.states), batch.action).mean()
        self.actor_optimiser.minimise(loss)
        return {"actor_loss": loss}
