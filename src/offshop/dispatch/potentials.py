"""Potentials: estimates of the objective's value, exact once all is placed. A reward is minus the growth of one."""

from offshop.dispatch.compiling import compiled, inlined
from offshop.dispatch.shop_arrays import NEVER, Floor
from offshop.dispatch.state import State

POTENTIALS = ("shop-bound", "job-bound", "partial-makespan", "tardiness")
SHOP_BOUND, JOB_BOUND, PARTIAL_MAKESPAN, TARDINESS = range(4)


@inlined
def earliest_start(floor: Floor, state: State, job: int) -> int:
    """Finds the earliest start of an unfinished job's next operation."""
    operation, free = floor.operations[state.jobs[job].next], NEVER
    for option in floor.options[operation.first : operation.stop]:
        free = min(free, state.machines[option.machine].free)
    return max(free, state.jobs[job].ready)


@inlined
def earliest_completion(floor: Floor, state: State, job: int) -> int:
    if state.jobs[job].next == floor.jobs[job].stop:
        return state.jobs[job].ready
    operation = floor.operations[state.jobs[job].next]
    return earliest_start(floor, state, job) + operation.shortest + operation.tail


@compiled
def potential(floor: Floor, state: State, kind: int) -> float:
    """Computes the state's potential of this kind, in ticks. Tardiness uses weights scaled to a mean of 1."""
    totals, value = state.totals[0], 0.0
    if kind == JOB_BOUND:
        return float(totals.job_bound)
    if kind == TARDINESS:
        for order in floor.orders:
            end = 0
            for job in range(order.first_job, order.stop_job):
                has_work_left = state.jobs[job].next < floor.jobs[job].stop
                beyond = floor.operations[floor.jobs[job].stop - 1].tail * has_work_left
                end = max(end, earliest_completion(floor, state, job) - beyond)
            value += order.scaled_weight * max(end - order.due, 0)
        return value
    for job in range(len(floor.jobs)):
        if kind == SHOP_BOUND:
            value = max(value, earliest_completion(floor, state, job))
        elif state.jobs[job].next > floor.jobs[job].first:
            value = max(value, state.jobs[job].ready)
    if kind == SHOP_BOUND and totals.jobs_left:
        busy = 0.0
        for machine in state.machines:
            value = max(value, machine.free + machine.sole_load)
            busy += machine.free
        value = max(value, (busy + totals.work_left) / len(state.machines))
    return value
