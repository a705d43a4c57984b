"""Reads the shop, the old plan, the time and the progress table onto one clock."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from offshop.formats import parse_duration, parse_moment, plan_start, read, read_plan, read_progress
from offshop.planning.past import Past, as_planned, as_reported
from offshop.shop import InputError, Schedule, Shop


class Situation(NamedTuple):
    old: Schedule  # of the shop as it is now; an operation that the plan lacks has machine and rank -1
    dropped: int  # rows of the plan that the shop no longer has
    now: int
    freeze: int
    past: Past


def read_situation(source: Any, plan: Any, now: Any, progress: Any, freeze: Any, reading: dict[str, Any]) -> Situation:
    spelling = {name: reading.get(name) for name in ("columns", "dates", "decimal")}
    old, mismatches = read_plan(_read_shop(source, plan, now, reading, spelling), plan, **spelling)
    shop, place = old.shop, _place(plan, "the old plan")
    if repeated := [fault for fault in mismatches if fault.kind == "repeated"]:
        raise InputError(f"{place}: {repeated[0].message}")
    if (old.rank < 0).all():
        raise InputError(f"{place}: none of its operations is in the shop; is it another shop's plan?")
    ticks = _option("--now", parse_moment, shop.clock, now, spelling["dates"])
    frozen = 0 if freeze is None else _option("--freeze", parse_duration, shop.clock, freeze)
    if progress is None:
        past = as_planned(old, ticks, place)
    else:
        reported = read_progress(shop, progress, **spelling)
        past = as_reported(old, reported, ticks, _place(progress, "the progress table"))
    return Situation(old, sum(fault.kind == "unknown" for fault in mismatches), ticks, frozen, past)


def _read_shop(source: Any, plan: Any, now: Any, reading: dict[str, Any], spelling: dict[str, Any]) -> Shop:
    """The clock starts with the old plan, since the earliest release may now be that of a rush order."""
    if isinstance(source, Shop) or reading.get("start") is not None:
        return read(source, **reading)
    start = plan.shop.clock.origin if isinstance(plan, Schedule) else plan_start(plan, **spelling)
    others = {name: value for name, value in reading.items() if name != "start"}
    shop = read(source, start=start, **others)
    if start and (early := _option("--now", parse_moment, shop.clock, now, spelling["dates"])) < 0:
        return read(source, start=str(shop.clock.moment(early)), **others)
    return shop


def _option(name: str, parse: Callable[..., int], *arguments: Any) -> int:
    try:
        return parse(*arguments)
    except InputError as error:
        raise InputError(f"{name} {error}") from None


def _place(source: Any, otherwise: str) -> str:
    return str(source) if isinstance(source, str | os.PathLike) else otherwise
