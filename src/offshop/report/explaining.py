"""`explain`: what each order of a plan waits for."""

from dataclasses import dataclass, is_dataclass
from difflib import get_close_matches
from typing import Any, NamedTuple

from offshop.formats.checking import checked_plan
from offshop.formats.names import job_names
from offshop.formats.text import listing, shown
from offshop.formats.ticks import Moment, user_moments
from offshop.report.waits import accounts, unavoidable_lateness
from offshop.shop import NO_DUE, InputError, Schedule, Shop


class Wait(NamedTuple):
    step: str
    cause: str
    by: str | None  # the order ahead, the component, the operator or the machine
    minutes: float  # or the shop's own units, if it has no dates


class OrderAccount(NamedTuple):
    job: str
    end: Moment
    due: Moment | None
    late: float
    unavoidable: float  # of that: how late it would be with the shop to itself
    main_cause: str
    work: float
    waits: list[Wait]


@dataclass(frozen=True)
class Explanation:
    schedule: Schedule
    orders: list[OrderAccount]

    def figures(self) -> dict[str, Any]:
        """Returns the accounts, ready for JSON."""
        orders = [order._asdict() | {"waits": [wait._asdict() for wait in order.waits]} for order in self.orders]
        return {"start": self.schedule.shop.clock.moment(0), "orders": orders}


def explain(shop: Any, plan: Any, *, order: str | None = None, **reading: Any) -> Explanation:
    """Splits the time from a feasible plan's start to each order's end into its work and its waits.

    Args:
        plan: a file, a data frame, a schedule or a result.
        order: the name of the one order to explain. By default all are.
    """
    schedule = checked_plan(
        shop, plan.schedule if is_dataclass(plan) and hasattr(plan, "schedule") else plan, **reading
    )
    shop, units = schedule.shop, schedule.shop.clock.units
    jobs = list(range(shop.jobs)) if order is None else [job_named(shop, order)]
    late, unavoidable = schedule.lateness.tolist(), unavoidable_lateness(schedule).tolist()
    orders = [
        OrderAccount(
            shop.job_name(job),
            end,
            None if shop.due[job] == NO_DUE else shop.clock.moment(shop.due[job]),
            units(late[job]),
            units(unavoidable[job]),
            account.main_cause(late[job], unavoidable[job]),
            units(account.work),
            [Wait(step, cause, by, units(ticks)) for step, cause, by, ticks in account.waits],
        )
        for job, end, account in zip(
            jobs, user_moments(shop.clock, schedule.completion[jobs]), accounts(schedule, jobs), strict=True
        )
    ]
    return Explanation(schedule, orders)


def job_named(shop: Shop, name: object) -> int:
    names = job_names(shop)
    if str(name).strip() not in names:
        close = get_close_matches(str(name), names) or names
        raise InputError(f"the shop has no open order {shown(name)}; it has {listing(close, 5)}")
    return names.index(str(name).strip())
