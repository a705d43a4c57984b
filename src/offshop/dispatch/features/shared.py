"""What the features of one state have in common: its bounds, and what lies ahead of a job."""

from typing import NamedTuple

from offshop.dispatch.compiling import Record, compiled, inlined
from offshop.dispatch.shop_arrays import NEVER, Floor
from offshop.dispatch.state import State

LOOKAHEAD = 10  # operations


class Outlook(NamedTuple):
    """The bounds and loads of one state. Times are counted from `now`, the earliest begin of any candidate."""

    now: int
    per_unit: float
    horizon: float  # the larger of the next two, and at least a tenth of a unit
    job_bound: float
    machine_bound: float
    mean_machine_bound: float
    top_work: float
    mean_work: float
    hungry: float  # the share of machines that have work to come and run dry within a unit


class WorkAhead(NamedTuple):
    """Totals over a job's next operations, in ticks."""

    work: float
    pressure: float  # work on machines that are near the bound
    early_pressure: float  # the same, discounted by how far ahead it lies
    feeding: float  # discounted, for such machines that will have run dry by then
    waiting: float  # behind the work already known there


@inlined
def squash(value: float) -> float:
    """Keeps a value near 0 as it is and any other within ±3, so that a policy carries over to larger shops."""
    return 3.0 * value / (3.0 + abs(value))


@inlined
def nearness(ratio: float) -> float:
    """Turns a share of a bound into a weight, which is 1 at the bound and falls fast below it."""
    squared = ratio * ratio
    return squared * squared * squared


@inlined
def busy_for(machine: Record, now: int) -> float:
    return float(max(machine.free - now, 0))


@compiled
def outlook_of(floor: Floor, state: State) -> Outlook:
    totals, now = state.totals[0], NEVER
    for pair in state.candidates[: totals.candidates]:
        now = min(now, pair.begin)
    top_work, bound, total, used, hungry = 0, 0.0, 0.0, 1e-9, 0.0
    for machine in state.machines:
        top_work = max(top_work, machine.top_work)
        busy = busy_for(machine, now)
        bound = max(bound, busy + machine.load)
        if machine.load > 1e-4 * floor.unit:
            total += busy + machine.load
            used += 1.0
            hungry += max(0.0, 1.0 - (busy + machine.near[0]) / floor.unit)
    job_bound = float(max(totals.job_bound - now, top_work))
    horizon = max(job_bound, bound, 0.1 * floor.unit)
    mean_work = totals.work_left / totals.jobs_left
    return Outlook(
        now,
        1.0 / floor.unit,
        horizon,
        job_bound,
        bound,
        total / used,
        float(top_work),
        mean_work,
        hungry / used,
    )


@inlined
def least_crowded(floor: Floor, state: State, operation: Record, now: int, arrival: float) -> Record:
    """Returns the option that would end first, behind the work now queued."""
    best, best_end = operation.first, 1e300
    if operation.stop - operation.first > 1:
        for index in range(operation.first, operation.stop):
            machine = state.machines[floor.options[index].machine]
            end = max(arrival, busy_for(machine, now) + machine.near[0]) + floor.options[index].duration
            if end < best_end:
                best, best_end = index, end
    return floor.options[best]


@compiled
def work_ahead(floor: Floor, state: State, outlook: Outlook, first: int, stop: int, arrival: float) -> WorkAhead:
    """Adds up what a job meets at its operations first..stop-1, as far as `LOOKAHEAD`."""
    work = pressure = early = feeding = waiting = 0.0
    for operation in floor.operations[first : min(stop, first + LOOKAHEAD)]:
        option = least_crowded(floor, state, operation, outlook.now, arrival)
        machine = state.machines[option.machine]
        busy = busy_for(machine, outlook.now)
        critical = nearness((busy + machine.load) / outlook.horizon)
        discount = 1.0 / (1.0 + 0.5 * arrival * outlook.per_unit)
        covered = busy + machine.near[0] + 0.5 * machine.near[1]
        work += option.duration
        pressure += critical * option.duration
        early += critical * discount * option.duration
        feeding += critical * discount * option.duration / (1.0 + (covered * outlook.per_unit) ** 2 * 0.25)
        waiting += max(covered - arrival, 0.0)
        arrival += option.duration
    return WorkAhead(work, pressure, early, feeding, waiting)
