"""The further features of a candidate where the objective is tardiness: slack, weight, and setups.

The actor's are ratios and shares wherever possible. Those that grow with the queue would mislead it in a plant larger
than those that it learned on, so only the critic sees them.
"""

import math

from offshop.dispatch.compiling import Record, compiled, inlined
from offshop.dispatch.features.shared import LOOKAHEAD, WorkAhead, squash
from offshop.dispatch.placing import setup_time
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.state import State

_SLACK = "slack_of_queue slack_of_waiting slack_of_lead spare wide_spare"
_WEIGHT = "weight price density priced_density steep_density"
_RIVALS = "index_over_rivals late_share denser_share"
_SETUPS = "setup plain_setup closed priced_waste family_urgency rival_setup setup_caused"
DUE_FEATURES = f"{_SLACK} {_WEIGHT} {_RIVALS} {_SETUPS}".split()
_STAKES = "slack wide_slack urgency inflicted queue_urgency long_queue family_work"
STAKE_FEATURES = f"{_STAKES} waste_cost setup_cost idle_cost excess_cost switching_cost".split()


@inlined
def _slack(floor: Floor, pair: Record) -> float:
    """Computes the working time that the pair's job would have to spare if it never waited again."""
    option = floor.options[pair.option]
    left = (floor.jobs[pair.job].due - pair.begin) / floor.stretch
    return left - option.duration - floor.operations[option.operation].tail


@inlined
def _urgency(weight: float, slack: float, reach: float) -> float:
    return (weight + 1e-6) / (1.0 + (max(slack, 0.0) / reach) ** 2)


@inlined
def _price(floor: Floor, machine: Record) -> float:
    """Estimates what the machine's time is worth: about the number of operations that a delay there holds up."""
    return 0.6 + max(machine.near[0] + machine.near[1] / 2 + machine.near[2] / 4 + machine.load / 16, 0.0) / floor.unit


@compiled
def describe_urgency(floor: Floor, state: State, route: WorkAhead, pair: Record, row: Record) -> None:
    option, machine, unit = floor.options[pair.option], state.machines[pair.machine], floor.unit
    slack, queued = _slack(floor, pair), max(machine.near[0], 0.0)
    setup = setup_time(floor, pair.machine, machine.family, floor.operations[option.operation].family)
    row.slack, row.wide_slack = squash(slack / unit), squash(slack / unit / 8)
    row.slack_of_queue = squash(2 * slack / (queued + unit))
    row.slack_of_waiting = squash(2 * slack / (route.waiting + queued + unit))
    row.setup, row.plain_setup = squash(3 * setup / unit), 3 * setup / unit
    row.closed = squash((pair.end - pair.begin - setup - option.duration) / unit / 4)
    _describe_prices(floor, state, pair, setup, row)
    _describe_competition(floor, state, pair, setup, row)


@inlined
def _describe_prices(floor: Floor, state: State, pair: Record, setup: int, row: Record) -> None:
    """Weighs a job against the worth of the machine time that it needs, as Morton's bottleneck dynamics does."""
    own, machine, unit = floor.options[pair.option], state.machines[pair.machine], floor.unit
    price, weight = _price(floor, machine), floor.jobs[pair.job].weight + 1e-6
    priced = steep = duration = own.duration + 0.02 * unit
    lead = 0.0
    for operation in floor.operations[own.operation + 1 : min(floor.jobs[pair.job].stop, own.operation + LOOKAHEAD)]:
        for option in floor.options[operation.first : operation.stop]:
            ratio = _price(floor, state.machines[option.machine]) / price
            priced += option.share * option.duration * ratio
            steep += 0.6 * option.share * option.duration * ratio * math.sqrt(ratio)
            lead += option.share * ratio * price
    slack, idle = _slack(floor, pair) / unit, max(pair.begin - machine.first_begin, 0) / floor.stretch
    spare = max(slack - lead / 32, 0.0) / (2 + price / 20 + lead / 50)
    row.weight, row.price = squash(math.log(weight)), math.log(price) / 2
    row.density, row.priced_density = math.log(weight * unit / duration), math.log(weight * unit / priced)
    row.steep_density = math.log(weight * unit / steep)
    row.slack_of_lead, row.spare = squash(3 * slack / (price + lead)), squash(spare)
    row.wide_spare = 2 * squash(spare / 4)
    row.priced_waste = math.log1p((setup + idle) * price / duration) / 2


@inlined
def _describe_competition(floor: Floor, state: State, pair: Record, setup: int, row: Record) -> None:
    own, machine, unit = floor.options[pair.option], state.machines[pair.machine], floor.unit
    family, weight = floor.operations[own.operation].family, floor.jobs[pair.job].weight
    reach = 2 * unit + 0.15 * max(machine.near[0], 0.0)
    denser = late = inflicted = family_work = family_urgency = setup_now = setup_after = 0.0
    work, total_urgency, best_index = 1e-9, 1e-9, 1e-30
    for rival in state.front[pair.machine, : machine.size]:
        if rival.job == pair.job or rival.ready >= pair.end:
            continue
        option, rival_weight, slack = floor.options[rival.option], floor.jobs[rival.job].weight, _slack(floor, rival)
        rival_family, share = floor.operations[option.operation].family, option.share * option.duration
        urgency = _urgency(rival_weight, slack, reach)
        rival_setup = setup_time(floor, pair.machine, machine.family, rival_family)
        best_index = max(best_index, urgency / (option.duration + rival_setup + 0.05 * unit))
        work += share
        denser += share * (rival_weight * own.duration > weight * option.duration)
        late += share * (slack < 0)
        total_urgency += urgency
        setup_now += urgency * rival_setup
        setup_after += urgency * setup_time(floor, pair.machine, family, rival_family)
        inflicted += option.share * urgency * max(pair.end - rival.begin, 0)
        if family >= 0 and rival_family == family:
            family_work, family_urgency = family_work + share, family_urgency + urgency
    urgency = _urgency(weight, _slack(floor, pair), reach)
    index = urgency / (own.duration + setup + 0.05 * unit)
    row.index_over_rivals = squash(math.log((index + 1e-30) / best_index))
    row.late_share, row.denser_share = 2 * late / work, 2 * denser / work
    row.family_urgency = 2 * family_urgency / total_urgency
    row.rival_setup = squash(3 * setup_now / total_urgency / unit)
    row.setup_caused = squash(3 * setup_after / total_urgency / unit)
    row.urgency, row.inflicted = squash(2 * urgency), squash(inflicted / floor.stretch / unit / 2)
    row.queue_urgency, row.long_queue = math.log1p(total_urgency), math.log1p(work / unit) / 2
    row.family_work, row.switching_cost = squash(family_work / unit), math.sqrt(setup_after / unit)
    _describe_waste(floor, state, pair, setup, total_urgency / unit, row)


@inlined
def _describe_waste(floor: Floor, state: State, pair: Record, setup: int, price: float, row: Record) -> None:
    """Prices the machine time that a pair loses, which delays the whole queue."""
    option = floor.options[pair.option]
    idle = max(pair.begin - state.machines[pair.machine].first_begin, 0) / floor.stretch
    excess = option.duration - floor.operations[option.operation].shortest
    row.setup_cost, row.idle_cost = math.sqrt(setup * price), math.sqrt(idle * price)
    row.excess_cost, row.waste_cost = math.sqrt(excess * price), math.sqrt((setup + idle + excess) * price)
