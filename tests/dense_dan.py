"""DAN written plainly, a head at a time on padded tensors: the oracle for the fast one, and its speed baseline."""

import torch
from torch.nn.functional import elu, leaky_relu

from offshop.learn.dan import DanBody
from offshop.learn.networks import Encoded
from offshop.policy import dan_features as columns


def padded(rows, values, length=None):
    grid = values.new_zeros(len(rows.counts), length or int(rows.counts.max()), values.shape[1])
    grid[rows.owner, torch.arange(len(values)) - rows.first[rows.owner]] = values
    return grid


def attend(logits, allowed):
    return leaky_relu(logits, 0.2).masked_fill(~allowed, -torch.inf).softmax(-1)


def operation_head(layer, head, nodes, allowed):
    projected = nodes @ layer.projection[head].T
    neighbours = torch.stack((projected.roll(1, 1), projected, projected.roll(-1, 1)), dim=2)
    logits = (projected @ layer.score[head, 0])[..., None] + neighbours @ layer.score[head, 1]
    return (attend(logits, allowed)[..., None, :] @ neighbours)[..., 0, :]


def machine_head(layer, head, nodes, edges, allowed):
    projected = nodes @ layer.projection[head].T
    own, other = projected @ layer.score[head, 0], projected @ layer.score[head, 1]
    logits = own[:, :, None] + other[:, None] + edges @ layer.edge_projection[head].T @ layer.score[head, 2]
    return attend(logits, allowed) @ projected


class DenseDanBody(DanBody):
    """It has the fast body's parameters, and none of its computation."""

    def forward(self, states):
        pairs, operation_rows, machine_rows, link_rows = states.tables
        operations, machines = (
            padded(operation_rows, operation_rows.values),
            padded(machine_rows, machine_rows.values),
        )
        live_operations = padded(operation_rows, torch.ones(len(operation_rows.values), 1))
        live_machines, most = machines[..., columns.IS_LIVE, None], machines.shape[1]
        before, after = operations[..., columns.HAS_BEFORE] > 0, operations[..., columns.HAS_AFTER] > 0
        chain = torch.stack((before, torch.ones_like(before), after), dim=2)

        links = torch.eye(most, dtype=torch.bool).repeat(len(states), 1, 1)
        cell, side = (
            torch.arange(len(link_rows.owner)) - link_rows.first[link_rows.owner],
            machine_rows.counts[link_rows.owner],
        )
        links[link_rows.owner, cell // side, cell % side] = link_rows.values[:, 0] > 0
        row, machine, slot = pairs.values[:, columns.PAIR_OPERATION :].long().T
        eligible = torch.zeros(len(states), most, int(slot.max()) + 1)
        eligible[pairs.owner, machine, slot] = 1
        both = (eligible[:, :, None] * eligible[:, None]).flatten(1, 2)
        slot_row = torch.zeros(len(states), eligible.shape[2], dtype=torch.long).index_put((pairs.owner, slot), row)

        operations, machines = (
            operations[..., : columns.OPERATION_FEATURES],
            machines[..., : columns.MACHINE_FEATURES],
        )
        layers = (self.first_operations, self.first_machines), (self.second_operations, self.second_machines)
        for index, (among_operations, among_machines) in enumerate(layers):
            edges = (both @ operations[torch.arange(len(states))[:, None], slot_row]).unflatten(1, (most, most))
            outputs = (
                [operation_head(among_operations, head, operations, chain) for head in range(4)],
                [machine_head(among_machines, head, machines, edges, links) for head in range(4)],
            )
            operations, machines = (
                elu(torch.stack(heads).mean(0) if index else torch.cat(heads, -1)) for heads in outputs
            )

        means = [
            (nodes * live).sum(1) / live.sum(1)
            for nodes, live in ((operations, live_operations), (machines, live_machines))
        ]
        state = torch.cat(means, dim=1)
        parts = operations[pairs.owner, row], machines[pairs.owner, machine], state[pairs.owner]
        return Encoded(state, torch.cat((*parts, pairs.values[:, : columns.PAIR_FEATURES]), dim=1))
