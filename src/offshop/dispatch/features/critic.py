"""What the compact critic knows about the whole shop: a row per unfinished job and per machine.

Only training computes this, so it may cost a pass over all unscheduled operations.
"""

import math

import numpy as np

from offshop.dispatch.compiling import Record, Records, compiled, inlined, layout
from offshop.dispatch.features.critic_due_dates import BACKLOG_FEATURES, MOST_JOBS
from offshop.dispatch.features.shared import Outlook, busy_for, squash, work_ahead
from offshop.dispatch.potentials import earliest_start
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.state import State
from offshop.support.arrays import Floats

BUCKETS = 24  # in a machine's profile of work, each half a unit of time wide

_JOB = "slack tight loose work steps start duration rigidity pressure early_pressure feeding waiting"
_MACHINE = "slack tight sole_slack load busy queued near far head_slack slow_head_slack tail_slack slow_tail_slack"
JOB_ROW = layout(**dict.fromkeys(f"{_JOB} reach crowded_slack horizon is_first".split() + BACKLOG_FEATURES, np.float32))
MACHINE_ROW = layout(**dict.fromkeys(f"{_MACHINE} both_slack slow_both_slack first_begin horizon".split(), np.float32))


@compiled
def describe_jobs(floor: Floor, state: State, outlook: Outlook, bound: float, rows: Records) -> int:
    """Writes a row for each unfinished job, and counts them. `bound` is the makespan's potential, from now."""
    count, per_unit = 0, outlook.per_unit
    for place in range(len(floor.jobs)):
        job = floor.jobs[place].by_due
        first, stop = state.jobs[job].next, floor.jobs[job].stop
        if first == stop or count == MOST_JOBS:
            continue
        operation, row = floor.operations[first], rows[count]
        start, work = earliest_start(floor, state, job) - outlook.now, operation.shortest + operation.tail
        route = work_ahead(floor, state, outlook, first, stop, float(max(start, 0)))
        slack = (bound - start - work) * per_unit
        row.slack, row.tight, row.loose = _scaled(slack), squash(2 * slack), math.exp(-max(slack, 0.0) / 3)
        row.work, row.steps = _scaled(work * per_unit), _scaled(float(stop - first))
        row.start, row.duration = squash(start * per_unit), squash(operation.shortest * per_unit)
        row.rigidity = 1 / (operation.stop - operation.first)
        row.pressure = _scaled(route.pressure * per_unit)
        row.early_pressure = squash(route.early_pressure * per_unit)
        row.feeding = squash(2 * route.feeding * per_unit)
        row.waiting = _scaled(route.waiting * per_unit)
        row.reach = (start + work) / outlook.horizon
        row.crowded_slack = _scaled(slack - 0.5 * (route.waiting + route.pressure) * per_unit)
        row.horizon = _scaled(outlook.horizon * per_unit)
        row.is_first = start <= 0
        count += 1
    return count


@compiled
def describe_machines(
    floor: Floor, state: State, outlook: Outlook, bound: float, profiles: Floats, rows: Records
) -> int:
    """Writes a row for each machine, and counts them. `profiles` is scratch space: (machines, 2, BUCKETS + 1)."""
    _profile(floor, state, outlook, profiles)
    per_unit = outlook.per_unit
    for index in range(len(floor.machines)):
        machine, row = state.machines[index], rows[index]
        busy, load = busy_for(machine, outlook.now) * per_unit, machine.load * per_unit
        slack = bound * per_unit - busy - load
        row.slack, row.tight = _scaled(slack), squash(2 * slack)
        row.sole_slack = _scaled((bound - machine.sole_load) * per_unit - busy)
        row.load, row.busy = _scaled(load), squash((machine.free - outlook.now) * per_unit)
        row.queued = _scaled(machine.near[0] * per_unit)
        row.near, row.far = squash(machine.near[1] * per_unit), squash(machine.near[2] * per_unit)
        row.first_begin = squash((machine.first_begin - outlook.now) * per_unit)
        row.horizon = _scaled(outlook.horizon * per_unit)
        _describe_idling(profiles[index], slack, busy, row)
    return len(floor.machines)


@inlined
def _describe_idling(profile: Floats, slack: float, busy: float, row: Record) -> None:
    """Writes the slack left after the idle time that heads and tails force. `slow` allows for waiting on the way."""
    head, tail = max(_idling(profile[0], 0.5) - busy, 0.0), _idling(profile[1], 0.5)
    slow_head, slow_tail = max(_idling(profile[0], 0.8) - busy, 0.0), _idling(profile[1], 0.8)
    row.head_slack, row.slow_head_slack = _scaled(slack - head), _scaled(slack - slow_head)
    row.tail_slack, row.slow_tail_slack = _scaled(slack - tail), _scaled(slack - slow_tail)
    row.both_slack, row.slow_both_slack = _scaled(slack - head - tail), _scaled(slack - slow_head - slow_tail)


@inlined
def _idling(work: Floats, width: float) -> float:
    """Computes the idle time of a machine whose work arrives in buckets of this width."""
    left, done, idle = 0.0, 0.0, 0.0
    for amount in work:
        left += amount
    for bucket in range(len(work)):
        if left - done < 1e-6:
            break
        idle = max(idle, bucket * width - done)
        done += work[bucket]
    return idle


@inlined
def _profile(floor: Floor, state: State, outlook: Outlook, profiles: Floats) -> None:
    """Sorts each machine's load into buckets, by how soon it can arrive and by how much work follows it."""
    for machine in range(len(profiles)):
        for bucket in range(BUCKETS + 1):
            profiles[machine, 0, bucket] = profiles[machine, 1, bucket] = 0.0
    for job in range(len(floor.jobs)):
        first, stop = state.jobs[job].next, floor.jobs[job].stop
        if first == stop:
            continue
        head = max(earliest_start(floor, state, job) - outlook.now, 0)
        for operation in floor.operations[first:stop]:
            for option in floor.options[operation.first : operation.stop]:
                work = option.share * option.duration * outlook.per_unit
                _spread(profiles[option.machine, 0], 2 * head * outlook.per_unit, work)
                _spread(profiles[option.machine, 1], 2 * operation.tail * outlook.per_unit, work)
            head += operation.shortest


@inlined
def _spread(buckets: Floats, position: float, work: float) -> None:
    position = min(position, BUCKETS - 1e-6)
    bucket = int(position)
    buckets[bucket] += work * (bucket + 1 - position)
    buckets[bucket + 1] += work * (position - bucket)


@inlined
def _scaled(units: float) -> float:
    """Squashes a value more gently than `squash`, so that it stays close to linear where values differ."""
    return 3 * squash(units / 9)
