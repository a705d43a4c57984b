"""The Dual Attention Network (Wang et al., 2023), computed on live operations and real candidates only.

Nodes lie along the last axis, so that weighting them by attention runs over contiguous memory.
"""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import elu_, leaky_relu

from offshop.learn.batch import ABSENT, Rows, States
from offshop.learn.networks import Body, Encoded
from offshop.policy import dan_features as columns

HEADS, WIDTHS, SLOPE = 4, (32, 8), 0.2  # attention heads, the two layers' widths, and the leaky ReLU's slope
COLUMNS = 1024  # operations at a time through the wide layer, so that it stays in the cache
LOG2_E = 1 / math.log(2)


def _xavier(fan_in: int, fan_out: int, *shape: int) -> nn.Parameter:
    bound = 1.414 * (6 / (fan_in + fan_out)) ** 0.5
    return nn.Parameter(torch.empty(HEADS, *shape).uniform_(-bound, bound))


class Structure(NamedTuple):
    """Who attends to whom. Machines are padded to the most that a state has."""

    chain: Tensor  # (3, 1, operations) 0 where the predecessor, the node itself or the successor is there
    links: Tensor  # (machines, machines, 1, states) likewise
    operation: Tensor  # (pairs,) the row of each pair's operation
    machine: Tensor  # (pairs,) its cell in (machines, states)
    shared_operation: Tensor  # for each two pairs of one operation, its row
    shared_cell: Tensor  # and their cell in (machines, machines, states)


class OperationAttention(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.projection = _xavier(inputs, width, width, inputs)
        self.score = _xavier(2 * width, 1, 2, width)


class _Elu(torch.autograd.Function):
    """ELU in place, from one exponential that is also the derivative. Torch's own is several times slower."""

    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        context.slope = values.clamp(max=0).mul_(LOG2_E).exp2_()
        context.mark_dirty(values)
        return values.relu_().add_(context.slope).sub_(1)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        return gradients[0] * context.slope


def _elu(values: Tensor) -> Tensor:
    return _Elu.apply(values) if values.numel() > 20_000 else elu_(values)


def _mix_neighbours(nodes: Tensor, scores: Tensor, chain: Tensor) -> Tensor:
    own, other = scores.unbind(1)
    logits = leaky_relu(own + torch.stack((other.roll(1, -1), other, other.roll(-1, -1))), SLOPE)
    weights = (logits + chain).softmax(0)
    return _Mix.apply(nodes, weights) if weights.requires_grad else _mixed(nodes, weights)


def _mixed(nodes: Tensor, weights: Tensor) -> Tensor:
    mixed, last = weights[1, :, None] * nodes, nodes.shape[-1] - 1
    mixed.narrow(-1, 1, last).addcmul_(weights[0, :, None, 1:], nodes.narrow(-1, 0, last))
    mixed.narrow(-1, 0, last).addcmul_(weights[2, :, None, :-1], nodes.narrow(-1, 1, last))
    return mixed


class _Mix(torch.autograd.Function):
    """Each node's weighted sum with the nodes beside it, without the copies that autograd makes of slices."""

    @staticmethod
    def forward(context: Any, nodes: Tensor, weights: Tensor) -> Tensor:
        context.save_for_backward(nodes, weights)
        return _mixed(nodes, weights)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, Tensor]:
        (nodes, weights), gradient = context.saved_tensors, gradients[0]
        by_weight = torch.zeros_like(weights)
        by_weight[0, :, 1:] = (gradient[..., 1:] * nodes[..., :-1]).sum(1)
        by_weight[1] = (gradient * nodes).sum(1)
        by_weight[2, :, :-1] = (gradient[..., :-1] * nodes[..., 1:]).sum(1)
        if not context.needs_input_grad[0]:
            return None, by_weight
        before, own, after = weights[:, :, None]
        by_node = own * gradient
        by_node[..., :-1].addcmul_(before[..., 1:], gradient[..., 1:])
        by_node[..., 1:].addcmul_(after[..., :-1], gradient[..., :-1])
        return by_node.sum_to_size(nodes.shape), by_weight


class MachineAttention(nn.Module):
    def __init__(self, inputs: int, edge_inputs: int, width: int) -> None:
        super().__init__()
        self.projection = _xavier(inputs, width, width, inputs)
        self.edge_projection = _xavier(edge_inputs, width, width, edge_inputs)
        self.score = _xavier(3 * width, 1, 3, width)

    def edge_scores(self) -> Tensor:
        """Returns weights that reduce an operation to a number per head, since an edge only enters the score."""
        return (self.score[:, 2:] @ self.edge_projection)[:, 0]

    def node_scores(self) -> Tensor:
        return (self.score[:, :2] @ self.projection).flatten(0, 1)

    def forward(self, nodes: Tensor, scoring: Tensor, terms: Tensor, structure: Structure) -> Tensor:
        """Maps (inputs, machines, states) and the operations' edge scores to (outputs, machines, states).

        The first layer, which widens, joins its heads. The second averages them.
        """
        (width, inputs), (machines, states) = self.projection.shape[1:], nodes.shape[1:]
        own, other = (scoring @ nodes.flatten(1)).view(HEADS, 2, machines, states).permute(1, 2, 0, 3)
        terms = terms.index_select(1, structure.shared_operation)
        edges = terms.new_zeros(HEADS, machines**2 * states).index_add_(1, structure.shared_cell, terms)
        logits = edges.view(HEADS, machines, machines, states).permute(2, 1, 0, 3) + own + other[:, None]
        weights = (leaky_relu(logits, SLOPE) + structure.links).softmax(0).permute(2, 0, 1, 3)[:, None]
        if inputs < width:
            mixed = (weights * nodes[None, :, :, None]).sum(2)
            return _elu(torch.bmm(self.projection, mixed.flatten(2))).view(-1, machines, states)
        projected = (self.projection.flatten(0, 1) @ nodes.flatten(1)).view(HEADS, width, machines, 1, states)
        return elu_((weights * projected).sum(2).mean(0))


class Folded(NamedTuple):
    """Products that depend on the weights alone, and so are computed once while those stay the same."""

    operation_scores: Tensor
    readout: Tensor  # the second layer's projection and edge scores
    first_edges: Tensor
    first_machines: Tensor
    second_machines: Tensor


class DanBody(Body):
    state_width = 2 * WIDTHS[1]
    pair_width = 4 * WIDTHS[1] + columns.PAIR_FEATURES

    def __init__(self) -> None:
        super().__init__()
        inner, operation = HEADS * WIDTHS[0], columns.OPERATION_FEATURES
        self.first_operations = OperationAttention(operation, WIDTHS[0])
        self.second_operations = OperationAttention(inner, WIDTHS[1])
        self.first_machines = MachineAttention(columns.MACHINE_FEATURES, operation, WIDTHS[0])
        self.second_machines = MachineAttention(inner, inner, WIDTHS[1])
        self.frozen: Folded | None = None  # set where the weights no longer change

    def fold(self) -> Folded:
        first, second = self.first_operations, self.second_operations
        return Folded(
            (first.score @ first.projection).flatten(0, 1),
            torch.cat((second.projection.flatten(0, 1), self.second_machines.edge_scores())),
            self.first_machines.edge_scores(),
            self.first_machines.node_scores(),
            self.second_machines.node_scores(),
        )

    def forward(self, states: States) -> Encoded:
        if "dan" not in states.derived:
            states.derived["dan"] = _prepare(states)
        operations, machines, live_share, structure = states.derived["dan"]
        folded = self.frozen or self.fold()
        machines = self.first_machines(machines, folded.first_machines, folded.first_edges @ operations, structure)
        operations, edge_terms = self._attend_operations(operations, folded, structure.chain)
        machines = self.second_machines(machines, folded.second_machines, edge_terms, structure)
        state = torch.cat((states.tables[1].mean(operations), (machines * live_share).sum(1).T), dim=1)
        pairs = (
            operations.index_select(0, structure.operation),
            machines.flatten(1).T.index_select(0, structure.machine),
            states.pairs.spread(state),
            states.pairs.values[:, : columns.PAIR_FEATURES],
        )
        return Encoded(state, torch.cat(pairs, dim=1))

    def _attend_operations(self, nodes: Tensor, folded: Folded, chain: Tensor) -> tuple[Tensor, Tensor]:
        """Runs both layers, and returns (operations, width) and the edge scores of the first layer's output.

        Neighbours are mixed on the narrow side of each projection, so the wide layer is never needed whole.
        """
        first, second = self.first_operations, self.second_operations
        mixed = _mix_neighbours(nodes[None], (folded.operation_scores @ nodes).view(HEADS, 2, -1), chain)
        blocks = [
            folded.readout @ _elu(torch.bmm(first.projection, block)).flatten(0, 1)
            for block in mixed.chunk(-(-nodes.shape[1] // COLUMNS), -1)
        ]
        projected, edge_terms = torch.cat(blocks, dim=1).split_with_sizes((HEADS * WIDTHS[1], HEADS))
        projected = projected.view(HEADS, WIDTHS[1], -1)
        return _elu(
            _mix_neighbours(projected, torch.bmm(second.score, projected), chain).mean(0)
        ).T.contiguous(), edge_terms


def _prepare(states: States) -> tuple[Tensor, Tensor, Tensor, Structure]:
    """Computes, once, what every network that reads these states needs."""
    pairs, operations, machines, links = states.tables
    count, most = len(states), int(machines.counts.max())
    grid, linked = _machine_grids(machines, links, most)
    nodes = operations.values.T.contiguous()
    has_before, has_after = nodes[columns.HAS_BEFORE :].unbind()
    chain = (1 - torch.stack((has_before, torch.ones_like(has_before), has_after))[:, None]) * ABSENT
    row, machine, slot = pairs.values[:, columns.PAIR_OPERATION :].long().unbind(1)
    slots = int(slot.max()) + 1
    group = pairs.owner * slots + slot
    eligible = grid.new_zeros(count * slots, most).index_put_((group, machine), grid.new_ones(()))
    shared_pair, other = eligible.index_select(0, group).nonzero(as_tuple=True)
    operation = operations.first[pairs.owner] + row
    structure = Structure(
        chain,
        (1 - linked.permute(1, 2, 0)[:, :, None]).contiguous() * ABSENT,
        operation,
        machine * count + pairs.owner,
        operation[shared_pair],
        (machine[shared_pair] * most + other) * count + pairs.owner[shared_pair],
    )
    live = grid[columns.IS_LIVE]
    return (
        nodes[: columns.OPERATION_FEATURES],
        grid[: columns.MACHINE_FEATURES],
        live / live.sum(0),
        structure,
    )


def _machine_grids(machines: Rows, links: Rows, most: int) -> tuple[Tensor, Tensor]:
    """Lays machines out as (columns, machines, states) and links as (states, machines, machines), with padding."""
    count, device = len(machines.counts), machines.values.device
    if len(machines.values) == count * most:
        grid, linked = machines.values.view(count, most, -1), links.values.view(count, most, most)
    else:
        present = torch.arange(most, device=device) < machines.counts[:, None]
        grid = machines.values.new_zeros(count, most, machines.values.shape[1])
        grid.masked_scatter_(present[..., None], machines.values)
        linked = torch.eye(most, device=device).repeat(count, 1, 1)
        linked.masked_scatter_(present[:, :, None] & present[:, None], links.values)
    return grid.permute(2, 1, 0).contiguous(), linked
