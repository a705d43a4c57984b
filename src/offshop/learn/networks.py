"""The actor and the critic, on any encoder's body."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from offshop.learn.batch import States

ACTIVATIONS: dict[str, Callable[[int], nn.Module]] = {
    "relu": lambda _: nn.ReLU(inplace=True),
    "tanh": lambda _: nn.Tanh(),
    "relu-norm": lambda width: nn.Sequential(nn.ReLU(inplace=True), nn.LayerNorm(width)),
}


class Encoded(NamedTuple):
    state: Tensor  # (states, state_width)
    pairs: Tensor  # (pairs, pair_width)


class Body(nn.Module):
    """Turns states into a vector for each state and one for each candidate."""

    state_width: int
    pair_width: int

    def forward(self, states: States) -> Encoded:
        raise NotImplementedError


class Mlp(nn.Module):
    def __init__(self, widths: Sequence[int], activation: str = "relu") -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths))
        self.activations = nn.ModuleList(ACTIVATIONS[activation](width) for width in widths[1:-1])

    def forward(self, values: Tensor) -> Tensor:
        *hidden, last = self.layers
        for layer, activation in zip(hidden, self.activations, strict=True):
            values = activation(layer(values))
        return last(values)


class Actor(nn.Module):
    def __init__(self, body: Body, hidden: Sequence[int], activation: str = "relu", outputs: int = 1) -> None:
        super().__init__()
        self.body, self.activation = body, activation
        self.head = Mlp((body.pair_width, *hidden, outputs), activation)

    def outputs(self, states: States) -> Tensor:
        """Returns the head's outputs as (pairs, outputs)."""
        return self.head(self.body(states).pairs)

    def logits(self, states: States) -> Tensor:
        """Returns a logit for each pair."""
        return self.outputs(states).mean(-1)

    def forward(self, states: States) -> Tensor:
        """Returns log-probabilities, as (states, most candidates)."""
        return states.pad(self.logits(states)).log_softmax(-1)


class Value(nn.Module):
    def __init__(self, body: Body, hidden: Sequence[int], activation: str = "relu") -> None:
        super().__init__()
        self.body, self.head = body, Mlp((body.state_width, *hidden, 1), activation)

    def forward(self, states: States) -> Tensor:
        """Returns a value for each state."""
        return self.head(self.body(states).state)[:, 0]


class Critic(nn.Module):
    """Several heads on one body, each giving quantiles of the return for every candidate."""

    def __init__(
        self,
        body: Body,
        hidden: Sequence[int],
        heads: int = 2,
        quantiles: int = 1,
        dueling: bool = False,
        activation: str = "relu",
    ) -> None:
        super().__init__()
        self.body = body
        self.advantages = nn.ModuleList(Mlp((body.pair_width, *hidden, quantiles), activation) for _ in range(heads))
        self.values = nn.ModuleList(Mlp((body.state_width, *hidden, quantiles)) for _ in range(heads * dueling))

    def forward(self, states: States) -> Tensor:
        """Returns the quantiles of Q as (heads, pairs, quantiles)."""
        state, pairs = self.body(states)
        quantiles = torch.cat([head(pairs) for head in self.advantages], dim=1)
        if self.values:
            base = torch.cat([head(state) for head in self.values], dim=1) - states.pairs.mean(quantiles)
            quantiles = quantiles + states.pairs.spread(base)
        return quantiles.unflatten(1, (len(self.advantages), -1)).transpose(0, 1)

    def q(self, states: States) -> Tensor:
        """Returns Q, the mean of the quantiles, as (heads, pairs)."""
        return self(states).mean(-1)
