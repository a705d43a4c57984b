"""The inputs of the Dual Attention Network, as its authors define them. Durations are over the longest one."""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from offshop.dispatch.candidates import find_candidates
from offshop.dispatch.compiling import Records, compiled, inlined, kernel, layout, records, signed
from offshop.dispatch.shop_arrays import NEVER, Floor, floor_of
from offshop.dispatch.state import State, new_state
from offshop.dispatch.step import reset, step
from offshop.policy.network import Singles
from offshop.policy.replay import Episode, advance_to_choice
from offshop.shop import BASIC_TRAITS, InputError, Shop, require_support
from offshop.support.arrays import Floats, Ints

MAX_OPERATIONS, MAX_MACHINES = 5_000, 100
PAIR_FEATURES, OPERATION_FEATURES, MACHINE_FEATURES = 8, 10, 8
# After its features, a pair's row says where its operation and machine are among the state's rows, and which of
# the state's candidate operations it is. An operation's row says whether the rows beside it are its job's, and
# a machine's whether it is live.
PAIR_OPERATION, PAIR_MACHINE, PAIR_SLOT = 8, 9, 10
HAS_BEFORE, HAS_AFTER = 10, 11
IS_LIVE = 8
WIDTHS = (11, 12, 9, 1)

_OPERATION = layout(longest=float, mean=float, mean_left=float)
_MACHINE = layout(longest=float, mean=float, eligible=int, longest_left=float, longest_next=float, candidates=int)
_JOB = layout(row=int, slot=int)


class Tables(NamedTuple):
    pairs: Singles
    operations: Singles  # live ones only
    machines: Singles
    links: Singles  # a machines x machines matrix, flattened: which share an unscheduled operation


class DanWorkspace(NamedTuple):
    operations: Records
    machines: Records
    jobs: Records
    raw: Floats  # features before they are standardised
    longest: float


_spaces: WeakKeyDictionary[Shop, DanWorkspace] = WeakKeyDictionary()


def dan_state(shop: Shop) -> State:
    """Allocates a state with whole queues in view, as the published candidates require."""
    return new_state(floor_of(shop), shop.jobs)


def new_workspace(shop: Shop) -> DanWorkspace:
    require_support(shop.traits, BASIC_TRAITS, "a DAN policy")
    if shop in _spaces:
        fixed = _spaces[shop]
        return fixed._replace(machines=fixed.machines.copy(), jobs=fixed.jobs.copy(), raw=np.empty_like(fixed.raw))
    if shop.operations > MAX_OPERATIONS or shop.machines > MAX_MACHINES:
        limit = f"{MAX_OPERATIONS:,} operations and {MAX_MACHINES} machines"
        raise InputError(f"DAN's cost is quadratic, so it takes at most {limit}, not {shop!r}; use a compact policy")
    longest = float(shop.option_duration.max()) or 1.0
    duration, first = shop.option_duration / longest, shop.first_option
    mean = np.add.reduceat(duration, first[:-1]) / np.diff(first)
    mean_left = np.concatenate([np.cumsum(job[::-1])[::-1] for job in np.split(mean, shop.first_operation[1:-1])])
    operations = records(
        _OPERATION,
        shop.operations,
        longest=np.maximum.reduceat(duration, first[:-1]),
        mean=mean,
        mean_left=mean_left,
    )
    counts = np.bincount(shop.option_machine, minlength=shop.machines)
    machines = records(
        _MACHINE,
        shop.machines,
        mean=np.bincount(shop.option_machine, duration, shop.machines) / np.maximum(counts, 1),
    )
    np.maximum.at(machines["longest"], shop.option_machine, duration)
    raw = np.empty((max(shop.operations, shop.machines), OPERATION_FEATURES + 1))
    _spaces[shop] = DanWorkspace(operations, machines, records(_JOB, shop.jobs), raw, longest)
    return new_workspace(shop)


def most_rows(shop: Shop) -> Ints:
    """Counts the most rows that one state can have in each table."""
    return np.array(
        (min(shop.options, shop.jobs * shop.machines) + 1, shop.operations, shop.machines, shop.machines**2)
    )


def new_tables(rows: Ints) -> Tables:
    return Tables(*(np.empty((count, width), np.float32) for count, width in zip(rows, WIDTHS, strict=True)))


@kernel
def replay_dan(floor: Floor, state: State, episode: Episode, space: DanWorkspace, tables: Tables, used: Ints) -> int:
    """Writes the rows of each state with a choice, and counts those states."""
    reset(floor, state)
    visit = signed(0)
    while advance_to_choice(floor, state, episode, visit):
        _describe(floor, state, space, tables, used, episode.visits[visit].rows[:])
        step(floor, state, episode.decisions[state.totals[0].placed])
        visit += 1
    return visit


@kernel
def advance_dan(
    floor: Floor, state: State, move: tuple[int, float, int], space: DanWorkspace, tables: Tables, counts: Ints
) -> bool:
    """Takes a candidate (or starts, if it is -1), then describes the next state with at least `fewest` candidates.

    counts[0] holds the rows in use, and counts[1] gets the rows added. Returns whether the episode goes on.
    """
    choice, window, fewest = move
    if choice < 0:
        reset(floor, state)
    while True:
        if choice >= 0:
            step(floor, state, state.candidates[choice].option)
        if state.totals[0].jobs_left == 0:
            return False
        if find_candidates(floor, state, window) >= fewest:
            _describe(floor, state, space, tables, counts[0], counts[1])
            return True
        choice = 0


@compiled
def _describe(floor: Floor, state: State, space: DanWorkspace, tables: Tables, used: Ints, added: Ints) -> None:
    now = NEVER
    for pair in state.candidates[: state.totals[0].candidates]:
        now = min(now, pair.begin)
    added[0], added[2], added[3] = state.totals[0].candidates, len(floor.machines), len(floor.machines) ** 2
    _survey(floor, state, space, tables.links[used[3] : used[3] + added[3]])
    added[1] = _describe_operations(floor, state, space, now, tables.operations[used[1] :])
    _describe_pairs(floor, state, space, now, tables.pairs[used[0] :])
    _describe_machines(state, space, now, tables.machines[used[2] :])
    for table in range(4):
        used[table] += added[table]


@inlined
def _survey(floor: Floor, state: State, space: DanWorkspace, links: Singles) -> None:
    count = len(floor.machines)
    for cell in range(len(links)):
        links[cell, 0] = cell % (count + 1) == 0
    for machine in space.machines:
        machine.eligible = machine.candidates = 0
        machine.longest_left = machine.longest_next = 0.0
    for job in range(len(floor.jobs)):
        first, stop = state.jobs[job].next, floor.jobs[job].stop
        space.jobs[job].slot = -1
        # A finished job still counts with its last operation.
        upcoming = floor.operations[min(first, stop - 1)]
        for option in floor.options[upcoming.first : upcoming.stop]:
            machine = space.machines[option.machine]
            machine.longest_next = max(machine.longest_next, option.duration / space.longest)
        for operation in floor.operations[first:stop]:
            for option in floor.options[operation.first : operation.stop]:
                machine = space.machines[option.machine]
                machine.eligible += 1
                machine.longest_left = max(machine.longest_left, option.duration / space.longest)
                for other in floor.options[operation.first : operation.stop]:
                    links[option.machine * count + other.machine, 0] = 1


@inlined
def _describe_operations(floor: Floor, state: State, space: DanWorkspace, now: int, rows: Singles) -> int:
    count, scale = 0, 1 / space.longest
    for job in range(len(floor.jobs)):
        upcoming, stop, end, began = state.jobs[job].next, floor.jobs[job].stop, state.jobs[job].ready, count
        for index in range(floor.jobs[job].first, stop):
            operation, fixed, raw, placed = (
                floor.operations[index],
                space.operations[index],
                space.raw[count],
                index < upcoming,
            )
            if placed and state.placed[index].end <= now:
                continue
            if index == upcoming:
                space.jobs[job].row = count
            end += 0 if placed else operation.shortest
            raw[0] = placed
            raw[1] = (state.placed[index].end if placed else end) * scale
            raw[2] = operation.shortest * scale
            raw[3] = fixed.longest - operation.shortest * scale
            raw[4] = fixed.mean
            raw[5] = max(now - state.jobs[job].ready, 0) * scale if index == upcoming else 0.0
            raw[6] = (state.placed[index].end - now) * scale if placed else 0.0
            raw[7] = stop - upcoming
            raw[8] = space.operations[upcoming].mean_left if upcoming < stop else 0.0
            raw[9] = (operation.stop - operation.first) / len(floor.machines)
            raw[OPERATION_FEATURES] = True
            rows[count, HAS_BEFORE], rows[count, HAS_AFTER] = count > began, index + 1 < stop
            count += 1
    _standardise(space.raw[:count], signed(OPERATION_FEATURES), rows)
    return count


@inlined
def _describe_machines(state: State, space: DanWorkspace, now: int, rows: Singles) -> None:
    for index in range(len(state.machines)):
        machine, raw, free = space.machines[index], space.raw[index], state.machines[index].free
        raw[0], raw[1], raw[2], raw[3] = machine.candidates, machine.eligible, machine.longest, machine.mean
        raw[4], raw[5] = max(now - free, 0) / space.longest, max(free - now, 0) / space.longest
        raw[6], raw[7] = free / space.longest, free > now
        rows[index, IS_LIVE] = raw[IS_LIVE] = machine.eligible > 0 or state.totals[0].placed == 0
    _standardise(space.raw[: len(state.machines)], signed(MACHINE_FEATURES), rows)


@inlined
def _describe_pairs(floor: Floor, state: State, space: DanWorkspace, now: int, rows: Singles) -> None:
    longest_left, longest_next, slots = 0.0, 0.0, 0
    for machine in space.machines:
        longest_left, longest_next = (
            max(longest_left, machine.longest_left),
            max(longest_next, machine.longest_next),
        )
    for index in range(state.totals[0].candidates):
        pair, row = state.candidates[index], rows[index]
        option, machine, job = floor.options[pair.option], space.machines[pair.machine], space.jobs[pair.job]
        fixed, duration = space.operations[option.operation], option.duration / space.longest
        row[0] = duration
        for column, whole in enumerate(
            (
                fixed.longest,
                machine.longest_next,
                longest_left,
                machine.longest_left,
                longest_next,
                fixed.mean_left,
            )
        ):
            row[1 + column] = duration / (whole + 1e-8)
        row[7] = (max(now - pair.ready, 0) + max(now - state.machines[pair.machine].free, 0)) / space.longest
        machine.candidates += 1
        if job.slot < 0:
            job.slot = slots
            slots += 1
        row[PAIR_OPERATION], row[PAIR_MACHINE], row[PAIR_SLOT] = job.row, pair.machine, job.slot


@compiled
def _standardise(raw: Floats, columns: int, rows: Singles) -> None:
    """Standardises each column over the live rows, which the column after the features marks. Others become 0."""
    live = 0.0
    for row in range(len(raw)):
        live += raw[row, columns]
    for column in range(columns):
        mean = spread = 0.0
        for row in range(len(raw)):
            mean += raw[row, column] * raw[row, columns]
        mean /= live
        for row in range(len(raw)):
            spread += (raw[row, column] - mean) ** 2 * raw[row, columns]
        scale = 1 / (math.sqrt(spread / live) + 1e-8)
        for row in range(len(raw)):
            rows[row, column] = (raw[row, column] - mean) * scale * raw[row, columns]
