"""A schedule under construction, as plain arrays that can be copied."""

from typing import Any, NamedTuple

import numpy as np

from offshop.dispatch.compiling import Records, layout, records
from offshop.dispatch.details import Details, new_details
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.timeline import PLACED
from offshop.support.arrays import Floats, Ints

WIDEST_WITH_EXTRAS = 32  # pairs in a front. More gives a wider choice, and makes each step slower

JOB_STATE = layout(
    next=int,  # its first unscheduled operation
    ready=int,
    offered=int,  # the last of its operations that has joined the queues
)
MACHINE_STATE = layout(
    free=int,
    family=int,
    timed_at=int,  # in a shop with extras, the count of changes when its front was last timed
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
    details: Details | Any


def new_state(floor: Floor, width: int, priority: Floats | Ints | None = None, ageing: float = 0.0) -> State:
    """Allocates a state, which `reset` then fills. By default, jobs with more work to follow go in front."""
    machines, options = len(floor.machines), len(floor.options)
    if floor.extras is not None:  # a pair is dearer to time, and an oven must see the steps that could share a load
        has_ovens = floor.extras.stations["batch_size"].any()
        width = WIDEST_WITH_EXTRAS if has_ovens else min(width, WIDEST_WITH_EXTRAS)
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
        new_details(floor),
    )
