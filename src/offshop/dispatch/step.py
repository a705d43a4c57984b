"""Starting an episode, and scheduling one operation."""

from offshop.dispatch.compiling import compiled, inlined, unless_extras
from offshop.dispatch.extras import NONE
from offshop.dispatch.queues import dequeue, enqueue, summarise, time_pair
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.state import State
from offshop.dispatch.timeline import clear, ready_time, take_option


@compiled
def reset(floor: Floor, state: State) -> None:
    """Starts an episode, with nothing placed and each job's first operation queued if it waits for no other."""
    totals = state.totals[0]
    totals.placed = totals.work_left = totals.job_bound = totals.candidates = 0
    totals.jobs_left, totals.options_left = len(floor.jobs), len(floor.options)
    clear(floor, state)
    for machine in state.machines:
        machine.size = machine.sole_load = machine.timed_at = machine.parked[0] = machine.parked[1] = 0
        machine.load = machine.tail_load = machine.arrival_load = 0.0
        machine.near[0] = machine.near[1] = machine.near[2] = 0.0
    for operation in range(len(floor.operations)):
        _count_load(floor, state, operation, 1)
    for index in range(len(floor.jobs)):
        job = state.jobs[index]
        job.next, job.ready, job.offered = floor.jobs[index].first, floor.jobs[index].release, NONE
        if _is_free_to_start(floor, state, job.next):
            _offer(floor, state, job.next)
    for index in range(len(floor.machines)):
        summarise(state, index)


@compiled
def step(floor: Floor, state: State, option: int) -> None:
    """Schedules an option of some job's next operation, after the work already on its machine."""
    chosen = floor.options[option]
    operation, placed = floor.operations[chosen.operation], state.placed[chosen.operation]
    job, totals = state.jobs[operation.job], state.totals[0]
    _count_load(floor, state, chosen.operation, -1)
    _count_near(floor, state, operation.job, -1.0)

    take_option(floor, state, option, job.ready)
    placed.rank = totals.placed
    totals.placed += 1
    job.next += 1
    job.ready = placed.end
    if job.next == floor.jobs[operation.job].stop:
        totals.jobs_left -= 1
        totals.job_bound = max(totals.job_bound, job.ready)

    for other in range(operation.first, operation.stop):
        dequeue(floor, state, other)
    for pair in state.front[chosen.machine, : state.machines[chosen.machine].size]:
        time_pair(floor, state, pair)
    _offer_what_follows(floor, state, chosen.operation)
    _summarise_machines_of(floor, state, chosen.operation)


def _waits_for_nothing(floor: Floor, state: State, operation: int) -> bool:
    return state.details.steps[operation].waiting == 0


@unless_extras(_waits_for_nothing)
def _is_free_to_start(floor: Floor, state: State, operation: int) -> bool:
    """Tells whether all that must come before a job's next operation is placed."""
    return True


def _offer_successors(floor: Floor, state: State, operation: int) -> None:
    """Queues what follows each operation of this one's load, since the step may have lengthened the load."""
    while operation != NONE:
        job, after = state.jobs[floor.operations[operation].job], floor.extras.steps[operation].after
        if job.next == operation + 1 and job.offered == operation:
            job.ready = state.placed[operation].end
        for link in range(after.first, after.stop):
            following = floor.extras.lists[link]
            its_job = floor.operations[following].job
            if state.jobs[its_job].next == following and _is_free_to_start(floor, state, following):
                _offer_or_delay(floor, state, following)
        operation = state.details.steps[operation].load_mate


@unless_extras(_offer_successors)
def _offer_what_follows(floor: Floor, state: State, operation: int) -> None:
    if operation + 1 < floor.jobs[floor.operations[operation].job].stop:
        _offer(floor, state, operation + 1)
        _summarise_machines_of(floor, state, operation + 1)


@inlined
def _offer_or_delay(floor: Floor, state: State, operation: int) -> None:
    job = floor.operations[operation].job
    if state.jobs[job].offered == operation:
        _count_near(floor, state, job, -1.0)
        _set_ready(floor, state, operation)
    else:
        _offer(floor, state, operation)
        _summarise_machines_of(floor, state, operation)


@inlined
def _offer(floor: Floor, state: State, operation: int) -> None:
    """Puts a job's next operation in the queues of its machines."""
    _set_ready(floor, state, operation)
    for option in range(floor.operations[operation].first, floor.operations[operation].stop):
        enqueue(floor, state, option)


@inlined
def _set_ready(floor: Floor, state: State, index: int) -> None:
    operation, totals = floor.operations[index], state.totals[0]
    job = state.jobs[operation.job]
    job.ready, job.offered = ready_time(floor, state, index), index
    totals.job_bound = max(totals.job_bound, job.ready + operation.shortest + operation.tail)
    _count_near(floor, state, operation.job, 1.0)


@inlined
def _summarise_machines_of(floor: Floor, state: State, operation: int) -> None:
    for option in floor.options[floor.operations[operation].first : floor.operations[operation].stop]:
        summarise(state, option.machine)


@inlined
def _count_load(floor: Floor, state: State, index: int, sign: int) -> None:
    """Adds an operation's work to its machines' loads or, with a sign of -1, takes it off."""
    operation = floor.operations[index]
    state.totals[0].work_left += sign * operation.shortest
    if sign < 0:
        state.totals[0].options_left -= operation.stop - operation.first
    for option in floor.options[operation.first : operation.stop]:
        machine, work = state.machines[option.machine], sign * option.share * option.duration
        machine.load += work
        machine.tail_load += work * operation.tail
        if operation.stop - operation.first == 1 and option.share == 1:
            machine.sole_load += sign * option.duration


@inlined
def _count_near(floor: Floor, state: State, job: int, sign: float) -> None:
    """Adds a job's next three operations to their machines' near loads or, with a sign of -1, takes them off."""
    first = state.jobs[job].next
    for ahead in range(min(3, floor.jobs[job].stop - first)):
        operation = floor.operations[first + ahead]
        for option in floor.options[operation.first : operation.stop]:
            machine, work = state.machines[option.machine], sign * option.share * option.duration
            machine.near[ahead] += work
            if ahead == 1:
                machine.arrival_load += work * (state.jobs[job].ready + floor.operations[first].shortest)
