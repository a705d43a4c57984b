"""One operation at a time on each machine, with the changeovers between them."""

from itertools import pairwise, permutations

import numpy as np

from offshop.search.exact.builder import Term
from offshop.search.exact.goals import Costs
from offshop.search.exact.operations import Operations
from offshop.shop import NO_FAMILY, InputError, Shop
from offshop.support.arrays import Ints, offsets

MAX_ARCS = 50_000  # in all circuits; the machines that would pass it keep their families apart instead
MAX_INTERVALS = 500_000
MAX_FAMILIES = 500  # on a machine without a circuit


class Machine:
    """One machine's options, and the changeovers between their families."""

    def __init__(self, shop: Shop, number: int, options: Ints) -> None:
        self.number, self.options = number, options
        self.operations = shop.option_operation[options]
        # The family that it starts in comes last.
        named = np.append(shop.family[self.operations], shop.first_family[number])
        self._families, self.family = np.unique(named if shop.has_setups else named * 0, return_inverse=True)
        self._table = shop.setups[shop.setup_table[number]] if shop.has_setups else np.zeros((1, 1), np.int64)
        # A zero-length step with a setup must come first among those of its moment, which only a circuit can say.
        has_instant_setup = ((shop.option_duration[options] == 0) & (shop.option_setup[options] > 0)).any()
        self.order_matters = bool(len(options) and (self.changeovers().any() or has_instant_setup))

    def changeovers(self) -> Ints:
        real = self._families != NO_FAMILY
        return self._table[np.ix_(self._families, self._families)] * np.outer(real, real)


def machines_of(shop: Shop) -> dict[Machine, bool]:
    """Lists the machines that have a queue, and says whether each gets a circuit. Refuses too large a model."""
    first = offsets(np.bincount(shop.option_machine, minlength=shop.machines))
    grouped = np.split(np.argsort(shop.option_machine, kind="stable"), first[1:-1])
    machines = [Machine(shop, number, options) for number, options in enumerate(grouped) if not shop.unlimited[number]]
    circuits, arcs, intervals = {}, 0, shop.options
    for machine in sorted(machines, key=lambda machine: len(machine.options)):
        arcs += machine.order_matters * len(machine.options) ** 2
        circuits[machine] = machine.order_matters and arcs <= MAX_ARCS
        if machine.order_matters and not circuits[machine]:
            families = int(machine.family.max()) + 1
            intervals += len(machine.options) * families // 2
            _refuse_above(MAX_FAMILIES, families, f"families on machine {shop.machine_name(machine.number)}")
    _refuse_above(MAX_INTERVALS, intervals, "intervals")
    return circuits


def require_few_stations(shop: Shop) -> None:
    """Refuses pools that would give too many options, before an option is made for each station."""
    _refuse_above(MAX_INTERVALS, shop.unpooled_options, "intervals")


def _refuse_above(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise InputError(f"the shop is too large for cpsat: {count:,} {what}, of at most {limit:,}; use auto")


def add_machine(ops: Operations, machine: Machine, has_circuit: bool, ranks: dict[int, Term]) -> Costs:
    """Adds a machine's constraints, and returns what its changeovers cost as far as they are modelled."""
    ops.builder.model.add_no_overlap(_intervals(ops, machine.options, 0, 0))
    if has_circuit:
        return _add_circuit(ops, machine, ranks)
    if machine.order_matters:
        _keep_families_apart(ops, machine)
    return []


def _intervals(ops: Operations, options: Ints, before: int, after: int) -> list[Term]:
    """Adds the options' intervals, which hold their own setups and runs, widened on each side."""
    return [ops.interval(one, before + ops.setups[one], ops.durations[one] + after) for one in options.tolist()]


def _add_circuit(ops: Operations, machine: Machine, ranks: dict[int, Term]) -> Costs:
    """Adds a tour with a node for each option, and a last one for the machine before and after its work."""
    builder, options, operations = ops.builder, machine.options.tolist(), machine.operations.tolist()
    changeovers, depot = machine.changeovers()[np.ix_(machine.family, machine.family)].tolist(), len(options)
    used = np.flatnonzero(ops.known_options[machine.operations] == machine.options)
    tour = used[np.argsort(ops.known.rank[machine.operations[used]])].tolist()
    known_arcs = set(pairwise([depot, *tour, depot]))
    ends = [ops.start[op] + ops.durations[option] for op, option in zip(operations, options, strict=True)]
    ends.append(int(ops.available[machine.number]))
    instant = [ops.durations[option] == 0 for option in options] + [False]

    idle = builder.boolean(not tour)
    arcs, costs = [(depot, depot, idle)], []
    for node, present in enumerate(ops.present[option] for option in options):
        builder.require(idle == 0, present)
        if present is not True:
            arcs.append((node, node, ~present))
    for tail, head in permutations(range(depot + 1), 2):
        follows = builder.boolean((tail, head) in known_arcs)
        arcs.append((tail, head, follows))
        if head != depot:
            changeover = changeovers[tail][head]
            builder.require(ends[tail] + changeover + ops.setups[options[head]] <= ops.start[operations[head]], follows)
            costs += [(changeover, follows)] * (changeover > 0)
        if instant[tail] and instant[head]:
            builder.require(ranks[operations[tail]] < ranks[operations[head]], follows)
    builder.model.add_circuit(arcs)
    return costs


def _keep_families_apart(ops: Operations, machine: Machine) -> None:
    """Leaves room for changeovers in a model that is linear in the operations, where a circuit is quadratic.

    It is exact unless a detour through a third family beats a direct changeover. Then it allows a little too much,
    so bounds still hold, and replaying the decisions adds the missing time.
    """
    builder, options, family = ops.builder, machine.options, machine.family[:-1]
    gaps = machine.changeovers()
    members = {own: options[family == own] for own in np.unique(family).tolist()}
    for via, own_options in members.items():
        gaps = np.minimum(gaps, gaps[:, [via]] + ops.shop.option_duration[own_options].min() + gaps[via])
    gap = gaps.tolist()
    for own, own_options in members.items():
        ready = int(ops.available[machine.number]) + gap[machine.family[-1]][own]
        for option in own_options.tolist() if gap[machine.family[-1]][own] else ():
            start = ops.start[ops.shop.option_operation[option]]
            builder.require(start >= ready + ops.setups[option], ops.present[option])
        if gap[own][own]:
            builder.model.add_no_overlap(_intervals(ops, own_options, 0, gap[own][own]))
        # The other families' margins may overlap each other, but this family's work needs the whole machine.
        others = [
            interval
            for other in members
            if other > own and (gap[own][other] or gap[other][own])
            for interval in _intervals(ops, members[other], gap[own][other], gap[other][own])
        ]
        if others:
            demands = [len(others)] * len(own_options) + [1] * len(others)
            builder.model.add_cumulative(_intervals(ops, own_options, 0, 0) + others, demands, len(others))
