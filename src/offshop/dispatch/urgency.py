"""The further features of a candidate where the objective is tardiness: slack, weight, and setups."""

import math

from offshop.dispatch.compiling import Record, compiled, inlined
from offshop.dispatch.floor import Floor
from offshop.dispatch.outlook import Outlook, Route, nearness, squash
from offshop.dispatch.placing import setup_time
from offshop.dispatch.state import State

_SLACK = "slack wide_slack slack_of_queue slack_of_tail slack_after_waiting slack_of_waiting"
_WEIGHT = "weight weight_per_duration weight_per_work weight_per_pressure urgency"
_RIVALS = "inflicted index_over_rivals work_index_over_rivals slack_by_due slack_by_density late_share denser_share"
_SETUPS = "setup closed family_work family_urgency rival_setup setup_caused"
_WASTE = "queue_urgency long_queue waste_cost setup_cost idle_cost excess_cost switching_cost short_batch_cost"
DUE_FEATURES = f"{_SLACK} {_WEIGHT} {_RIVALS} {_SETUPS} {_WASTE}".split()


@inlined
def _slack(floor: Floor, pair: Record) -> float:
    """In working time, if the pair's job never waited again."""
    operation = floor.operations[floor.options[pair.option].operation]
    return (
        (floor.jobs[pair.job].due - pair.begin) / floor.stretch - floor.options[pair.option].duration - operation.tail
    )


@inlined
def _urgency(weight: float, slack: float, reach: float) -> float:
    return (weight + 1e-6) / (1.0 + (max(slack, 0.0) / reach) ** 2)


@inlined
def _log_ratio(value: float, other: float) -> float:
    return squash(math.log((value + 1e-30) / (other + 1e-30)))


@compiled
def describe_urgency(floor: Floor, state: State, outlook: Outlook, route: Route, pair: Record, row: Record) -> None:
    machine, duration, unit = state.machines[pair.machine], floor.options[pair.option].duration, floor.unit
    slack, weight, queued = _slack(floor, pair), floor.jobs[pair.job].weight, max(machine.near[0], 0.0)
    row.slack, row.wide_slack = squash(slack / unit), squash(slack / unit / 8)
    row.slack_of_queue = squash(2 * slack / (queued + unit))
    row.slack_of_tail = squash(slack / (pair.work + unit))
    row.slack_after_waiting = squash((slack - 0.3 * route.waiting) / unit / 4)
    row.slack_of_waiting = squash(2 * slack / (route.waiting + queued + unit))
    pressure = route.pressure + duration * nearness(min(machine.load / outlook.horizon, 1.0))
    row.weight = _log_ratio(weight, 1.0)
    row.weight_per_duration = _log_ratio(weight * unit, duration + 0.05 * unit)
    row.weight_per_work = _log_ratio(3 * weight * unit, pair.work + 0.05 * unit)
    row.weight_per_pressure = _log_ratio(weight * unit, pressure + 0.2 * unit)
    _describe_competition(floor, state, pair, 2 * unit + 0.15 * queued, row)


@inlined
def _describe_competition(floor: Floor, state: State, pair: Record, reach: float, row: Record) -> None:
    own, machine, unit = floor.options[pair.option], state.machines[pair.machine], floor.unit
    family, weight, slack = (
        floor.operations[own.operation].family,
        floor.jobs[pair.job].weight,
        _slack(floor, pair),
    )
    urgency, setup = _urgency(weight, slack, reach), setup_time(floor, pair.machine, machine.family, family)
    inflicted = best_index = best_work_index = due_first = denser = late = 0.0
    family_work = family_urgency = setup_now = setup_after = 0.0
    work = total_urgency = 1e-9
    for rival in state.front[pair.machine, : machine.size]:
        if rival.job == pair.job or rival.ready >= pair.end:
            continue
        option, rival_weight, rival_slack = (
            floor.options[rival.option],
            floor.jobs[rival.job].weight,
            _slack(floor, rival),
        )
        rival_family, share = floor.operations[option.operation].family, option.share * option.duration
        rival_urgency = _urgency(rival_weight, rival_slack, reach)
        rival_setup = setup_time(floor, pair.machine, machine.family, rival_family)
        delay = max(pair.end - rival.begin, 0) / floor.stretch
        inflicted += option.share * rival_urgency * delay
        best_index = max(best_index, rival_urgency / (option.duration + rival_setup + 0.05 * unit))
        best_work_index = max(best_work_index, rival_urgency / (rival.work + 0.05 * unit))
        work += share
        due_first += share * (rival_slack < slack)
        denser += share * (rival_weight * own.duration > weight * option.duration)
        late += share * (rival_slack < 0)
        total_urgency += rival_urgency
        setup_now += rival_urgency * rival_setup
        setup_after += rival_urgency * setup_time(floor, pair.machine, family, rival_family)
        if family >= 0 and rival_family == family:
            family_work += share
            family_urgency += rival_urgency
    row.urgency = squash(2 * urgency)
    row.inflicted = squash(inflicted / unit / 2)
    row.index_over_rivals = _log_ratio(urgency / (own.duration + setup + 0.05 * unit), best_index)
    row.work_index_over_rivals = _log_ratio(urgency / (pair.work + 0.05 * unit), best_work_index)
    row.slack_by_due, row.slack_by_density = (
        squash((slack - due_first) / reach),
        squash((slack - denser) / reach),
    )
    row.late_share, row.denser_share = 2 * late / work, 2 * denser / work
    row.setup = squash(3 * setup / unit)
    row.closed = squash((pair.end - pair.begin - setup - own.duration) / unit / 4)
    row.family_work, row.family_urgency = squash(family_work / unit), 2 * family_urgency / total_urgency
    row.rival_setup = squash(3 * setup_now / total_urgency / unit)
    row.setup_caused = squash(3 * setup_after / total_urgency / unit)
    idle = max(pair.begin - machine.first_begin, 0) / floor.stretch
    excess = own.duration - floor.operations[own.operation].shortest
    batch_share = total_urgency / (family_urgency + urgency)
    _describe_waste((setup, idle, excess, setup_after / total_urgency), total_urgency / unit, batch_share, row)
    row.queue_urgency, row.long_queue = math.log1p(total_urgency), math.log1p(work / unit) / 2


@inlined
def _describe_waste(lost: tuple[int, float, int, float], price: float, batch_share: float, row: Record) -> None:
    """Lost machine time delays the whole queue. These are not squashed, so that they grow on in larger plants."""
    setup, idle, excess, next_setup = lost
    row.waste_cost = math.sqrt((setup + idle + excess) * price)
    row.setup_cost, row.idle_cost = math.sqrt(setup * price), math.sqrt(idle * price)
    row.excess_cost, row.switching_cost = math.sqrt(excess * price), math.sqrt(next_setup * price)
    row.short_batch_cost = math.log1p(setup * price * batch_share) / 2
