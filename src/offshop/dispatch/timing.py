"""From decisions to times, with every operation as early as its machine's order allows, and back."""

import numpy as np

from offshop.dispatch.compiling import Records, inlined, kernel, records
from offshop.dispatch.extras import OPERATOR, STINT
from offshop.dispatch.shop_arrays import Floor, floor_of
from offshop.dispatch.timeline import Timeline, clear, new_timeline, ready_time, take_option
from offshop.shop import Schedule, Shop, Trait
from offshop.support.arrays import Ints


@kernel
def time_decisions(floor: Floor, decisions: Ints, timeline: Timeline) -> None:
    place_all(floor, decisions, timeline)


@inlined
def place_all(floor: Floor, decisions: Ints, timeline: Timeline) -> None:
    """Clears the timeline, and places the decisions in their order."""
    clear(floor, timeline)
    for rank in range(len(decisions)):
        operation = floor.options[decisions[rank]].operation
        take_option(floor, timeline, decisions[rank], ready_time(floor, timeline, operation))
        timeline.placed[operation].rank = rank


def timed(shop: Shop, decisions: np.ndarray) -> Schedule:
    """Places options in the given order. Operations that the decisions leave out stay at time 0."""
    floor = floor_of(shop)
    timeline = new_timeline(floor)
    if floor.extras is not None:
        timeline.details.steps["station"] = 0
    time_decisions(floor, decisions.astype(np.int64), timeline)
    return schedule_from(shop, timeline)


def schedule_from(shop: Shop, timeline: Timeline) -> Schedule:
    placed, details = timeline.placed, timeline.details
    start, end, setup_start, rank = (placed[name].copy() for name in ("start", "end", "setup_start", "rank"))
    if details is None:
        return Schedule(shop, shop.option_machine[placed["option"]], start, end, setup_start, rank)
    if shop.traits >= {Trait.PINS, Trait.OVENS}:  # work before a pinned load has moved the setup of its first step only
        pins = floor_of(shop).extras.pins
        setup_start[pins["operation"]] = setup_start[pins["opener"]]
    booked = details.stints[2 * shop.operators : details.draft["booked"][0]]
    # A pin's operators are reserved for the longest changeover that could come before it.
    begin = np.maximum(booked["start"], setup_start[booked["operation"]])
    stints = np.column_stack((booked["operation"], booked["operator"], begin, booked["end"]))[begin < booked["end"]]
    stints = stints[np.lexsort((stints[:, 2], stints[:, 0]))]
    return Schedule(shop, details.steps["station"].copy(), start, end, setup_start, rank, stints)


def timeline_of(floor: Floor, schedule: Schedule, stints: Ints) -> Timeline:
    """Builds a timeline of a finished schedule, with its stints in their operators' lists."""
    timeline, extras, ends = new_timeline(floor), floor.extras, 2 * schedule.shop.operators
    for name in ("setup_start", "start", "end", "rank"):
        timeline.placed[name] = getattr(schedule, name)
    details = timeline.details._replace(stints=np.empty(len(stints) + extras.most_stints, STINT))
    details.steps["station"] = schedule.machine
    details.operators[:] = records(
        OPERATOR, ends // 2, calendar=extras.operators["calendar"], cursor=np.arange(1, ends, 2)
    )
    details.draft["booked"] = ends + len(stints)
    rows = details.stints[: ends + len(stints)]
    rows[:ends] = extras.stints[:ends]
    rows["operator"][:ends] = np.arange(ends) // 2
    rows["operation"][ends:], rows["operator"][ends:], rows["start"][ends:], rows["end"][ends:] = stints.T
    order = np.lexsort((rows["start"], rows["operator"]))
    linked = rows["operator"][order[1:]] == rows["operator"][order[:-1]]
    rows["after"][order[:-1][linked]], rows["before"][order[1:][linked]] = order[1:][linked], order[:-1][linked]
    return timeline._replace(details=details)


def schedule_of(shop: Shop, placed: Records) -> Schedule:
    """Turns the placed operations of an episode into a schedule."""
    if floor_of(shop).extras is None:
        return schedule_from(shop, Timeline(placed, None, None))
    return timed(shop, decisions_of(placed))  # which also finds the stations and operators again


def decisions_of(placed: Records) -> Ints:
    """Lists the options of the placed operations, in the order in which they were placed."""
    decisions = np.empty(len(placed), np.int64)
    decisions[placed["rank"]] = placed["option"]
    return decisions


def decisions_in_time_order(schedule: Schedule) -> Ints:
    """Lists the options of a feasible schedule from any source. Replayed, they keep its machine orders."""
    order = schedule.order()
    if Trait.OPERATORS in schedule.shop.traits:  # operators go to the work that needs them first
        order = order[np.argsort(schedule.setup_start[order], kind="stable")]
    return schedule.options()[schedule.shop.precedence.repaired(order)]
