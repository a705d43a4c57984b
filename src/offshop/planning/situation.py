"""Reads the shop, the old plan, the time and the bookings onto one clock."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from offshop.formats import parse_moment, read_for_plan, read_plan
from offshop.formats.plan_reading import departed_rows
from offshop.formats.progress import read_bookings
from offshop.past import Past, establish
from offshop.shop import InputError, Schedule, Shop, Status
from offshop.solving import Result


class Situation(NamedTuple):
    old: Schedule  # of the shop as it is now; an operation that the plan lacks has machine and rank -1
    dropped: int  # rows of the plan that the shop no longer has
    past: Past


def read_situation(source: Any, plan: Any, now: Any, progress: Any, reading: dict[str, Any]) -> Situation:
    """Without `now`, it is the moment at which the plan was made, as far as the plan shows that."""
    plan = plan.schedule if isinstance(plan, Result) else plan
    shop, spelling = _read_shop(source, plan, now, reading)
    is_own = isinstance(plan, Schedule) and plan.shop is shop
    old, mismatches = (plan, []) if is_own else read_plan(shop, plan, **spelling)
    shop, place = old.shop, str(plan) if isinstance(plan, str | os.PathLike) else "the old plan"
    if unclear := [fault for fault in mismatches if fault.kind in ("repeated", "dispatch")]:
        raise InputError(f"{place}: {unclear[0].message}")
    if (old.rank < 0).all():
        raise InputError(f"{place}: none of its operations is in the shop; is it another shop's plan?")
    ticks = _made_at(old) if now is None else parsed_option("--now", parse_moment, shop.clock, now, spelling["dates"])
    dropped = sum(fault.kind == "unknown" for fault in mismatches)
    departed = departed_rows(shop, plan, **spelling) if dropped and shop.has_setups else []
    if progress is not None:
        shop, progress, place = read_bookings(shop, progress, spelling)
        old = replace(old, shop=shop)
    return Situation(old, dropped, establish(old, ticks, progress, departed, place))


def _made_at(plan: Schedule) -> int:
    noted = 0 if plan.work_done_at is None else plan.work_done_at.max()
    started = plan.start[plan.has_status(Status.RUNNING)].max(initial=0)
    return int(max(noted, started, plan.end[plan.has_status(Status.DONE)].max(initial=0)))


def _read_shop(source: Any, plan: Any, now: Any, reading: dict[str, Any]) -> tuple[Shop, dict[str, Any]]:
    """Reads the shop on a clock that, without a `start` among the options, begins no later than now."""
    shop, spelling = read_for_plan(source, plan, **reading)
    if isinstance(source, Shop) or reading.get("start") is not None or shop.clock.origin is None or now is None:
        return shop, spelling
    if (early := parsed_option("--now", parse_moment, shop.clock, now, spelling["dates"])) < 0:
        return read_for_plan(source, plan, **reading | {"start": shop.clock.text(early)})
    return shop, spelling


def parsed_option(name: str, parse: Callable[..., int], *arguments: Any) -> int:
    try:
        return parse(*arguments)
    except InputError as error:
        raise InputError(f"{name} {error}") from None
