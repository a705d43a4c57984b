"""Starting an episode, and scheduling one operation."""

from offshop.dispatch.compiling import compiled, inlined
from offshop.dispatch.placing import place, setup_time
from offshop.dispatch.queues import dequeue, enqueue, summarise, time_pair
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.state import State


@compiled
def reset(floor: Floor, state: State) -> None:
    totals = state.totals[0]
    totals.placed = totals.work_left = totals.job_bound = totals.candidates = 0
    totals.jobs_left, totals.options_left = len(floor.jobs), len(floor.options)
    for index in range(len(floor.machines)):
        machine = state.machines[index]
        machine.free, machine.family = floor.machines[index].available, floor.machines[index].family
        machine.size = machine.sole_load = machine.parked[0] = machine.parked[1] = 0
        machine.load = machine.tail_load = machine.arrival_load = 0.0
        machine.near[0] = machine.near[1] = machine.near[2] = 0.0
    for operation in range(len(floor.operations)):
        _count_load(floor, state, operation, 1)
    for job in range(len(floor.jobs)):
        state.jobs[job].next, state.jobs[job].ready = floor.jobs[job].first, floor.jobs[job].release
        _offer_job(floor, state, job)
    for index in range(len(floor.machines)):
        summarise(state, index)


@compiled
def step(floor: Floor, state: State, option: int) -> None:
    """Schedules an option of some job's next operation, after the work already on its machine."""
    chosen = floor.options[option]
    operation = floor.operations[chosen.operation]
    job, machine, totals = state.jobs[operation.job], state.machines[chosen.machine], state.totals[0]
    _count_load(floor, state, chosen.operation, -1)
    _count_near(floor, state, operation.job, -1.0)

    placed = state.placed[chosen.operation]
    setup = setup_time(floor, chosen.machine, machine.family, operation.family)
    times = place(floor, chosen.machine, machine.free, job.ready, setup, chosen.duration)
    placed.setup_start, placed.start, placed.end = times
    placed.option, placed.rank = option, totals.placed
    totals.placed += 1
    job.next += 1
    job.ready = machine.free = placed.end
    machine.family = operation.family

    for other in range(operation.first, operation.stop):
        dequeue(floor, state, other)
    for pair in state.front[chosen.machine, : machine.size]:
        time_pair(floor, state, pair)
    stop = operation.stop
    if job.next < floor.jobs[operation.job].stop:
        _offer_job(floor, state, operation.job)
        stop = floor.operations[job.next].stop
    else:
        totals.jobs_left -= 1
        totals.job_bound = max(totals.job_bound, job.ready)
    for touched in floor.options[operation.first : stop]:
        summarise(state, touched.machine)


@inlined
def _offer_job(floor: Floor, state: State, job: int) -> None:
    operation, totals = floor.operations[state.jobs[job].next], state.totals[0]
    totals.job_bound = max(totals.job_bound, state.jobs[job].ready + operation.shortest + operation.tail)
    _count_near(floor, state, job, 1.0)
    for option in range(operation.first, operation.stop):
        enqueue(floor, state, option)


@inlined
def _count_load(floor: Floor, state: State, index: int, sign: int) -> None:
    operation = floor.operations[index]
    state.totals[0].work_left += sign * operation.shortest
    if sign < 0:
        state.totals[0].options_left -= operation.stop - operation.first
    for option in floor.options[operation.first : operation.stop]:
        machine, work = state.machines[option.machine], sign * option.share * option.duration
        machine.load += work
        machine.tail_load += work * operation.tail
        if operation.stop - operation.first == 1:
            machine.sole_load += sign * option.duration


@inlined
def _count_near(floor: Floor, state: State, job: int, sign: float) -> None:
    first = state.jobs[job].next
    for ahead in range(min(3, floor.jobs[job].stop - first)):
        operation = floor.operations[first + ahead]
        for option in floor.options[operation.first : operation.stop]:
            machine, work = state.machines[option.machine], sign * option.share * option.duration
            machine.near[ahead] += work
            if ahead == 1:
                machine.arrival_load += work * (state.jobs[job].ready + floor.operations[first].shortest)
