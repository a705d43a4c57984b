"""Logged decisions as the states, actions and rewards that a learner reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records
from offshop.dispatch.episodes import policy_state
from offshop.dispatch.features import FEATURES, feature_count
from offshop.dispatch.floor import floor_of
from offshop.dispatch.network import Singles
from offshop.dispatch.overview import BUCKETS, JOB_ROW, MACHINE_ROW, MOST_JOBS
from offshop.dispatch.potential import POTENTIALS
from offshop.dispatch.replaying import VISIT, Episode, replay_compact
from offshop.shop import Objective, Shop
from offshop.shop.arrays import Floats, Ints, offsets


class Process(NamedTuple):
    """The decision process under which decisions are replayed."""

    objective: Objective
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


def compact_trace(shop: Shop, decisions: np.ndarray, process: Process) -> Trace:
    floor, state = floor_of(shop), policy_state(shop, process.objective)
    episode = new_episode(decisions, process)
    most_pairs = state.front.shape[1] + shop.machines + 1 if process.window else len(state.candidates)
    # Only the pages that get written take up memory.
    tables = (
        np.empty(shop.operations * most_pairs, FEATURES),
        np.empty(shop.operations * min(shop.jobs, MOST_JOBS), JOB_ROW),
        np.empty(shop.operations * shop.machines, MACHINE_ROW),
    )
    states = replay_compact(floor, state, episode, tables, np.empty((shop.machines, 2, BUCKETS + 1)))
    pairs, jobs, machines = map(as_matrix, tables, episode.visits["rows"].sum(axis=0))
    kept = (pairs[:, : feature_count(process.objective)].copy(), jobs.copy(), machines.copy())
    return Trace(kept, episode.visits[: states + 1], floor.unit)


def as_matrix(table: Records, rows: int) -> Singles:
    return table[:rows].view(np.float32).reshape(rows, table.itemsize // 4)
