"""A schedule under construction, as plain arrays that can be copied."""

from typing import NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, layout, records
from offshop.dispatch.shop_arrays import Floor
from offshop.shop import Schedule, Shop
from offshop.support.arrays import Floats, Ints

JOB_STATE = layout(next=int, ready=int)  # next: its first unscheduled operation
MACHINE_STATE = layout(
    free=int,
    family=int,
    size=int,  # pairs in its row of `front`
    parked=(int, 2),  # pairs in each of its heaps
    first_begin=int,  # the earliest setup start, and the earliest end, in the front
    first_end=int,
    top_work=int,  # the most work left of any job in the front
    load=float,  # its expected share of the unscheduled work
    sole_load=int,  # the work that no other machine can take
    tail_load=float,  # load, weighted by the work that follows it
    near=(float, 3),  # the load that is 0, 1 and 2 steps from being its job's next
    arrival_load=float,  # near[1], weighted by when it can arrive
)
PAIR = layout(
    option=int,
    job=int,
    machine=int,
    ready=int,
    work=int,  # its job's shortest work left, this operation included
    priority=float,
    begin=int,  # when its setup starts
    start=int,
    end=int,
)
PARKED = layout(time=int, priority=float, option=int)
PLACED = layout(option=int, setup_start=int, start=int, end=int, rank=int)
TOTALS = layout(
    placed=int,
    jobs_left=int,
    work_left=int,
    options_left=int,
    job_bound=int,  # the largest ready time plus shortest work left
    candidates=int,
)


class State(NamedTuple):
    """Each machine queues the pairs that could run on it next.

    Only a queue's front is ever scanned. The rest is parked in heaps, so a step's cost does not grow with
    the number of jobs.
    """

    jobs: Records
    machines: Records
    front: Records  # (machines, width)
    heaps: Records  # (2, options)
    priority: Floats  # (options,) decides who is in a crowded front
    ageing: float  # what priority gains for each tick of waiting
    candidates: Records  # the first totals.candidates rows are valid
    placed: Records  # (operations,)
    totals: Records  # (1,)


def new_state(floor: Floor, width: int, priority: Floats | Ints | None = None, ageing: float = 0.0) -> State:
    """Memory for a state, which `reset` then fills. By default, jobs with more work to follow go in front."""
    machines, options = len(floor.machines), len(floor.options)
    width = min(width, len(floor.jobs))
    if priority is None:
        priority = floor.operations["tail"][floor.options["operation"]]
    return State(
        records(JOB_STATE, len(floor.jobs)),
        records(MACHINE_STATE, machines),
        np.empty((machines, width), PAIR),
        np.empty((2, options), PARKED),
        np.array(priority, float),
        ageing,
        np.empty(min(machines * width + machines, options) + 1, PAIR),
        np.empty(len(floor.operations), PLACED),
        records(TOTALS, 1),
    )


def schedule_of(shop: Shop, placed: Records) -> Schedule:
    times = (placed[name].copy() for name in ("start", "end", "setup_start", "rank"))
    return Schedule(shop, shop.option_machine[placed["option"]], *times)
