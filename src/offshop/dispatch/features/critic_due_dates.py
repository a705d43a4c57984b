"""What the critic also knows of each job where the objective is tardiness: how late it is likely to be."""

from offshop.dispatch.compiling import Records, compiled, inlined
from offshop.dispatch.features.shared import Outlook, squash
from offshop.dispatch.potentials import earliest_completion, earliest_start
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.state import State
from offshop.support.arrays import Floats

MOST_JOBS = 64  # that the critic sees, in the order of their due dates
_SLACK = "weight due_slack wide_due_slack is_late risk"
BACKLOG_FEATURES = f"{_SLACK} by_due by_density by_either late_work delay_by_due".split()


@compiled
def describe_backlog(floor: Floor, state: State, outlook: Outlook, scratch: Floats, rows: Records) -> None:
    """Adds to each job's row how late it is likely to be. `scratch` has an entry for each machine and job."""
    load, by_density = scratch[: len(floor.machines)], scratch[len(floor.machines) :]
    _clear(state, outlook, load)
    for place in range(len(floor.jobs)):
        job = floor.jobs[place].by_density
        by_density[job] = _serve(floor, state, job, load)
    _clear(state, outlook, load)
    count, per_unit = 0, outlook.per_unit / floor.stretch
    for place in range(len(floor.jobs)):
        job = floor.jobs[place].by_due
        if state.jobs[job].next == floor.jobs[job].stop or count == MOST_JOBS:
            continue
        row, weight, due = rows[count], floor.jobs[job].weight, floor.jobs[job].due
        soonest, by_due = earliest_completion(floor, state, job), _serve(floor, state, job, load)
        slack, charged = (due - soonest) * per_unit, max(due, soonest)
        row.weight, row.due_slack, row.wide_due_slack = weight, squash(slack), squash(slack / 8)
        row.is_late = weight * min(max(0.5 - slack, 0.0), 1.0)
        row.risk = weight / (1 + (max(slack, 0.0) / 4) ** 2)
        row.by_due = weight * max(by_due - charged, 0.0) * per_unit / 8
        row.by_density = weight * max(by_density[job] - charged, 0.0) * per_unit / 8
        row.by_either = min(row.by_due, row.by_density)
        row.late_work = row.risk * row.work
        row.delay_by_due = squash((due - by_due) * per_unit / 3)
        count += 1


@inlined
def _clear(state: State, outlook: Outlook, load: Floats) -> None:
    for machine in range(len(load)):
        load[machine] = max(state.machines[machine].free, outlook.now)


@compiled
def _serve(floor: Floor, state: State, job: int, load: Floats) -> float:
    """Adds a job's work to the machines' loads, and returns when it would end behind the jobs served before it."""
    if state.jobs[job].next == floor.jobs[job].stop:
        return 0.0
    time = float(earliest_start(floor, state, job))
    for operation in floor.operations[state.jobs[job].next : floor.jobs[job].stop]:
        free = 0.0
        for option in floor.options[operation.first : operation.stop]:
            free += option.share * load[option.machine]
            load[option.machine] += option.share * option.duration * floor.stretch
        time = max(time, free) + operation.shortest * floor.stretch
    return time
