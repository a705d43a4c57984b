"""What the trainer expects of an algorithm."""

from collections.abc import Callable
from typing import Any, ClassVar

from torch import Tensor, nn

from offshop.data.transitions import Transitions
from offshop.learn.batch import Batch
from offshop.learn.networks import Actor
from offshop.learn.optimising import Optimiser
from offshop.learn.settings import Settings
from offshop.policy.policy import Policy

Figures = dict[str, Tensor]


class Algorithm(nn.Module):
    """A way to learn, made from a config and an encoder. Networks and optimisers in its attributes are checkpointed."""

    Config: ClassVar[type[Settings]]
    paper: ClassVar[dict[str, Any]] = {}  # where the published settings differ from the config's defaults
    config: Any
    actor: Actor

    def actor_weights(self) -> dict[str, Tensor]:
        return self.actor.state_dict()

    def policy(self) -> Policy:
        weights = {name: weight.detach().cpu().numpy().copy() for name, weight in self.actor_weights().items()}
        config = self.config
        return Policy(
            weights,
            config.encoder,
            config.objective,
            config.window,
            config.temperature,
            self.actor.activation,
        )

    def optimisers(self) -> dict[str, Optimiser]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Optimiser)}


class Offline(Algorithm):
    def update(self, batch: Batch, number: int) -> Figures:
        """Learns from logged transitions alone. Updates are numbered from 1."""
        raise NotImplementedError


# Given the indices of generated shops, and whether the critic's tables are needed, plays an episode on each.
Play = Callable[[list[int], bool], tuple[Transitions, Tensor]]


class Online(Algorithm):
    def iterate(self, play: Play, number: int) -> Figures:
        """Learns from its own episodes in the simulator. `play` also gives each state's episode."""
        raise NotImplementedError
