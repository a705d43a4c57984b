"""A plan as one HTML page that needs no network. The scripts in assets/ draw it from the data put here."""

import json
from base64 import b64encode
from bisect import bisect_left
from collections.abc import Sequence
from datetime import timedelta
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from offshop.formats.names import job_names, step_names
from offshop.formats.plan_columns import carried_columns, fact_columns
from offshop.report import measures
from offshop.shop import NO_DUE, InputError, Schedule, Trait
from offshop.support.files import PathLike, replacing

# In the order that they build on each other.
SCRIPTS = ("plan", "words", "axis", "view", "pen", "bars", "paint", "orders", "controls", "summary")


def write_page(schedule: Schedule, path: PathLike, worth: Sequence[tuple[str, str, float]] = ()) -> None:
    """`worth` ranks machines and skills: the kind, the name, and the lateness that one more hour saves."""
    if (lacking := np.count_nonzero(schedule.machine < 0)) > 0:
        raise InputError(f"cannot write {path}: the plan lacks {lacking:,} of the shop's operations")
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in SCRIPTS)])
    data = json.dumps(page_data(schedule) | {"worth": worth}, separators=(",", ":"), default=np.ndarray.tolist)
    page = Template(_asset("page.html")).substitute(
        title=escape(schedule.shop.name or "Plan"),
        style=_asset("page.css"),
        # Without a "<", no name can close the element that holds the data.
        data=data.replace("<", "\\u003c"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")


def page_data(schedule: Schedule) -> dict[str, Any]:
    """Returns columns, which are several times smaller than an object per row. Times are ticks."""
    origin, turns = schedule.shop.clock.origin, schedule.turns()
    return {
        "origin": origin and origin.replace(tzinfo=None).isoformat(timespec="milliseconds"),
        "clockChanges": _clock_changes(schedule),
        "warnings": schedule.shop.warnings,
        "scale": schedule.shop.clock.scale,
        "week": schedule.shop.clock.week,
        "begin": measures.beginning(schedule),
        "end": schedule.makespan,
        "tardiness": schedule.tardiness,
        "lateJobs": measures.late_jobs(schedule),
        "setups": int(np.count_nonzero(turns.setup * turns.opens_turn)),
        "setupNoun": "setup" if Trait.STEP_SETUPS in schedule.shop.traits else "changeover",
        "arcs": schedule.shop.precedence.arcs if Trait.BRANCHES in schedule.shop.traits else None,
        "operators": [schedule.shop.operator_name(operator) for operator in range(schedule.shop.operators)],
        "jobs": _jobs(schedule),
        "operations": _operations(schedule),
        **_machines(schedule),
    }


def _clock_changes(schedule: Schedule) -> list[tuple[int, int]]:
    """Returns ticks in order, each with the ticks that the wall clock is ahead from then on."""
    clock, begin = schedule.shop.clock, measures.beginning(schedule)
    if not (clock.origin and clock.zone):
        return []

    def ahead(tick: int) -> int:
        return round((clock.moment(tick) - clock.origin) / timedelta(minutes=1) * clock.scale) - tick  # type: ignore[operator]

    dues = schedule.shop.due[schedule.shop.due != NO_DUE]
    first, last = int(dues.min(initial=begin)), int(dues.max(initial=schedule.makespan))
    weeks = range(first - 52 * clock.week, last + 52 * clock.week, clock.week)  # the view reaches beyond the plan
    changes = [(weeks[0], ahead(weeks[0]))]
    for tick in weeks:
        if (shift := ahead(tick)) != changes[-1][1]:
            days = range(tick - clock.week, tick + 1)
            changes.append((days[bisect_left(days, True, key=lambda at: ahead(at) != changes[-1][1])], shift))
    return changes


def _jobs(schedule: Schedule) -> dict[str, Any]:
    shop = schedule.shop
    return {
        "name": job_names(shop),
        "first": shop.first_operation,
        "due": [None if due == NO_DUE else due for due in shop.due.tolist()],
        "weight": shop.weight,
        "end": schedule.completion,
        "lateness": schedule.lateness,
    }


def _operations(schedule: Schedule) -> dict[str, Any]:
    shop = schedule.shop
    return {
        "step": step_names(shop),
        "facts": fact_columns(schedule),
        "carried": list(carried_columns(shop).items()),
        "stints": measures.turn_stints(schedule),
        "unattended": measures.unattended(schedule),
        "lane": measures.lanes(schedule),
        "machine": schedule.machine,
        "start": schedule.start,
        # Differences have fewer digits than times.
        "lead": schedule.start - schedule.setup_start,
        "length": schedule.end - schedule.start,
        "processing": measures.processing_times(schedule),
        "setup": measures.setup_times(schedule),
    }


def _machines(schedule: Schedule) -> dict[str, Any]:
    calendars = measures.machine_calendars(schedule)
    numbers = {calendar: number for number, calendar in enumerate(dict.fromkeys(calendars))}
    return {
        "queues": measures.queues(schedule)._asdict(),
        "calendars": [vars(calendar) for calendar in numbers],
        "machines": {
            "name": measures.station_names(schedule.shop),
            "unlimited": schedule.shop.unlimited,
            "calendar": [numbers[calendar] for calendar in calendars],
            **measures.machine_load(schedule)._asdict(),
        },
    }


def _asset(name: str) -> str:
    return files("offshop.report").joinpath("assets", name).read_text(encoding="utf-8")
