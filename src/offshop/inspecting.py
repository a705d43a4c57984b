"""`inspect`: what a shop, a dataset or a policy is."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from offshop.data.dataset import Dataset
from offshop.data.statistics import describe_dataset
from offshop.formats import read
from offshop.formats.text import listing
from offshop.policy.policy import Policy, shipped_names
from offshop.shop import NO_PIN, Calendar, InputError, Shop, lower_bound
from offshop.shop.bounds import tight_makespan_bound
from offshop.shop.calendar import ALWAYS
from offshop.shop.workload import weekly_ticks, workloads
from offshop.support.arrays import Ints


def inspect(source: Any, **reading: Any) -> dict[str, Any]:
    """Describes a Shop, Dataset or Policy, a file of one, or a shipped name. `reading` is for `read`."""
    if isinstance(source, str | PathLike):
        source = _open(source, reading)
    if reading and isinstance(source, Policy | Dataset):
        raise InputError(f"{next(iter(reading))} is for shops only")
    if isinstance(source, Policy):
        facts = {name: getattr(source, name) for name in ("encoder", "objective", "window", "temperature")}
        parameters = sum(weight.size for weight in source.weights.values())
        return {"kind": "policy", **facts, "parameters": parameters, **source.training}
    if isinstance(source, Dataset):
        return {"kind": "dataset", **describe_dataset(source)}
    return _describe_shop(read(source, **reading))


def _open(source: str | PathLike[str], reading: dict[str, Any]) -> Any:
    path, opening = Path(source), b""
    if path.is_file():
        with path.open("rb") as file:
            opening = file.read(10)
    if opening.startswith(b"PAR1") or path.suffix.lower() == ".parquet":
        return Dataset.load(source)
    is_safetensors = opening[5:] == b'\0\0\0{"' or path.suffix.lower() == ".safetensors"
    is_shipped = source in shipped_names() and not path.exists()
    return Policy.load(source) if is_safetensors or is_shipped else read(source, **reading)


def _describe_shop(shop: Shop) -> dict[str, Any]:
    facts = {name: getattr(shop, name) for name in ("name", "jobs", "machines", "operations")} | {
        "machines_per_operation": round(shop.unpooled_options / shop.operations, 2),
        "shortest_work": shop.clock.units(int(shop.shortest.sum())),
        "makespan_lower_bound": shop.clock.units(tight_makespan_bound(shop)),
        "releases": bool(shop.earliest.any()),
        "due_dates": shop.has_due_dates,
        "setups": shop.has_setups or bool(shop.option_setup.any()),
        "calendars": shop.has_calendars,
    }
    if shop.has_due_dates:
        facts["tardiness_lower_bound"] = shop.clock.units(lower_bound(shop, "tardiness"))
    if shop.clock.origin:
        facts["start"] = shop.clock.text(0)
    if shop.clock.zone:
        facts["zone"] = shop.clock.zone
    if shop.traits:
        facts["constraints"] = sorted(map(str, shop.traits))
    facts |= {name: count for name, count in _counts(shop).items() if count}
    if any(calendar.shifts or calendar.overtime for calendar in shop.calendars):
        facts["weekly_hours"] = {
            shop.machine_name(at): _hours(shop, weekly_ticks(shop, one)) for at, one in enumerate(shop.calendars)
        }
    if shop.operators and (shop.clock.origin or shop.operator_calendars):
        calendars = shop.operator_calendars or [ALWAYS] * shop.operators
        facts["operator_weekly_hours"] = {
            shop.operator_name(at): _hours(shop, weekly_ticks(shop, one)) for at, one in enumerate(calendars)
        }
    if shop.clock.origin or shop.traits:
        facts |= _loads(shop)
    if shop.has_due_dates:
        from offshop.planning.worth import worth_of_an_hour

        if worth := worth_of_an_hour(shop):
            facts["one_more_hour"] = {f"{kind} {name}": {"saves_weighted_hours": saves} for kind, name, saves in worth}
    if shop.warnings:
        facts["warnings"] = list(shop.warnings)
    return {"kind": "shop", **facts}


def _counts(shop: Shop) -> dict[str, int]:
    components, parents = shop.operation_job[shop.arcs].T
    across = components != parents
    return {
        "assemblies": len(np.unique(parents[across])),
        "components": len(np.unique(components[across])),
        "pins": int(np.count_nonzero(shop.pinned | (shop.pin != NO_PIN))),
        "operators": shop.operators,
    }


def _loads(shop: Shop) -> dict[str, dict[str, Any]]:
    """Sets the work of each group of machines against their hours, and against those of its operators."""
    machine_load, skill_load = {}, {}
    for machines, work, operators, attended in workloads(shop):
        name = listing([*dict.fromkeys(map(shop.machine_name, machines.tolist()))], most=4)
        machine_load[name] = {"machines": len(machines)} | _load(shop, work, shop.calendars, machines)
        if shop.unlimited[machines].any():
            machine_load[name] |= dict.fromkeys(machine_load[name].keys() & {"weekly_hours", "weeks", "work_each"})
        if len(operators):
            skill_load[name] = {"operators": len(operators)} | _load(shop, attended, shop.operator_calendars, operators)
    return {"machine_load": machine_load} | ({"skill_load": skill_load} if skill_load else {})


def _load(shop: Shop, work: float, calendars: Sequence[Calendar], members: Ints) -> dict[str, Any]:
    if not (shop.clock.origin or shop.has_calendars or shop.operator_calendars):  # the unit of time is unknown
        return {"work": round(shop.clock.units(work), 2), "work_each": round(shop.clock.units(work / len(members)), 2)}
    week = sum(weekly_ticks(shop, calendars[one] if calendars else ALWAYS) for one in members.tolist())
    weeks = round(work / week, 2) if week else None
    return {"hours": round(_hours(shop, work), 1), "weekly_hours": _hours(shop, week), "weeks": weeks}


def _hours(shop: Shop, ticks: float) -> float:
    return shop.clock.units(ticks / 60)
