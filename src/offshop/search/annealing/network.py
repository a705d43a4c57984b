"""A schedule as the annealer holds it: nodes with times, joined by fixed arcs and by each machine's ring.

Only the *members* are in the rings and can move. They may be all operations, or those of a window of time.
"""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Record, Records, compiled, inlined, kernel, layout, records, signed, unsigned
from offshop.dispatch.costs import COSTS, job_cost
from offshop.dispatch.hours import ALWAYS_OPEN, Hours, moment, open_span, worked
from offshop.dispatch.shop_arrays import floor_of
from offshop.shop import Shop, Trait
from offshop.support.arrays import Floats, Ints, offsets

NONE = -1
Index = np.uint32  # unsigned, so that compiled code need not test for a negative one
TIMES = layout(
    key=float,  # when it could begin. It never falls along an arc or a ring; a moved node gets the time it aims at
    end=int,
    work=int,  # its machine's working time up to the end
    setup=int,
    cost=float,
    cause=int,  # the node that it waits for
)
NODE = layout(
    times=TIMES,
    before=Index,  # in its ring
    after=Index,
    option=Index,
    machine=Index,
    run=int,
    first_in=Index,  # rows of `arcs`
    stop_in=Index,
    first_out=Index,
    stop_out=Index,
    family=np.int32,
    order=np.int32,  # the order that ends with it, or NONE
    outlook=np.int32,  # its row of `outlooks`, or NONE
    is_member=bool,
    pending=np.uint8,  # why it waits to be retimed
    price=float,  # what a tick of delay cost, when that was last worked out
    shift=float,  # while it is pending, the change expected in its end
)
ARC = layout(node=Index, lag=int)
OPTION = layout(node=Index, machine=Index, run=int, setup=int, unbroken=bool)
MACHINE = layout(
    calendar=int,
    setup_table=int,
    unlimited=bool,
    rent=float,  # for each tick of work after...
    rent_from=int,  # ...this count of its working time
)
# The goal adds a charge for each tick that an order ends after a deadline. It presses down the makespan.
GOAL = layout(costs=COSTS, overrun=float, deadline=int, outlook_from=int, outlook_rate=float)
OUTLOOK_POINTS = 64


class Network(NamedTuple):
    """The nodes are the operations, an end for each order with several last steps, the machines, and tick 0.

    A machine's node closes its ring, and ends when the machine is free for members.
    """

    nodes: Records
    arcs: Records
    options: Records  # the shop's, and one for each order's end
    first_option: Ints
    machines: Records  # the shop's, and an unlimited one for the orders' ends
    orders: Records
    setups: Ints
    hours: Hours
    goal: Records  # (1,)
    outlooks: Floats  # (rows, OUTLOOK_POINTS): the cost of what follows a node outside the window, by the node's end
    first_ring: int


def new_network(shop: Shop) -> Network:
    """Lays out a shop without twins. Its rings are empty."""
    floor, (before, after) = floor_of(shop), shop.precedence.arcs.T
    job = shop.operation_job
    is_last = np.bincount(before[job[before] == job[after]], minlength=shop.operations) == 0
    is_joined = is_last & (np.bincount(job[is_last]) > 1)[job]
    joined_orders, join = np.unique(job[is_joined], return_inverse=True)
    joins = np.arange(len(joined_orders))
    first_ring = shop.operations + len(joins)
    count = first_ring + shop.machines + 2

    # A release is an arc from tick 0, where no other arc implies it.
    implied = before[:0] if Trait.STEP_RELEASES in shop.traits else after[job[before] == job[after]]
    released = np.flatnonzero(np.bincount(implied, minlength=shop.operations) == 0)
    source = np.concatenate((before, np.flatnonzero(is_joined), np.full(len(released), count - 1)))
    target = np.concatenate((after, shop.operations + join, released))
    lag = np.concatenate((shop.wait[before], 0 * join, shop.earliest[released]))
    ins, outs = np.argsort(target, kind="stable"), np.argsort(source, kind="stable")
    arcs = records(ARC, 2 * len(lag), node=np.append(source[ins], target[outs]), lag=np.append(lag[ins], lag[outs]))
    first_in = offsets(np.bincount(target, minlength=count))
    first_out = len(lag) + offsets(np.bincount(source, minlength=count))

    nodes = records(NODE, count, first_in=first_in[:-1], stop_in=first_in[1:], outlook=NONE, order=NONE, family=NONE)
    nodes["first_out"], nodes["stop_out"] = first_out[:-1], first_out[1:]
    nodes["order"][:first_ring] = np.append(np.where(is_last & ~is_joined, job, NONE), joined_orders)
    rings = nodes[first_ring:-2]
    rings["times"]["end"] = shop.available
    rings["times"]["work"] = working_times(shop, shop.available)
    if shop.has_setups:
        nodes["family"][: shop.operations] = shop.family
        rings["family"] = np.where(shop.unlimited, NONE, shop.first_family)

    options = records(OPTION, shop.options + len(joins), machine=shop.machines)
    options["node"] = np.append(shop.option_operation, shop.operations + joins)
    for name, values in (
        ("machine", shop.option_machine),
        ("run", shop.option_duration),
        ("setup", shop.option_setup),
        ("unbroken", shop.option_unbroken),
    ):
        options[name][: shop.options] = values
    machines = records(
        MACHINE,
        shop.machines + 1,
        calendar=np.append(floor.machines["calendar"], ALWAYS_OPEN),
        setup_table=np.append(shop.setup_table, 0),
        unlimited=np.append(shop.unlimited, True),
    )
    first_option = np.append(shop.first_option, shop.options + 1 + joins)
    goal, outlooks = records(GOAL, 1), np.zeros((0, OUTLOOK_POINTS))
    return Network(
        nodes, arcs, options, first_option, machines, floor.orders, shop.setups, floor.hours, goal, outlooks, first_ring
    )


def working_times(shop: Shop, times: Ints) -> Ints:
    """Counts each machine's working time up to a time of its own."""
    floor, work = floor_of(shop), times.copy()
    _count_work(floor.hours, floor.machines, work)
    return work


@kernel
def _count_work(hours: Hours, machines: Records, times: Ints) -> None:
    for number in range(len(machines)):
        if machines[number].calendar != ALWAYS_OPEN:
            times[number] = worked(hours, machines[number].calendar, times[number])


@inlined
def unlink(net: Network, node: Record) -> None:
    net.nodes[node.before].after, net.nodes[node.after].before = node.after, node.before


@inlined
def link(net: Network, option: int, behind: int) -> None:
    """Runs an operation as that option, right behind a node of its machine. An unlimited machine's ring stays empty."""
    chosen, previous = net.options[unsigned(option)], net.nodes[unsigned(behind)]
    node = net.nodes[chosen.node]
    node.option, node.machine, node.run = option, chosen.machine, chosen.run
    node.before, node.after = behind, previous.after
    if not net.machines[chosen.machine].unlimited:
        net.nodes[previous.after].before = chosen.node
        previous.after = chosen.node


@inlined
def retime(net: Network, node: Record) -> None:
    """Starts a node as early as its arcs and its ring allow, and works out what it then costs."""
    option, machine = net.options[node.option], net.machines[node.machine]
    previous, times = net.nodes[node.before], node.times
    ready = cause = -1
    for arc in range(node.first_in, node.stop_in):
        arrival = net.nodes[net.arcs[arc].node].times.end + net.arcs[arc].lag
        ready, cause = max(ready, arrival), signed(net.arcs[arc].node) if arrival > ready else cause
    times.setup, times.key = option.setup, max(ready, previous.times.end)
    if node.family >= 0 and previous.family >= 0:
        times.setup += net.setups[unsigned(machine.setup_table), unsigned(previous.family), unsigned(node.family)]
    start = previous.times.work + times.setup
    if machine.calendar != ALWAYS_OPEN:
        ready = worked(net.hours, machine.calendar, ready)
    times.cause = cause if ready > start else signed(node.before)
    times.end = times.work = max(start, ready) + node.run
    if machine.calendar != ALWAYS_OPEN:
        if option.unbroken:
            times.work = _unbroken_start(net.hours, machine.calendar, times.work - node.run, node.run) + node.run
        times.end = moment(net.hours, machine.calendar, times.work - (node.run > 0)) + (node.run > 0)
    times.cost = cost_at(net, node, times.end, times.work)


@inlined
def cost_at(net: Network, node: Record, end: int, work: int) -> float:
    """Computes what a node costs if it ends at that time, which is that count of its machine's working time."""
    goal, machine, setup = net.goal[0], net.machines[node.machine], node.times.setup
    cost = goal.costs.setups * setup + machine.rent * min(max(work - machine.rent_from, 0), node.run + setup)
    if node.order != NONE:
        cost += job_cost(goal.costs, net.orders[unsigned(node.order)], end) + goal.overrun * max(end - goal.deadline, 0)
    if node.outlook != NONE:
        row, position = unsigned(node.outlook), max(end - goal.outlook_from, 0) * goal.outlook_rate
        point = min(int(position), OUTLOOK_POINTS - 2)
        low, high = net.outlooks[row, unsigned(point)], net.outlooks[row, unsigned(point + 1)]
        cost += low + (position - point) * (high - low)
    return cost


@compiled
def _unbroken_start(hours: Hours, calendar: int, work: int, run: int) -> int:
    """Finds the first count of working time, from the given one, at which a run fits one open span."""
    while True:
        opens, closes = open_span(hours, calendar, moment(hours, calendar, work))
        if opens + run <= closes:
            return work
        work += closes - opens
