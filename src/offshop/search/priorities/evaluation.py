"""What a whole timeline costs."""

import math

from offshop.dispatch.compiling import Record, inlined
from offshop.dispatch.costs import job_cost
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.timeline import Timeline

NEAR = 0.3  # mean durations
MISSED_PIN = 1e6  # the cost of a tick by which a pinned step is not ready, in ticks of the objective


@inlined
def order_end(floor: Floor, timeline: Timeline, order: Record) -> int:
    end = 0
    for job in floor.jobs[order.first_job : order.stop_job]:
        end = max(end, timeline.placed[job.stop - 1].end)
    return end


@inlined
def total_cost(floor: Floor, timeline: Timeline, costs: Record) -> tuple[float, float]:
    """Computes the cost, and a smoother one to steer by, in which each order that ends near the makespan counts."""
    totals, cost, makespan = timeline.details.draft[0], 0.0, 0
    for order in floor.orders:
        end = order_end(floor, timeline, order)
        cost, makespan = cost + job_cost(costs, order, end), max(makespan, end)
    cost += costs.makespan * makespan + costs.setups * totals.setup_time
    cost += (cost + MISSED_PIN) * totals.overdue
    nearness, near_the_end = NEAR * floor.unit, 0.0
    for order in floor.orders:
        distance = (makespan - order_end(floor, timeline, order)) / nearness
        near_the_end += math.exp(-distance) if distance < 10 else 0.0
    return cost, cost + costs.makespan * nearness * math.log(near_the_end)
