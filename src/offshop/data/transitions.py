"""Logged decisions as the states, actions and rewards that a learner reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records
from offshop.dispatch.features import COLUMNS, CRITIC_COLUMNS, FEATURES
from offshop.dispatch.features.critic import BUCKETS, JOB_ROW, MACHINE_ROW
from offshop.dispatch.features.critic_due_dates import BACKLOG_FEATURES, MOST_JOBS
from offshop.dispatch.potentials import POTENTIALS
from offshop.dispatch.random import Stream
from offshop.dispatch.shop_arrays import Floor, floor_of
from offshop.dispatch.state import State
from offshop.policy.dan_features import dan_state, most_rows, new_tables, new_workspace, replay_dan
from offshop.policy.episodes import NO_OPENING, policy_state
from offshop.policy.network import Singles
from offshop.policy.policy import Policy
from offshop.policy.recording import record_episode
from offshop.policy.replay import VISIT, Episode, replay_compact
from offshop.policy.rollout import new_actor
from offshop.shop import Criterion, Shop
from offshop.support.arrays import Floats, Ints, offsets

TARDINESS_UNITS = 4  # sums over jobs vary more than a makespan does


class Process(NamedTuple):
    """The decision process under which decisions are replayed."""

    objective: Criterion
    window: float
    potential: str


class Trace(NamedTuple):
    """One episode. Each table has some rows per state; the first table has one per candidate."""

    tables: tuple[np.ndarray, ...]
    visits: Records  # one per state, and one for the end
    unit: float  # the ticks that make a reward of 1


@dataclass(frozen=True)
class Transitions:
    """Episodes end to end: state i + 1 follows state i unless `left[i]` is 1."""

    tables: tuple[np.ndarray, ...]
    first_row: tuple[Ints, ...]  # for each table, (states + 1,)
    action: Ints  # the logged pair's place among the candidates
    reward: Floats
    left: Ints  # the states left in the episode, this one included

    @classmethod
    def join(cls, traces: Sequence[Trace]) -> "Transitions":
        tables = tuple(np.concatenate(parts) for parts in zip(*(trace.tables for trace in traces), strict=True))
        rows = np.concatenate([trace.visits["rows"][:-1] for trace in traces])
        return cls(
            tables,
            tuple(offsets(rows[:, table]) for table in range(len(tables))),
            np.concatenate([trace.visits["action"][:-1] for trace in traces]),
            np.concatenate([-np.diff(trace.visits["potential"]) / trace.unit for trace in traces]),
            np.concatenate([np.arange(len(trace.visits) - 1, 0, -1) for trace in traces]),
        )

    def __len__(self) -> int:
        return len(self.action)


def new_episode(decisions: np.ndarray, process: Process) -> Episode:
    visits = np.zeros(len(decisions) + 1, VISIT)
    return Episode(decisions.astype(np.int64), float(process.window), POTENTIALS.index(process.potential), visits)


def compact_trace(shop: Shop, decisions: np.ndarray, process: Process, for_critic: bool = True) -> Trace:
    floor, state = floor_of(shop), policy_state(shop, process.objective)
    episode = new_episode(decisions, process)
    # Only the pages that get written take up memory.
    tables = (
        np.empty(_most_pairs(state, process), FEATURES),
        np.empty(shop.operations * min(len(floor.jobs), MOST_JOBS) * for_critic, JOB_ROW),
        np.empty(shop.operations * shop.machines, MACHINE_ROW),
    )
    scratch = np.empty((shop.machines, 2, BUCKETS + 1)), np.empty(shop.machines + len(floor.jobs))
    states = replay_compact(floor, state, episode, tables, scratch)
    pairs, jobs, machines = map(as_matrix, tables, episode.visits["rows"].sum(axis=0))
    columns = (CRITIC_COLUMNS if for_critic else COLUMNS)[process.objective]
    kept = pairs.take(columns, axis=1), jobs[:, : compact_widths(process.objective)[1]].copy(), machines.copy()
    return Trace(kept if for_critic else kept[:1], episode.visits[: states + 1], _reward_unit(floor, process))


def sampled_traces(policy: Policy, shop: Shop, count: int, process: Process, stream: Stream) -> list[Trace]:
    """Samples a compact policy's own episodes, with only the actor's table and the choices that were in doubt."""
    floor, state, traces = floor_of(shop), policy_state(shop, process.objective), []
    actor = new_actor(policy, state, NO_OPENING)
    rows = np.empty((_most_pairs(state, process), actor.matrix.shape[1]), np.float32)
    for _ in range(count):
        episode = new_episode(np.zeros(shop.operations), process)
        visits = episode.visits[: record_episode(floor, state, actor, stream, episode, rows) + 1]
        pairs = rows[: visits["rows"].sum()].take(COLUMNS[process.objective], axis=1)
        traces.append(Trace((pairs,), visits, _reward_unit(floor, process)))
    return traces


def _most_pairs(state: State, process: Process) -> int:
    """Counts the most candidates that a whole episode can have."""
    machines, width = state.front.shape
    return len(state.placed) * (width + machines + 1 if process.window else len(state.candidates))


def _reward_unit(floor: Floor, process: Process) -> float:
    return floor.unit * floor.stretch * (TARDINESS_UNITS if process.objective == "tardiness" else 1)


def compact_widths(objective: Criterion) -> tuple[int, int, int]:
    job_width = JOB_ROW.itemsize // 4 - (len(BACKLOG_FEATURES) if objective == "makespan" else 0)
    return len(CRITIC_COLUMNS[objective]), job_width, MACHINE_ROW.itemsize // 4


def as_matrix(table: Records, rows: int) -> Singles:
    return table[:rows].view(np.float32).reshape(rows, table.itemsize // 4)


def dan_trace(shop: Shop, decisions: np.ndarray, process: Process, for_critic: bool = True) -> Trace:
    """Replays decisions into DAN's tables, which its actor and its critic both read."""
    episode, space = new_episode(decisions, process), new_workspace(shop)
    tables, used = new_tables(most_rows(shop) * shop.operations), np.zeros(4, np.int64)
    states = replay_dan(floor_of(shop), dan_state(shop), episode, space, tables, used)
    kept = tuple(table[:rows].copy() for table, rows in zip(tables, used, strict=True))
    return Trace(kept, episode.visits[: states + 1], space.longest)
