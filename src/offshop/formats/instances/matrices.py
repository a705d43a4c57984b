"""The JSON of job_shop_lib: a duration_matrix and a machines_matrix, with machines from 0."""

import math
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from offshop.formats.instances.routes import MAX_DECIMALS, Blame, Route, routes_shop
from offshop.formats.text import parse_json
from offshop.shop import NO_DUE, InputError, Shop
from offshop.support.limits import MAX_MACHINES, MAX_OPERATIONS, MAX_TICKS

KEYS = ("duration_matrix", "machines_matrix")
RELEASES, DUE_DATES = "release_dates_matrix", "due_dates_matrix"
CHANGES_A_PLAN = re.compile("matrix|release|due|deadline|setup|weight|preceden", re.IGNORECASE)


def json_entries(path: Path, text: str) -> list[tuple[str, dict[str, Any]]]:
    """Lists a file's instances with their names. It holds one, a list of them, or an object of them by name."""
    document = parse_json(text, path)
    entries: list[tuple[str, Any]]
    if isinstance(document, dict) and not any(key in document for key in KEYS):
        entries = list(document.items())
    else:
        entries = [("", entry) for entry in (document if isinstance(document, list) else [document])]
    if not all(isinstance(entry, dict) and all(key in entry for key in KEYS) for _, entry in entries):
        raise InputError(f"{path}, line 1: a JSON instance needs {' and '.join(KEYS)}")
    return [(name or str(entry.get("name") or ""), entry) for name, entry in entries]


def json_shop(path: Path, entry: dict[str, Any], name: str) -> Shop:
    def blame(job: int, fault: str) -> InputError:
        return InputError(f"{path}, job {job + 1} of {name}: {fault}")

    durations, machines = (entry[key] for key in KEYS)
    if not (isinstance(durations, list) and isinstance(machines, list) and len(durations) == len(machines) > 0):
        raise InputError(f"{path}, line 1: {' and '.join(KEYS)} must each have a row for every job")
    if sum(len(row) for row in durations if isinstance(row, list)) > MAX_OPERATIONS:
        raise InputError(f"{path}: {name} has more than {MAX_OPERATIONS:,} operations")
    for other in entry.keys() - {*KEYS, RELEASES, DUE_DATES}:
        if CHANGES_A_PLAN.search(other) and _holds_a_value(entry[other]):
            raise InputError(f"{path}: {other} of {name} would change the plan, but is not read; remove it")
    routes = []
    for job, rows in enumerate(zip(machines, durations, strict=True)):
        try:
            routes.append(_route(*rows))
        except (TypeError, ValueError, OverflowError):
            raise blame(job, "expected a duration and a machine, or a list of them, for each operation") from None
    highest = max(np.nan_to_num(route.machine).max() for route in routes)
    shop = routes_shop(routes, int(np.clip(highest + 1, 1, MAX_MACHINES)), 0, name, blame, blame)
    return _with_dates(shop, entry, blame) if entry.get(RELEASES) or entry.get(DUE_DATES) else shop


def _holds_a_value(value: Any) -> bool:
    return any(map(_holds_a_value, value)) if isinstance(value, list) else value is not None


def _with_dates(shop: Shop, entry: dict[str, Any], blame: Blame) -> Shop:
    """Takes each job's release from its first operation, and its due date from its last."""
    releases, dues = [], []
    for job, (ready, due) in enumerate(
        zip(*(_times(shop, entry, key, blame) for key in (RELEASES, DUE_DATES)), strict=True)
    ):
        earliest = max(ready[0] or 0, 0)
        releases.append(earliest)
        for step, release in enumerate(ready):
            if release and release > earliest:
                raise blame(job, f"{RELEASES} holds back operation {step + 1}, but only a job's first can be held")
            earliest += Fraction(int(shop.shortest[shop.first_operation[job] + step]), shop.clock.scale)
        if set(due[:-1]) - {None, due[-1]}:
            raise blame(job, f"{DUE_DATES} dates an earlier operation, but only a job's last can be due")
        dues.append(due[-1])
    scale = math.lcm(shop.clock.scale, *(time.denominator for time in (*releases, *dues) if time))
    return replace(
        shop.refined(scale // shop.clock.scale),
        release=np.array([int(time * scale) for time in releases]),
        due=np.array([NO_DUE if time is None else int(time * scale) for time in dues]),
    )


def _times(shop: Shop, entry: dict[str, Any], key: str, blame: Blame) -> list[list[Any]]:
    """Returns an exact time, or None, for each operation of each job."""
    sizes = np.diff(shop.first_operation).tolist()
    rows = entry.get(key) or [[None] * size for size in sizes]
    if not isinstance(rows, list) or len(rows) != len(sizes):
        raise blame(0, f"{key} must have a row for every job")
    for job, (row, size) in enumerate(zip(rows, sizes, strict=True)):
        if not (isinstance(row, list) and len(row) == size and all(time is None or _is_time(time) for time in row)):
            raise blame(job, f"{key} needs null or a time, of up to {MAX_DECIMALS} decimals, for each operation")
    return [[None if time is None else Fraction(str(time)) for time in row] for row in rows]


def _is_time(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= MAX_TICKS and round(value, MAX_DECIMALS) == value


def _route(machines: list[Any], durations: list[Any]) -> Route:
    eligible = [entry if isinstance(entry, list) else [entry] for entry in machines]
    pairs = [
        pair
        for choices, time in zip(eligible, durations, strict=True)
        for pair in zip(choices, time if isinstance(time, list) else [time] * len(choices), strict=True)
    ]
    if not all(eligible) or any(type(number) not in (int, float) for pair in pairs for number in pair):
        raise ValueError
    machine, duration = np.array(pairs, np.float64).T
    return Route([len(choices) for choices in eligible], machine, duration)
