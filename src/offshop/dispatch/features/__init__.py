"""What the compact actor knows about each candidate. Training and solving call this same code.

Times are in units of the mean shortest duration, or are fractions of the horizon. A change of meaning here
needs a new FEATURE_VERSION, since saved policies depend on it.
"""

import numpy as np

from offshop.dispatch.compiling import Record, Records, compiled, inlined, layout
from offshop.dispatch.features.due_dates import DUE_FEATURES, STAKE_FEATURES, describe_urgency
from offshop.dispatch.features.shared import (
    Outlook,
    WorkAhead,
    busy_for,
    least_crowded,
    nearness,
    outlook_of,
    squash,
    work_ahead,
)
from offshop.dispatch.shop_arrays import NEVER, Floor
from offshop.dispatch.state import State

FEATURE_VERSION = 1
STEPS_AHEAD = 3

_PAIR = "duration excess delay idle job_wait regret alternative rigidity share"
_JOB = "tail_of_horizon tail_of_top tail_over_mean steps_left is_last job_slack job_reach"
_MACHINE = "machine_reach machine_slack sole_slack load_over_mean queued near far arrival tail_over_queue"
_ROUTE = "pressure pressure_share early_pressure feeding route_waiting"
_RIVALS = "pushed_slack rival_delay rival_need work_over_rivals duration_over_rivals rival_excess outranked"
_STATE = "job_bound machine_bound mean_machine_bound horizon crowding choices hungry flexibility bound_gap"
_AHEAD = "next_wait next_free next_reach next_duration next_near next_rigidity"
_FOR_BOTH = (
    "duration excess delay idle regret alternative rigidity share steps_left is_last "
    "next_wait next_free next_duration next_near"
)

FEATURES = layout(
    **dict.fromkeys(f"{_PAIR} {_JOB} {_MACHINE} {_ROUTE} {_RIVALS} {_STATE}".split(), np.float32),
    **dict.fromkeys(_AHEAD.split(), (np.float32, STEPS_AHEAD)),
    **dict.fromkeys(DUE_FEATURES + STAKE_FEATURES, np.float32),
)
_COLUMN_NAMES = [name for name in FEATURES.names or () for _ in range(FEATURES[name].itemsize // 4)]
# Which of a row's numbers an objective's actor reads. The others may be left unwritten.
COLUMNS = {
    "makespan": np.flatnonzero(~np.isin(_COLUMN_NAMES, DUE_FEATURES + STAKE_FEATURES)),
    "tardiness": np.flatnonzero(np.isin(_COLUMN_NAMES, _FOR_BOTH.split() + DUE_FEATURES)),
}
CRITIC_COLUMNS = {  # the actor's come first
    "makespan": COLUMNS["makespan"],
    "tardiness": np.append(COLUMNS["tardiness"], np.setdiff1d(range(len(_COLUMN_NAMES)), COLUMNS["tardiness"])),
}


@compiled
def describe_candidates(floor: Floor, state: State, rows: Records, with_due_dates: bool, for_critic: bool) -> Outlook:
    """Writes a row of features for each candidate, and returns the state's outlook."""
    outlook = outlook_of(floor, state)
    for index in range(state.totals[0].candidates):
        pair, row = state.candidates[index], rows[index]
        _describe_pair(floor, state, outlook, pair, row)
        route = _describe_job(floor, state, outlook, pair, row)
        _describe_steps_ahead(floor, state, outlook, pair, row)
        if with_due_dates:
            describe_urgency(floor, state, route, pair, row)
        if for_critic or not with_due_dates:
            _describe_machine(floor, state, outlook, pair, row)
            _describe_rivals(floor, state, outlook, pair, row)
            _describe_state(floor, state, outlook, row)
    return outlook


@inlined
def _describe_pair(floor: Floor, state: State, outlook: Outlook, pair: Record, row: Record) -> None:
    option, per_unit = floor.options[pair.option], outlook.per_unit
    operation = floor.operations[option.operation]
    elsewhere = NEVER
    for other in floor.options[operation.first : operation.stop]:
        if other.machine != pair.machine:
            elsewhere = min(elsewhere, max(state.machines[other.machine].free, pair.ready) + other.duration)
    row.duration = squash(option.duration * per_unit)
    row.excess = squash(3 * (option.duration - operation.shortest) * per_unit)
    row.delay = squash(3 * (pair.start - outlook.now) * per_unit)
    row.idle = squash(2 * (pair.start - state.machines[pair.machine].free) * per_unit)
    row.job_wait = squash((pair.start - pair.ready) * per_unit)
    row.regret = squash(2 * max(pair.end - elsewhere, 0) * per_unit)
    row.alternative = squash(2 * max(elsewhere - pair.end, 0) * per_unit) / 2
    row.rigidity = 1 / (operation.stop - operation.first)
    row.share = option.share


@inlined
def _describe_job(floor: Floor, state: State, outlook: Outlook, pair: Record, row: Record) -> WorkAhead:
    index = floor.options[pair.option].operation
    tail, stop, per_unit = floor.operations[index].tail, floor.jobs[pair.job].stop, outlook.per_unit
    end = float(pair.end - outlook.now)
    row.tail_of_horizon = 2 * tail / outlook.horizon
    row.tail_of_top = 2 * tail / (outlook.top_work + 0.1 * floor.unit)
    row.tail_over_mean = squash((pair.work - outlook.mean_work) * per_unit)
    row.steps_left = squash((stop - index - 1) / 3)
    row.is_last = index + 1 == stop
    row.job_slack = squash((outlook.horizon - end - tail) * per_unit)
    row.job_reach = squash((outlook.job_bound - end - tail) * per_unit)
    route = work_ahead(floor, state, outlook, index + 1, stop, end)
    row.pressure = squash(route.pressure * per_unit)
    row.pressure_share = 2 * route.pressure / (route.work + 0.1 * floor.unit)
    row.early_pressure = squash(2 * route.early_pressure * per_unit)
    row.feeding = squash(4 * route.feeding * per_unit)
    row.route_waiting = squash(route.waiting * per_unit / 2)
    return route


@inlined
def _describe_machine(floor: Floor, state: State, outlook: Outlook, pair: Record, row: Record) -> None:
    option, machine, per_unit = floor.options[pair.option], state.machines[pair.machine], outlook.per_unit
    operation = floor.operations[option.operation]
    own, end = option.share * option.duration, float(pair.end - outlook.now)
    load = max(machine.load - own, 0.0)
    sole_load = machine.sole_load - (option.duration if operation.stop - operation.first == 1 else 0)
    small = 0.01 * floor.unit  # keeps the means below calm where the running sums are only rounding error
    mean_tail = (machine.tail_load - own * operation.tail) / (load + small)
    arrival = (machine.arrival_load - machine.near[1] * pair.end) / (machine.near[1] + small)
    row.machine_reach = squash(2 * nearness((end + load) / outlook.horizon))
    row.machine_slack = squash((outlook.horizon - end - load) * per_unit)
    row.sole_slack = squash((outlook.horizon - end - sole_load) * per_unit / 2)
    row.load_over_mean = squash((busy_for(machine, outlook.now) + machine.load - outlook.mean_machine_bound) * per_unit)
    row.queued = squash((machine.near[0] - own) * per_unit)
    row.near = squash(machine.near[1] * per_unit)
    row.far = squash(machine.near[2] * per_unit)
    row.arrival = squash(arrival * per_unit)
    row.tail_over_queue = squash((operation.tail - mean_tail) * per_unit / 2)


@inlined
def _describe_steps_ahead(floor: Floor, state: State, outlook: Outlook, pair: Record, row: Record) -> None:
    index, per_unit = floor.options[pair.option].operation + 1, outlook.per_unit
    arrival = float(pair.end - outlook.now)
    for ahead in range(STEPS_AHEAD):
        wait = free = reach = duration = near = rigidity = 0.0
        if index + ahead < floor.jobs[pair.job].stop:
            operation = floor.operations[index + ahead]
            option = least_crowded(floor, state, operation, outlook.now, arrival)
            machine = state.machines[option.machine]
            busy = busy_for(machine, outlook.now)
            wait, free = busy + machine.near[0] - arrival, busy - arrival
            reach = nearness((busy + machine.load) / outlook.horizon)
            duration, rigidity = option.duration, 1 / (operation.stop - operation.first)
            near = machine.near[1] - (option.share * option.duration if ahead == 0 else 0.0)
            arrival = max(arrival, busy) + option.duration
        row.next_wait[ahead] = squash(wait * per_unit)
        row.next_free[ahead] = squash(free * per_unit)
        row.next_reach[ahead] = 2 * reach
        row.next_duration[ahead] = squash(duration * per_unit)
        row.next_near[ahead] = squash(near * per_unit)
        row.next_rigidity[ahead] = rigidity


@inlined
def _describe_rivals(floor: Floor, state: State, outlook: Outlook, pair: Record, row: Record) -> None:
    """Compares a pair with its rivals: the other jobs that would be at the machine before it ends."""
    own, per_unit = floor.options[pair.option], outlook.per_unit
    per_top = 1 / (outlook.top_work + 0.1 * floor.unit)
    top_work, shortest, excess = 0, NEVER, NEVER
    delay = need = outranked = 0.0
    for rival in state.front[pair.machine, : state.machines[pair.machine].size]:
        if rival.job != pair.job and rival.ready < pair.end:
            option = floor.options[rival.option]
            top_work, shortest = max(top_work, rival.work), min(shortest, option.duration)
            excess = min(excess, option.duration - floor.operations[option.operation].shortest)
            delay += option.share * (rival.work * per_top) ** 3 * (pair.end - rival.start)
            need += option.share
            outranked += rival.work - option.duration > pair.work - own.duration
    alone = shortest == NEVER
    row.pushed_slack = 3.0 if alone else squash((outlook.job_bound - (pair.end - outlook.now) - top_work) * per_unit)
    row.rival_delay = squash(2 * delay * per_unit)
    row.rival_need = squash(need)
    row.work_over_rivals = 0.0 if alone else squash((pair.work - top_work) * per_unit)
    row.duration_over_rivals = 0.0 if alone else squash(2 * (own.duration - shortest) * per_unit)
    row.rival_excess = 0.0 if alone else squash(3 * excess * per_unit)
    row.outranked = squash(outranked)


@inlined
def _describe_state(floor: Floor, state: State, outlook: Outlook, row: Record) -> None:
    totals = state.totals[0]
    row.job_bound = 2 * outlook.job_bound / outlook.horizon - 1
    row.machine_bound = 2 * outlook.machine_bound / outlook.horizon - 1
    row.mean_machine_bound = 2 * outlook.mean_machine_bound / outlook.horizon - 1
    row.bound_gap = squash((outlook.job_bound - outlook.machine_bound) * outlook.per_unit / 2)
    row.horizon = squash(outlook.horizon * outlook.per_unit / 5)
    row.crowding = squash(totals.jobs_left / len(floor.machines))
    row.choices = squash(totals.candidates / 4)
    row.hungry = 3 * outlook.hungry
    row.flexibility = (len(floor.operations) - totals.placed) / totals.options_left


def feature_count(objective: str) -> int:
    return len(COLUMNS[objective])
