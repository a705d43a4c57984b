"""The whole model in plain Python, counted tick by tick, to hold the compiled simulator against.

It reads a shop's fields, and calls none of its code.
"""

from collections import namedtuple
from datetime import UTC, timedelta
from fractions import Fraction
from functools import cache
from itertools import count
from math import ceil
from types import SimpleNamespace
from zoneinfo import ZoneInfo

Option = namedtuple("Option", "operation machine run setup fixed")


def hours(clock, calendar):
    """Returns a function that tells whether a calendar is open during a tick."""
    week = 7 * 24 * 60 * clock.scale

    def tick_at(wall_clock):
        if not clock.zone:
            return wall_clock
        origin = clock.origin.replace(tzinfo=ZoneInfo(clock.zone))
        moment = origin + timedelta(minutes=wall_clock / clock.scale)
        return round((moment.astimezone(UTC) - origin.astimezone(UTC)) / timedelta(minutes=1) * clock.scale)

    @cache
    def open_in(number):
        near = (week * (number + step) for step in (-1, 0, 1))
        spans = [(tick_at(first + a), tick_at(first + b)) for first in near for a, b in calendar.shifts]
        first, ticks = number * week, [not calendar.shifts and not calendar.overtime] * week
        for is_open, its_spans in ((True, [*spans, *calendar.overtime]), (False, calendar.downtime)):
            for a, b in its_spans:
                a, b = max(a - first, 0), min(b - first, week)
                if a < b:
                    ticks[a:b] = [is_open] * (b - a)
        return ticks

    return (lambda tick: open_in(tick // week)[tick % week]) if calendar else (lambda tick: True)


def after_work(is_open, tick, work):
    while work:
        work -= is_open(tick)
        tick += 1
    return tick


def before_work(is_open, tick, work):
    while work:
        tick -= 1
        work -= is_open(tick)
    return tick


def next_open(is_open, tick):
    return after_work(is_open, tick, 1) - 1


def part_of(ticks, share):
    return ceil(ticks * Fraction(str(share)))


class PlainSimulator:
    """Places one option after another, each as early as it can go behind the work on its machine.

    The model leaves some choices open: which twin, which of several free operators, and whether a longer step
    lengthens a load. These follow `guide`, a finished schedule, as far as the model allows.
    """

    def __init__(self, shop, guide=None):
        self.shop, self.guide = shop, guide
        self.job = [job for job in range(shop.jobs) for _ in range(*shop.first_operation[job : job + 2])]
        owners = [op for op in range(shop.operations) for _ in range(*shop.first_option[op : op + 2])]
        columns = (shop.option_machine, shop.option_duration, shop.option_setup, shop.option_fixed)
        self.options = [Option(*row) for row in zip(owners, *(column.tolist() for column in columns), strict=True)]
        self.before = [[a for a, b in shop.arcs.tolist() if b == op] for op in range(shop.operations)]
        for op in range(1, shop.operations):
            if shop.chained[op] and self.job[op] == self.job[op - 1]:
                self.before[op].append(op - 1)
        self.is_open = [hours(shop.clock, one) for one in shop.calendars or [None] * shop.machines]
        self.at_work = [hours(shop.clock, one) for one in shop.operator_calendars or [None] * shop.operators]
        self.crew = [[who for who in range(shop.operators) if shop.skills[who, m]] for m in range(shop.machines)]
        self.busy = [set() for _ in range(shop.operators)]
        self.turn = {}  # by operation. The steps of a load share one
        self.decided = []
        self.last_turn = [None] * shop.machines
        self.pinned_turns = [[] for _ in range(shop.machines)]
        if guide is not None:
            self._reserve_pins()

    def _reserve_pins(self):
        shop = self.shop
        pinned = [op for op in range(shop.operations) if shop.pin[op] >= 0]
        chosen = [self.options[self.guide.options()[op]] for op in pinned]
        for option in sorted(chosen, key=lambda one: (shop.pin[one.operation], -one.run)):
            machine, start = int(self.guide.machine[option.operation]), int(shop.pin[option.operation])
            earlier = self.pinned_turns[machine]
            if earlier and earlier[-1].start == start and shop.batch_size[machine]:
                self.turn[option.operation] = earlier[-1]
                earlier[-1].steps.append(option.operation)
                continue
            turn = self._after(option, machine, earlier[-1] if earlier else None, start)
            assert turn.start == start
            self._keep(option, turn)
            if not shop.unlimited[machine]:
                earlier.append(turn)

    def feasible(self):
        done = set(self.decided)
        return [
            index
            for index, option in enumerate(self.options)
            if option.operation not in done and done.issuperset(self.before[option.operation])
        ]

    def times(self, index):
        """(setup start, start, end)"""
        turn = self._draft(self.options[index])
        return turn.begin, turn.start, turn.end

    def step(self, index):
        option = self.options[index]
        turn = self._draft(option)
        if option.operation not in self.turn:
            for load in (self.last_turn[turn.machine], *self.pinned_turns[turn.machine]):
                if load and turn.steps is load.steps:
                    load.end, turn = turn.end, load
            self._keep(option, turn)
            if not self.shop.unlimited[turn.machine]:
                self.last_turn[turn.machine] = turn
        self.decided.append(option.operation)
        return turn.begin, turn.start, turn.end

    def _keep(self, option, turn):
        turn.steps.append(option.operation)
        self.turn[option.operation] = turn
        for who, start, end in turn.stints:
            self.busy[who].update(range(start, end))

    def _draft(self, option):
        if option.operation in self.turn:  # it is pinned
            return self.turn[option.operation]
        machine = option.machine
        if self.guide is not None and self.shop.twin_of[self.guide.machine[option.operation]] == machine:
            machine = int(self.guide.machine[option.operation])
        ready, last = self._ready(option), self.last_turn[machine]
        pins = [pin for pin in self.pinned_turns[machine] if not last or (pin.end > last.start and pin is not last)]
        if load := last and self._joined(option, last, ready):
            return load
        for pin in pins:
            turn = self._after(option, machine, last, ready)
            setup = pin.option.setup + self._changeover(machine, turn.family, pin.family)
            if turn.start < pin.end and turn.end <= before_work(self._is_staffed(machine), pin.start, setup):
                return turn
            if option.run <= pin.end - pin.start and (load := self._joined(option, pin, ready)):
                return load
            last = pin
        return self._after(option, machine, last, ready)

    def _ready(self, option):
        shop, op = self.shop, option.operation
        ready = max(shop.release[self.job[op]], shop.step_release[op])
        for other in self.before[op]:
            turn, wait, share = self.turn[other], int(shop.wait[other]), shop.transfer[other]
            arrival = turn.end + wait
            by_the_piece = all(one.run and not shop.batch_size[one.machine] for one in (option, turn.option))
            if share and by_the_piece and self.job[op] == self.job[other]:
                first_batch = turn.option.fixed + part_of(turn.option.run - turn.option.fixed, share)
                last_batch = max(part_of(option.run - option.fixed, share), 1)
                first_arrival = (turn.ticks[first_batch - 1] + 1 if first_batch else turn.start) + wait
                arrival = max(
                    first_arrival, before_work(self.is_open[option.machine], arrival, option.run - last_batch)
                )
            ready = max(ready, arrival)
        return int(ready)

    def _joined(self, option, load, ready):
        """The load as it would be with this step in it, if that can be."""
        shop, machine, end = self.shop, load.machine, max(load.end, load.start + option.run)
        if len(load.steps) >= shop.batch_size[machine] or shop.family[option.operation] != load.family:
            return None
        if ready > load.start or option.setup > load.option.setup or load.end == load.start:
            return None
        if end > load.end:
            is_wanted = self.guide.start[option.operation] == load.start and shop.pin[load.steps[0]] < 0
            is_open = all(map(self.is_open[machine], range(load.start, end)))
            if not (is_wanted and is_open and self.decided[-1] in load.steps) or self._attended(option):
                return None
        return SimpleNamespace(**vars(load) | {"end": end})

    def _after(self, option, machine, last, ready):
        """The earliest turn for an option behind another turn, or else first on its machine."""
        shop, family = self.shop, self.shop.family[option.operation]
        free, former = int(shop.available[machine]), shop.first_family[machine]
        if last:
            free, former = max(last.end, last.start + (last in self.pinned_turns[machine])), last.family
        setup = option.setup + self._changeover(machine, former, family)
        while True:
            begin, start, ticks, stints = self._work(option, machine, free, ready, setup)
            pause = next((due for due, tick in zip(count(start), ticks) if due != tick), None)
            if pause is None or not (shop.unbroken[option.operation] or shop.batch_size[machine]):
                break
            ready = pause
        times = {"begin": begin, "start": start, "end": ticks[-1] + 1 if ticks else start, "ticks": ticks}
        return SimpleNamespace(**times, option=option, machine=machine, family=family, stints=stints, steps=[])

    def _work(self, option, machine, free, ready, setup):
        """Finds the setup's start, the run's start, each tick of the run, and the operators' stints."""
        is_open, attended, stints = self.is_open[machine], self._attended(option), []
        if self.crew[machine] and setup + attended:
            tick, ticks = max(free, before_work(self._is_staffed(machine), ready, setup)), []
            while left := setup + attended - len(ticks):
                if stint := self._stint(option.operation, machine, tick, left):
                    stints.append(stint)
                    ticks += range(*stint[1:])
                tick = stint[2] if stint else tick + 1
            begin, ticks = ticks[0], ticks[setup:]
            start = ticks[0] if ticks else next_open(is_open, max(tick, ready))
        else:
            start, ticks = next_open(is_open, max(after_work(is_open, free, setup), ready)), []
            begin = before_work(is_open, start, setup)
        while len(ticks) < option.run:
            ticks.append(next_open(is_open, ticks[-1] + 1 if ticks else start))
        return begin, start, ticks, stints

    def _stint(self, operation, machine, tick, work):
        """An operator who can begin at this tick, and stay until the work is done or someone's hours end."""
        found = []
        for who in self.crew[machine]:
            end = tick
            while end < tick + work and self.is_open[machine](end) and self.at_work[who](end):
                if end in self.busy[who]:
                    break
                end += 1
            else:
                found += [(who, tick, end)] * (end > tick)
        if len(found) > 1:
            guided = self.guide.stints.tolist()
            found.sort(key=lambda stint: [operation, *stint] not in guided)
        return found[0] if found else None

    def _is_staffed(self, machine):
        crew = [self.at_work[who] for who in self.crew[machine]]
        return lambda tick: self.is_open[machine](tick) and (not crew or any(at_work(tick) for at_work in crew))

    def _attended(self, option):
        return part_of(option.run, self.shop.attendance[option.machine]) if self.crew[option.machine] else 0

    def _changeover(self, machine, former, family):
        shop = self.shop
        if not shop.setups.size or min(former, family) < 0 or shop.unlimited[machine]:
            return 0
        return int(shop.setups[shop.setup_table[machine], former, family])

    def non_delay(self):
        begins = {option: self.times(option)[0] for option in self.feasible()}
        return {option for option, begin in begins.items() if begin == min(begins.values())}

    def waiting(self, window):
        shop, times = self.shop, {option: self.times(option) for option in self.feasible()}

        def earliest(machine, which):
            return min(found[which] for option, found in times.items() if shop.option_machine[option] == machine)

        now, end, pivot = min((earliest(m, 0), earliest(m, 2), m) for m in {shop.option_machine[o] for o in times})
        first = min(o for o in times if shop.option_machine[o] == pivot and times[o][2] == end)
        kept = set()
        for option, (begin, _, _) in times.items():
            operation, on_pivot = shop.option_operation[option], shop.option_machine[option] == pivot
            if on_pivot or operation == shop.option_operation[first]:
                faster = not on_pivot and shop.option_duration[option] < shop.option_duration[first]
                eligible = 1 if faster else shop.first_option[operation + 1] - shop.first_option[operation]
                if begin == now or (begin < end and begin - now <= window * (end - now) / eligible):
                    kept.add(option)
        return kept
