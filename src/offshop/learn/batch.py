"""Batches of states whose tables are ragged."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from offshop.data.transitions import Transitions
from offshop.support.arrays import Ints, members

ABSENT = -1e9  # pads logits and values; finite, so that a probability of 0 times it is 0


class Rows(NamedTuple):
    """The rows of one table, for several states."""

    values: Tensor  # (rows, width)
    owner: Tensor  # (rows,) the state of each
    first: Tensor  # (states + 1,)
    counts: Tensor  # (states,)

    @classmethod
    def of(cls, values: np.ndarray, counts: Ints, device: torch.device) -> "Rows":
        first = np.zeros(len(counts) + 1, np.int64)
        counts.cumsum(out=first[1:])
        rows = cls(*map(torch.from_numpy, (values, np.arange(len(counts)).repeat(counts), first, counts)))
        return rows if device.type == "cpu" else cls(*(tensor.to(device) for tensor in rows))

    def total(self, values: Tensor) -> Tensor:
        """Sums (rows, width) by state."""
        return _Total.apply(values, self) if values.requires_grad else _sums(values, self)

    def spread(self, values: Tensor) -> Tensor:
        """Gives each row its state's (states, width) values."""
        return _Spread.apply(values, self) if values.requires_grad else values.index_select(0, self.owner)

    def mean(self, values: Tensor) -> Tensor:
        return self.total(values) / self.counts[:, None]


def _sums(values: Tensor, rows: Rows) -> Tensor:
    every = torch.arange(values.shape[0], device=values.device)
    return embedding_bag(every, values.contiguous(), rows.first, mode="sum", include_last_offset=True)


class _Total(torch.autograd.Function):
    """Sums rows by state. Torch's own scatters would sort their indices, which are sorted already."""

    @staticmethod
    def forward(context: Any, values: Tensor, rows: Rows) -> Tensor:
        context.rows = rows
        return _sums(values.detach(), rows)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return gradients[0].index_select(0, context.rows.owner), None


class _Spread(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, rows: Rows) -> Tensor:
        context.rows = rows
        return values.index_select(0, rows.owner)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.rows.total(gradients[0]), None


@dataclass(frozen=True)
class States:
    tables: tuple[Rows, ...]
    derived: dict[str, Any] = field(default_factory=dict)  # where an encoder keeps what it works out from them

    @classmethod
    def take(cls, transitions: Transitions, states: Ints, device: torch.device) -> "States":
        return cls(
            tuple(
                Rows.of(table.take(members(first, states), axis=0), first[states + 1] - first[states], device)
                for table, first in zip(transitions.tables, transitions.first_row, strict=True)
            )
        )

    def __len__(self) -> int:
        return len(self.pairs.first) - 1

    @property
    def pairs(self) -> Rows:
        return self.tables[0]

    @cached_property
    def _grid(self) -> tuple[int, Tensor]:
        owner, widest = self.pairs.owner, int(self.pairs.counts.max())
        return widest, owner * widest + torch.arange(len(owner), device=owner.device) - self.pairs.first[owner]

    def pad(self, values: Tensor, fill: float = ABSENT) -> Tensor:
        """Lays (..., pairs) out as (..., states, most candidates), with `fill` in the gaps."""
        widest, cells = self._grid
        grid = values.new_full((*values.shape[:-1], len(self) * widest), fill)
        return grid.index_copy_(-1, cells, values).unflatten(-1, (len(self), widest))

    def unpad(self, grid: Tensor) -> Tensor:
        return grid.flatten(-2).index_select(-1, self._grid[1])

    def row_of(self, action: Tensor) -> Tensor:
        """Finds the row of each state's given candidate."""
        return self.pairs.first[:-1] + action


class Batch(NamedTuple):
    states: States
    action: Tensor  # (states,) the logged pair's place among the candidates
    reward: Tensor
    goes_on: Tensor  # the discount, or 0 where the episode has ended; the next state is then a placeholder
    next_states: States
    next_action: Tensor

    @classmethod
    def take(cls, transitions: Transitions, states: Ints, device: torch.device, discount: float = 1.0) -> "Batch":
        goes_on = transitions.left[states] > 1
        following = states + goes_on
        return cls(
            States.take(transitions, states, device),
            torch.as_tensor(transitions.action[states], device=device),
            torch.as_tensor(transitions.reward[states], dtype=torch.float32, device=device),
            torch.as_tensor(goes_on * discount, dtype=torch.float32, device=device),
            States.take(transitions, following, device),
            torch.as_tensor(transitions.action[following], device=device),
        )

    def target(self, next_value: Tensor) -> Tensor:
        """Adds the reward to the value of what follows, for (states,) values or (states, quantiles)."""
        shape = (-1, *[1] * (next_value.dim() - 1))
        return torch.addcmul(self.reward.view(shape), self.goes_on.view(shape), next_value)

    @property
    def logged(self) -> Tensor:
        """The row of each logged pair."""
        return self.states.row_of(self.action)
