"""Reads the shop, the old plan, the time and the progress table onto one clock."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from offshop.formats import parse_duration, parse_moment, read_for_plan, read_plan, read_progress
from offshop.formats.cells.faults import collecting_warnings
from offshop.planning.past import Past, as_planned, as_reported
from offshop.shop import InputError, Schedule, Shop


class Situation(NamedTuple):
    old: Schedule  # of the shop as it is now; an operation that the plan lacks has machine and rank -1
    dropped: int  # rows of the plan that the shop no longer has
    now: int
    freeze: int
    past: Past


def read_situation(source: Any, plan: Any, now: Any, progress: Any, freeze: Any, reading: dict[str, Any]) -> Situation:
    shop, spelling = _read_shop(source, plan, now, reading)
    old, mismatches = read_plan(shop, plan, **spelling)
    shop, place = old.shop, _place(plan, "the old plan")
    if unclear := [fault for fault in mismatches if fault.kind in ("repeated", "dispatch")]:
        raise InputError(f"{place}: {unclear[0].message}")
    if (old.rank < 0).all():
        raise InputError(f"{place}: none of its operations is in the shop; is it another shop's plan?")
    ticks = _option("--now", parse_moment, shop.clock, now, spelling["dates"])
    frozen = 0 if freeze is None else _option("--freeze", parse_duration, shop.clock, freeze)
    if progress is None:
        past = as_planned(old, ticks, place)
    else:
        with collecting_warnings() as warnings:
            reported = read_progress(shop, progress, **spelling)
        if warnings:
            old = replace(old, shop=replace(shop, warnings=(*shop.warnings, *warnings)))
        past = as_reported(old, reported, ticks, _place(progress, "the progress table"))
    return Situation(old, sum(fault.kind == "unknown" for fault in mismatches), ticks, frozen, past)


def _read_shop(source: Any, plan: Any, now: Any, reading: dict[str, Any]) -> tuple[Shop, dict[str, Any]]:
    """Reads the shop on a clock that, without a `start` among the options, begins no later than now."""
    shop, spelling = read_for_plan(source, plan, **reading)
    if isinstance(source, Shop) or reading.get("start") is not None or shop.clock.origin is None:
        return shop, spelling
    if (early := _option("--now", parse_moment, shop.clock, now, spelling["dates"])) < 0:
        return read_for_plan(source, plan, **reading | {"start": shop.clock.text(early)})
    return shop, spelling


def _option(name: str, parse: Callable[..., int], *arguments: Any) -> int:
    try:
        return parse(*arguments)
    except InputError as error:
        raise InputError(f"{name} {error}") from None


def _place(source: Any, otherwise: str) -> str:
    return str(source) if isinstance(source, str | os.PathLike) else otherwise
