"""The JSON of job_shop_lib: a duration_matrix and a machines_matrix, with machines from 0."""

from pathlib import Path
from typing import Any

import numpy as np

from offshop.formats.instances.routes import Route, routes_shop
from offshop.formats.text import parse_json
from offshop.shop import InputError, Shop
from offshop.support.limits import MAX_MACHINES

KEYS = ("duration_matrix", "machines_matrix")


def json_entries(path: Path, text: str) -> list[tuple[str, dict[str, Any]]]:
    """A file holds one instance, a list of them, or an object of them by name."""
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
    routes = []
    for job, rows in enumerate(zip(machines, durations, strict=True)):
        try:
            routes.append(_route(*rows))
        except (TypeError, ValueError, OverflowError):
            raise blame(job, "expected a duration and a machine, or a list of them, for each operation") from None
    highest = max(np.nan_to_num(route.machine).max() for route in routes)
    return routes_shop(routes, int(np.clip(highest + 1, 1, MAX_MACHINES)), 0, name, blame, blame)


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
