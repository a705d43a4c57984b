"""The compact encoder. The actor sees one candidate's features; the critic also sees the whole shop."""

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

from offshop.data.transitions import compact_widths
from offshop.dispatch.features import feature_count
from offshop.learn.batch import Rows, States
from offshop.learn.networks import Body, Encoded
from offshop.shop import Criterion


class CandidateBody(Body):
    def __init__(self, objective: Criterion) -> None:
        super().__init__()
        self.state_width, self.pair_width = 0, feature_count(objective)

    def forward(self, states: States) -> Encoded:
        return Encoded(states.pairs.values.new_empty(len(states), 0), states.pairs.values[:, : self.pair_width])


class ShopBody(Body):
    """Pools jobs, machines and candidates into the state's vector, and shows that to each candidate."""

    def __init__(self, objective: Criterion, width: int) -> None:
        super().__init__()
        pair_inputs, job_inputs, machine_inputs = compact_widths(objective)
        self.pairs = nn.Linear(pair_inputs, width)
        self.jobs, self.machines = nn.Linear(job_inputs, width // 2), nn.Linear(machine_inputs, width // 2)
        self.state, self.context = nn.Linear(4 * (width // 2) + width, width), nn.Linear(width, width)
        self.adds_up = objective == "tardiness"  # a sum over jobs, whose size normalising would hide
        self.state_width, self.pair_width = width + self.adds_up * (width // 2), width

    def forward(self, states: States) -> Encoded:
        pairs, jobs, machines = states.tables
        own = self.pairs(pairs.values)
        job_sum, machine_sum = (
            jobs.total(self.jobs(jobs.values).relu_()),
            machines.total(self.machines(machines.values).relu_()),
        )
        pooled = torch.cat((*_views(jobs, job_sum), *_views(machines, machine_sum), pairs.mean(own.relu())), dim=1)
        state = layer_norm(self.state(pooled), (self.pair_width,)).relu_()
        own = (own + pairs.spread(self.context(state))).relu_()
        return Encoded(torch.cat((state, job_sum / 4), dim=1) if self.adds_up else state, own)


def _views(rows: Rows, total: Tensor) -> tuple[Tensor, Tensor]:
    return total / rows.counts[:, None], total.log1p()
