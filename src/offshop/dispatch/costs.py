"""The objective as kernels see it: one number, in which the tie-breaks have small weights."""

from offshop.dispatch.compiling import Record, Records, inlined, layout, records
from offshop.shop import Objective, Shop

COSTS = layout(tardiness=float, late=float, flow=float, margin=int, within_margin=float, setups=float, makespan=float)


def costs_of(objective: Objective, shop: Shop, tie_weight: float = 1e-4) -> Records:
    """Turns an objective and its tie-breaks into the weights that kernels add up.

    Each tie-break of `Objective.key` that can decide anything weighs `tie_weight` times the one before it.
    """
    weight = min(objective.terms.values())

    def next_tie(applies: bool) -> float:
        nonlocal weight
        weight *= tie_weight if applies else 1
        return weight * applies

    return records(
        COSTS,
        1,
        tardiness=objective.tardiness + next_tie(shop.has_due_dates and not objective.is_only("tardiness")),
        late=objective.late_orders * shop.clock.scale,
        flow=objective.flow_time,
        margin=objective.margin,
        within_margin=next_tie(shop.has_due_dates and objective.margin > 0),
        setups=objective.setups + next_tie(shop.has_setups or bool(shop.option_setup.any())),
        makespan=objective.makespan + next_tie(True),
    )


@inlined
def job_cost(costs: Record, order: Record, end: int) -> float:
    """Computes what it costs that one of the floor's orders ends then."""
    late = end - order.due
    by_date = (
        costs.tardiness * max(late, 0) + costs.late * (late > 0) + costs.within_margin * max(late + costs.margin, 0)
    )
    return order.weight * (by_date + costs.flow * (end - order.release))
