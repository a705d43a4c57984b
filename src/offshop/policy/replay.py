"""Replaying logged decisions, to time them or to see the states in which they were taken."""

from typing import NamedTuple

from offshop.dispatch.candidates import find_candidates, include
from offshop.dispatch.compiling import Records, compiled, kernel, layout, signed
from offshop.dispatch.features import describe_candidates
from offshop.dispatch.features.critic import describe_jobs, describe_machines
from offshop.dispatch.features.critic_due_dates import describe_backlog
from offshop.dispatch.potentials import SHOP_BOUND, TARDINESS, potential
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.state import State
from offshop.dispatch.step import reset, step
from offshop.support.arrays import Floats, Ints

# `rows` counts the state's rows in each table. The record after the last state holds the final potential.
VISIT = layout(action=int, potential=float, step=int, rows=(int, 4))


class Episode(NamedTuple):
    decisions: Ints  # options, in the order of their scheduling
    window: float
    potential: int
    visits: Records


@compiled
def advance_to_choice(floor: Floor, state: State, episode: Episode, visit: int) -> bool:
    """Takes the steps that have one candidate, whose rewards thus join the transition before them.

    Fills in the visit, and returns whether the episode goes on.
    """
    totals, record = state.totals[0], episode.visits[visit]
    while totals.placed < len(episode.decisions):
        find_candidates(floor, state, episode.window)
        record.action = include(floor, state, episode.decisions[totals.placed])
        if totals.candidates > 1:
            break
        step(floor, state, episode.decisions[totals.placed])
    record.step, record.potential = totals.placed, potential(floor, state, episode.potential)
    return totals.placed < len(episode.decisions)


@kernel
def replay_compact(
    floor: Floor,
    state: State,
    episode: Episode,
    tables: tuple[Records, Records, Records],
    scratch: tuple[Floats, Floats],
) -> int:
    """Writes the rows of candidates, jobs and machines for each state with a choice, and counts those states.

    The critic's two tables are skipped where they have no room.
    """
    pairs, jobs, machines = tables
    with_due_dates, visit = episode.potential == TARDINESS, signed(0)
    reset(floor, state)
    while advance_to_choice(floor, state, episode, visit):
        rows = episode.visits[visit].rows
        outlook = describe_candidates(floor, state, pairs, with_due_dates, len(jobs) > 0)
        rows[0] = state.totals[0].candidates
        if len(jobs):
            bound = potential(floor, state, signed(SHOP_BOUND)) - outlook.now
            rows[1] = describe_jobs(floor, state, outlook, bound, jobs)
            rows[2] = describe_machines(floor, state, outlook, bound, scratch[0], machines)
            if with_due_dates:
                describe_backlog(floor, state, outlook, scratch[1], jobs)
        pairs, jobs, machines = pairs[rows[0] :], jobs[rows[1] :], machines[rows[2] :]
        step(floor, state, episode.decisions[state.totals[0].placed])
        visit += 1
    return visit
