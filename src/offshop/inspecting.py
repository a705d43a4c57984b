"""`inspect`: what a shop, a dataset or a policy is."""

from os import PathLike
from pathlib import Path
from typing import Any

from offshop.data.dataset import Dataset
from offshop.data.statistics import describe_dataset
from offshop.formats import read
from offshop.policy.policy import Policy, shipped_names
from offshop.shop import InputError, Shop, lower_bound
from offshop.shop.bounds import tight_makespan_bound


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
        "machines_per_operation": round(shop.options / shop.operations, 2),
        "shortest_work": shop.clock.units(int(shop.shortest.sum())),
        "makespan_lower_bound": shop.clock.units(tight_makespan_bound(shop)),
        "releases": bool(shop.release.any()),
        "due_dates": shop.has_due_dates,
        "setups": shop.has_setups,
        "calendars": shop.has_calendars,
    }
    if shop.has_due_dates:
        facts["tardiness_lower_bound"] = shop.clock.units(lower_bound(shop, "tardiness"))
    if shop.clock.origin:
        facts["start"] = shop.clock.text(0)
    if shop.clock.zone:
        facts["zone"] = shop.clock.zone
    if any(calendar.shifts for calendar in shop.calendars):
        facts["weekly_hours"] = _weekly_hours(shop)
    if shop.warnings:
        facts["warnings"] = list(shop.warnings)
    return {"kind": "shop", **facts}


def _weekly_hours(shop: Shop) -> dict[str, float]:
    """Returns each machine's open hours in a week without downtime."""
    ticks = (sum(end - start for start, end in calendar.shifts) or shop.clock.week for calendar in shop.calendars)
    return {shop.machine_name(machine): shop.clock.units(week / 60) for machine, week in enumerate(ticks)}
