"""Gives operators to the operations of a plan that does not say who attends them, or when."""

import heapq
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from offshop.shop import Schedule
from offshop.shop.checker.evidence import Evidence
from offshop.shop.open_time import FAR, OpenTime
from offshop.support.arrays import Ints


@dataclass
class Need:
    """Work that needs an operator: a setup, or the attended share of a run."""

    operation: int
    left: int
    until: int
    crew: Sequence[int]  # the least versatile first


def assign_operators(schedule: Schedule, choices: Mapping[int, Sequence[int]]) -> Ints:
    """Returns the schedule's stints and new ones. `choices` holds the operators open to each operation that lacks any.

    Work takes the least versatile free operator, in time order. That is a good guess, and may miss a way that exists.
    Work that finds nobody is left short, for the checker to name.
    """
    shop, stints = schedule.shop, schedule.stints.tolist()
    booked: list[list[tuple[int, int]]] = [[] for _ in range(shop.operators)]  # sorted
    for _, operator, start, end in sorted(stints):
        booked[operator].append((start, end))
    for spans in booked:
        spans.sort()
    machine_hours = [shop.machine_time(machine) for machine in range(shop.machines)]
    operator_hours = [shop.operator_time(operator) for operator in range(shop.operators)]
    timed_needs = _needs(schedule, choices)
    waiting = [(since, need.until - need.left, number) for number, (since, need) in enumerate(timed_needs)]
    heapq.heapify(waiting)
    while waiting:
        now, _, number = heapq.heappop(waiting)
        need = timed_needs[number][1]
        begin, closes = machine_hours[schedule.machine[need.operation]].next_span(now)
        offers = [(*_next_free(operator_hours[one], booked[one], begin), one) for one in need.crew]
        begin, leaves, operator = min(offers, key=lambda offer: offer[0])
        if begin == now:
            begin = min(now + need.left, closes, leaves, need.until)
            stints.append([need.operation, operator, now, begin])
            booked[operator].insert(bisect_right(booked[operator], (now, begin)), (now, begin))
            need.left -= begin - now
        if need.left and begin < need.until:
            heapq.heappush(waiting, (begin, need.until - need.left, number))
    return np.array(stints, np.int64).reshape(-1, 4)


def _needs(schedule: Schedule, choices: Mapping[int, Sequence[int]]) -> list[tuple[int, Need]]:
    """Lists each need with the time from which it can be met."""
    shop, seen = schedule.shop, Evidence(schedule, None)
    turns, versatility = seen.turns, shop.skills.sum(axis=1)
    free = np.where(turns.previous < 0, shop.available[schedule.machine], schedule.end[turns.previous])
    setup_start = np.where(schedule.setup_start != schedule.start, schedule.setup_start, free)
    opener = turns.opener
    served = set(opener[schedule.stints[:, 0]].tolist())
    needs = []
    for operation, named in choices.items():
        if not named or opener[operation] in served or not shop.staffed[schedule.machine[operation]]:
            continue
        served.add(opener[operation])
        crew, start = sorted(named, key=versatility.__getitem__), int(schedule.start[operation])
        setup = Need(operation, int(turns.setup[operation]), start, crew)
        run = Need(operation, int(seen.attended[operation]), int(schedule.end[operation]), crew)
        needs += [(int(setup_start[operation]), setup), (start, run)]
    return [(since, need) for since, need in needs if need.left and since < need.until]


def _next_free(hours: OpenTime, booked: list[tuple[int, int]], time: int) -> tuple[int, int]:
    """Finds a time before which an operator is not free and, if that is `time` itself, until when they are."""
    begin, end = hours.next_span(time)
    later = bisect_right(booked, (begin, FAR))
    if later and booked[later - 1][1] > begin:
        begin = booked[later - 1][1]
    return begin, min(end, booked[later][0]) if later < len(booked) else end
