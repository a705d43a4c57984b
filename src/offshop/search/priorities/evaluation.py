"""What a whole timeline costs."""

from offshop.dispatch.compiling import Record, inlined
from offshop.dispatch.costs import job_cost
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.timeline import Timeline

MISSED_PIN = 1e6  # the cost of a tick by which a pinned step is not ready, in ticks of the objective


@inlined
def order_end(floor: Floor, timeline: Timeline, order: Record) -> int:
    end = 0
    for job in floor.jobs[order.first_job : order.stop_job]:
        end = max(end, timeline.placed[job.stop - 1].end)
    return end


@inlined
def total_cost(floor: Floor, timeline: Timeline, costs: Record) -> float:
    totals, cost, makespan = timeline.details.draft[0], 0.0, 0
    for order in floor.orders:
        end = order_end(floor, timeline, order)
        cost, makespan = cost + job_cost(costs, order, end), max(makespan, end)
    cost += costs.makespan * makespan + costs.setups * totals.setup_time
    return cost + (cost + MISSED_PIN) * totals.overdue
