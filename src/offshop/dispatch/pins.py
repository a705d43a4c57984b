"""Reserving machines and operators for the pinned operations, before any other work is placed."""

from typing import Any

import numpy as np

from offshop.dispatch.compiling import kernel, records
from offshop.dispatch.drafting import draft_on, keep_draft
from offshop.dispatch.extras import NONE, PIN
from offshop.dispatch.shop_arrays import NEVER, Floor
from offshop.dispatch.timeline import Timeline, new_timeline
from offshop.dispatch.timing import time_decisions
from offshop.shop import NO_FAMILY, NO_PIN, InputError, Shop

MOST_CAUSES = 4  # in a message, one for each machine


def pin_error(shop: Shop, operation: int, cause: str) -> InputError:
    place = f"{shop.labels.pins[operation]}: " if shop.labels.pins and shop.labels.pins[operation] else ""
    pin = f"the pin of {shop.operation_name(operation)} at {shop.clock.text(shop.pin[operation])}"
    return InputError(f"{place}{pin} cannot hold: {cause}")


def with_pins_reserved(shop: Shop, floor: Floor, attempt: int) -> Floor:
    """Returns the floor with its table of pins, and the operators' stints for them.

    Where a pin leaves the machine open, the first attempt takes the likeliest and each later one takes any.
    """
    try:
        return _Reserver(shop, floor, attempt, for_any_changeover=True).floor()
    except InputError:
        return _Reserver(shop, floor, attempt, for_any_changeover=False).floor()


@kernel
def _reserve(floor: Floor, timeline: Timeline, option: int, request: tuple[int, int, int]) -> bool:
    """Keeps a draft of (station, start, least changeover) if it does start then."""
    draft_on(floor, timeline.placed, timeline.details, option, request)
    holds = timeline.details.draft[0].start == request[1]
    if holds:
        keep_draft(floor, timeline.placed, timeline.details, request[1])
    return holds


class _Reserver:
    """Places the pinned operations alone, in time order.

    With `for_any_changeover`, operators are kept free for the longest changeover into each, so that work of any
    family can come before it.
    """

    def __init__(self, shop: Shop, floor: Floor, attempt: int, for_any_changeover: bool) -> None:
        self._shop, self._floor, self._for_any_changeover = shop, floor, for_any_changeover
        self._rng = np.random.default_rng(attempt) if attempt else None
        self._timeline = new_timeline(floor)
        time_decisions(floor, np.zeros(0, np.int64), self._timeline)
        self._last_pin: dict[int, int] = {}  # the operation, by station
        pinned = np.flatnonzero(shop.pin != NO_PIN)
        first, stop = shop.first_option[pinned], shop.first_option[pinned + 1]
        # A load is opened by its longest step.
        self._pinned = pinned[np.lexsort((-shop.shortest[pinned], stop - first, shop.pin[pinned]))]
        self._has_no_choice = pinned[stop - first == 1]

    def floor(self) -> Floor:
        extras, details = self._floor.extras, self._timeline.details
        steps, stations, pins = extras.steps.copy(), extras.stations.copy(), records(PIN, len(self._pinned), next=NONE)
        for row, operation in enumerate(self._pinned.tolist()):
            details.draft["last"] = NONE  # so that no load is lengthened once its pins are noted
            pins[row] = self._place(operation)
            pin, draft = pins[row], details.draft[0]
            steps["pin"][operation], station = row, int(pin["station"])
            if draft["joins_load"]:
                pin["opener"] = self._last_pin[station]
                pins["load_size"][steps["pin"][pin["opener"]]] += 1
            elif not self._shop.unlimited[station]:
                if station in self._last_pin:
                    pins["next"][steps["pin"][self._last_pin[station]]] = row
                else:
                    stations["first_pin"][station] = row
                self._last_pin[station] = operation
                details.stations["free"][station] = max(pin["end"], pin["start"] + 1)
        stints = details.stints[: details.draft["booked"][0]].copy()
        return self._floor._replace(extras=extras._replace(steps=steps, stations=stations, pins=pins, stints=stints))

    def _place(self, operation: int) -> tuple[Any, ...]:
        """Reserves a place for a pinned operation, and returns its row for the table of pins."""
        shop, details, start = self._shop, self._timeline.details, int(self._shop.pin[operation])
        if start < shop.earliest[operation]:
            raise pin_error(shop, operation, f"it is released only at {shop.clock.text(shop.earliest[operation])}")
        choices = self._choices(operation)
        for option, station in choices:
            needed, longest = self._changeovers(operation, station)
            for changeover in dict.fromkeys((longest, needed)):
                if _reserve(self._floor, self._timeline, option, (station, start, changeover)):
                    draft, setup = details.draft[0], shop.option_setup[option] + needed
                    hours = shop.staffed_time(station)
                    begin = hours.moment(hours.worked(np.array(start)) - setup) if setup else start
                    begin, setup = (draft["begin"], 0) if draft["joins_load"] else (begin, setup)
                    self._timeline.placed["setup_start"][operation] = begin
                    times = (begin, start, draft["end"], details.steps["passed"][operation], setup)
                    return (
                        operation,
                        option,
                        station,
                        *times,
                        changeover if shop.staffed[station] else NEVER,
                        NONE,
                        operation,
                        1,
                    )
        causes = [self._cause(operation, *choice) for choice in choices[:MOST_CAUSES]]
        more = "; and so on" if len(choices) > MOST_CAUSES else ""
        raise pin_error(shop, operation, "; ".join(dict.fromkeys(causes)) + more)

    def _choices(self, operation: int) -> list[tuple[int, int]]:
        """Lists options and stations: the fastest first, but last those that another pin is about to need."""
        shop, start = self._shop, self._shop.pin[operation]
        later = self._has_no_choice[(shop.pin[self._has_no_choice] >= start) & (self._has_no_choice != operation)]
        needed_from = np.full(shop.machines, NEVER)
        option = shop.first_option[later]
        np.minimum.at(needed_from, shop.option_machine[option], shop.pin[later] - shop.option_setup[option])

        def rank(choice: tuple[int, int]) -> tuple[bool, int]:
            hours, run = shop.machine_time(choice[1]), shop.option_duration[choice[0]]
            is_in_the_way = (
                needed_from[choice[1]] < NEVER
                and np.diff(hours.worked(np.array([start, needed_from[choice[1]]])))[0] < run
            )
            return bool(is_in_the_way), run

        options = range(shop.first_option[operation], shop.first_option[operation + 1])
        pairs = [(one, int(twin)) for one in options for twin in np.flatnonzero(shop.pool == shop.option_machine[one])]
        if self._rng:
            return [pairs[index] for index in self._rng.permutation(len(pairs))]
        return sorted(pairs, key=rank) if len(pairs) > 1 else pairs

    def _changeovers(self, operation: int, station: int) -> tuple[int, int]:
        """Finds the changeover that the pin needs after the one before it, and the one to reserve operators for."""
        shop, former = self._shop, self._timeline.details.stations["family"][station]
        if not shop.has_setups or shop.family[operation] == NO_FAMILY or shop.unlimited[station]:
            return 0, 0
        into = shop.setups[shop.setup_table[station], :, shop.family[operation]]
        needed = 0 if former == NO_FAMILY else int(into[former])
        return needed, int(into.max()) if self._for_any_changeover and shop.staffed[station] else needed

    def _cause(self, operation: int, option: int, station: int) -> str:
        """Says why a pin cannot hold on this station."""
        shop, start = self._shop, self._shop.pin[operation]
        hours, machine, free = (
            shop.machine_time(station),
            f"machine {shop.machine_name(station)}",
            self._timeline.details.stations["free"][station],
        )
        run, setup = shop.option_duration[option], shop.option_setup[option] + self._changeovers(operation, station)[0]
        since_free, first_tick, whole_run = hours.worked(np.array([free, start + 1, start + run])) - hours.worked(start)
        if not first_tick:
            return f"{machine} is closed then"
        if free > start:
            holder = self._last_pin.get(station)
            busy = "is not available" if holder is None else f"runs the pinned {shop.operation_name(holder)}"
            return f"{machine} {busy} until {shop.clock.text(free)}"
        if -since_free < setup:
            return f"its setup of {shop.clock.units(setup)} does not fit on {machine} after {shop.clock.text(free)}"
        if shop.option_unbroken[option] and whole_run < run:
            return f"it may not pause, and {machine} closes before it would end"
        return f"no operator of {machine} is at work and free of other pinned steps for its setup and run"
