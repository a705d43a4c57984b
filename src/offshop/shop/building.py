"""Turns a shop written as Python lists and dicts into the arrays of `Shop`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from offshop.shop.fields import ArrayField
from offshop.shop.labels import Labels
from offshop.support.arrays import offsets
from offshop.support.errors import InputError, unknown_name

JobSteps = Sequence[Mapping[Any, int]]  # each operation's duration on each of its machines
Routes = Sequence[JobSteps] | Mapping[Any, JobSteps]


def fields_from_jobs(jobs: Routes, given: dict[str, Any], described: Mapping[str, ArrayField]) -> dict[str, Any]:
    """Numbers the named jobs and machines, and spreads values given by name into arrays."""
    routes = list(jobs.values()) if isinstance(jobs, Mapping) else jobs
    operations = [operation for route in routes for operation in route]
    machine = [machine for operation in operations for machine in operation]
    labels, names = given.get("labels", Labels()), {}
    if isinstance(jobs, Mapping):
        names["jobs"] = list(jobs)
    if any(isinstance(name, str) for name in machine):
        names["machines"] = list(dict.fromkeys(machine))
        number = {name: index for index, name in enumerate(names["machines"])}
        machine = [number[name] for name in machine]
    labels = replace(labels, **{axis: tuple(map(str, known)) for axis, known in names.items()})
    fields = {"machines": max(machine, default=0) + 1} | given | {"labels": labels}
    for name, values in given.items():
        if name in described and isinstance(values, Mapping):
            axis = str(described[name].axis)
            if axis not in ("jobs", "machines"):
                entries = f", with a value for each of the {axis} in turn" if described[name].axis else ""
                raise InputError(f"{name} takes a list and no dict{entries}")
            known = names.get(axis, range({"jobs": len(routes), "machines": fields["machines"]}[axis]))
            for key in values.keys() - set(known):
                raise unknown_name(f"{name} for", key, map(str, known))
            fields[name] = [values.get(key, described[name].default) for key in known]
    return fields | {
        "first_operation": offsets([len(route) for route in routes]),
        "first_option": offsets([len(operation) for operation in operations]),
        "option_machine": np.array(machine),
        "option_duration": np.array([duration for operation in operations for duration in operation.values()]),
    }
