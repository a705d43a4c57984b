"""The Dual Attention Network (Wang et al., 2023), computed on live operations and real candidates only.

Nodes lie along the last axis, so that weighting them by attention runs over contiguous memory.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import elu_, leaky_relu, pad

from offshop.dispatch import dan_features as columns
from offshop.learn.batch import ABSENT, States
from offshop.learn.networks import Body, Encoded

HEADS, WIDTHS, SLOPE = 4, (32, 8), 0.2


def _xavier(fan_in: int, fan_out: int, *shape: int) -> nn.Parameter:
    bound = 1.414 * (6 / (fan_in + fan_out)) ** 0.5
    return nn.Parameter(torch.empty(HEADS, *shape).uniform_(-bound, bound))


class Structure(NamedTuple):
    """Who attends to whom. Machines are padded to the most that a state has."""

    chain: Tensor  # (3, 1, operations) 0 where the predecessor, the node itself or the successor is there
    links: Tensor  # (machines, machines, 1, states) likewise
    operation: Tensor  # (pairs,) the row of each pair's operation
    machine: Tensor  # (pairs,) its cell in (machines, states)
    shared_pair: Tensor  # for each two pairs of one operation, the first of them
    shared_cell: Tensor  # and their cell in (machines, machines, states)


class OperationAttention(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.projection = _xavier(inputs, width, width, inputs)
        self.score = _xavier(2 * width, 1, 2, width)

    def forward(self, nodes: Tensor, chain: Tensor) -> Tensor:
        """From (inputs, operations) to (heads, width, operations)."""
        width, inputs = self.projection.shape[1:]
        if inputs < width:  # mixing is cheaper on the narrower side of the projection
            scores = ((self.score @ self.projection).flatten(0, 1) @ nodes).unflatten(0, (HEADS, 2))
            return self.projection @ _mix_neighbours(nodes[None], scores, chain)
        projected = (self.projection.flatten(0, 1) @ nodes).unflatten(0, (HEADS, width))
        return _mix_neighbours(projected, self.score @ projected, chain)


def _mix_neighbours(nodes: Tensor, scores: Tensor, chain: Tensor) -> Tensor:
    own, other = scores.unbind(1)
    logits = leaky_relu(own + torch.stack((other.roll(1, -1), other, other.roll(-1, -1))), SLOPE)
    return _Mix.apply(nodes, (logits + chain).softmax(0))


class _Mix(torch.autograd.Function):
    """Each node's weighted sum with the nodes beside it, without the copies that autograd makes of slices."""

    @staticmethod
    def forward(context: Any, nodes: Tensor, weights: Tensor) -> Tensor:
        context.save_for_backward(nodes, weights)
        before, own, after = weights[:, :, None]
        mixed = own * nodes
        mixed[..., 1:].addcmul_(before[..., 1:], nodes[..., :-1])
        mixed[..., :-1].addcmul_(after[..., :-1], nodes[..., 1:])
        return mixed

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

    def forward(self, nodes: Tensor, operations: Tensor, structure: Structure) -> Tensor:
        """From (inputs, machines, states) and the pairs' operations to (heads, width, machines, states)."""
        (width, inputs), (machines, states) = self.projection.shape[1:], nodes.shape[1:]
        scores = (self.score[:, :2] @ self.projection).flatten(0, 1) @ nodes.flatten(1)
        own, other = scores.view(HEADS, 2, machines, states).permute(1, 2, 0, 3)
        # An edge only enters the score, so each operation is reduced to a number per head before the sum.
        terms = ((self.score[:, 2:] @ self.edge_projection)[:, 0] @ operations).index_select(1, structure.shared_pair)
        edges = terms.new_zeros(HEADS, machines**2 * states).index_add_(1, structure.shared_cell, terms)
        logits = edges.view(HEADS, machines, machines, states).permute(2, 1, 0, 3) + own + other[:, None]
        weights = (leaky_relu(logits, SLOPE) + structure.links).softmax(0).permute(2, 0, 1, 3)[:, None]
        if inputs < width:
            mixed = (weights * nodes[None, :, :, None]).sum(2)
            return (self.projection @ mixed.flatten(2)).view(HEADS, width, machines, states)
        projected = (self.projection.flatten(0, 1) @ nodes.flatten(1)).view(HEADS, width, machines, 1, states)
        return (weights * projected).sum(2)


class DanBody(Body):
    state_width = 2 * WIDTHS[1]
    pair_width = 4 * WIDTHS[1] + columns.PAIR_FEATURES

    def __init__(self) -> None:
        super().__init__()
        inner, operation = HEADS * WIDTHS[0], columns.OPERATION_FEATURES
        self.operations = nn.ModuleList((OperationAttention(operation, WIDTHS[0]), OperationAttention(inner, WIDTHS[1])))
        self.machines = nn.ModuleList(
            (MachineAttention(columns.MACHINE_FEATURES, operation, WIDTHS[0]), MachineAttention(inner, inner, WIDTHS[1]))
        )

    def forward(self, states: States) -> Encoded:
        if "dan" not in states.derived:
            states.derived["dan"] = _prepare(states)
        operations, machines, live_share, structure = states.derived["dan"]
        for layer, (among_operations, among_machines) in enumerate(zip(self.operations, self.machines, strict=True)):
            machines = among_machines(machines, operations.index_select(1, structure.operation), structure)
            operations = among_operations(operations, structure.chain)
            operations, machines = (elu_(heads.mean(0) if layer else heads).flatten(0, 1 - layer) for heads in (operations, machines))
        operations = operations.T
        state = torch.cat((states.tables[1].mean(operations), (machines * live_share).sum(1).T), dim=1)
        pairs = (
            operations.index_select(0, structure.operation),
            machines.flatten(1).T.index_select(0, structure.machine),
            states.pairs.spread(state),
            states.pairs.values[:, : columns.PAIR_FEATURES],
        )
        return Encoded(state, torch.cat(pairs, dim=1))


def _prepare(states: States) -> tuple[Tensor, Tensor, Tensor, Structure]:
    """What every network that reads these states needs, computed once."""
    pairs, operations, machines, links = states.tables
    count, most = len(states), int(machines.counts.max())
    present = torch.arange(most, device=pairs.owner.device) < machines.counts[:, None]
    grid = machines.values.new_zeros(count, most, machines.values.shape[1]).masked_scatter_(present[..., None], machines.values)
    grid = grid.permute(2, 1, 0).contiguous()
    linked = torch.eye(most, device=grid.device).repeat(count, 1, 1)
    linked.masked_scatter_(present[:, :, None] & present[:, None], links.values)

    nodes = operations.values.T.contiguous()
    chain = pad(1 - nodes[columns.HAS_BEFORE :], (0, 0, 1, 0))[[1, 0, 2], None] * ABSENT
    row, machine, slot = pairs.values[:, columns.PAIR_OPERATION :].long().T
    slots = int(slot.max()) + 1
    group = pairs.owner * slots + slot
    eligible = present.new_zeros(count * slots, most).index_put_((group, machine), present.new_ones(()))
    shared_pair, other = eligible[group].nonzero().T
    structure = Structure(
        chain,
        (1 - linked.permute(1, 2, 0)[:, :, None]).contiguous() * ABSENT,
        operations.first[pairs.owner] + row,
        machine * count + pairs.owner,
        shared_pair,
        (machine[shared_pair] * most + other) * count + pairs.owner[shared_pair],
    )
    live = grid[columns.IS_LIVE]
    return nodes[: columns.OPERATION_FEATURES], grid[: columns.MACHINE_FEATURES], live / live.sum(0), structure
