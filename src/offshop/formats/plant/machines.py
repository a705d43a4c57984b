"""The plant's machines, their groups and their capacities."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from offshop.formats.cells.column import Column
from offshop.formats.cells.faults import warn
from offshop.formats.cells.numbers import numbers
from offshop.formats.cells.table import Table
from offshop.formats.text import listing, shown
from offshop.support.limits import MAX_MACHINES


@dataclass
class Machines:
    capacity: dict[str, int] = field(default_factory=dict)  # of every machine, in order
    groups: dict[str, list[str]] = field(default_factory=dict)

    def members(self, name: str) -> list[str]:
        """The machines that a cell means. An empty cell means all."""
        if not name:
            return list(self.capacity)
        return self.groups.get(name, [name] if name in self.capacity else [])

    def scopes(self, column: Column) -> list[str]:
        """Each row's machine, group or nothing, for the tables that describe machines."""
        unknown = [code for code, name in enumerate(column.texts) if name and not self.members(name)]
        if self.capacity:  # without any machine, an earlier fault is the cause
            known = listing([*self.capacity, *self.groups])
            column.refuse(np.isin(column.codes, unknown), f"is not a machine or a group; there are {known}")
        return column.names(required=False)

    def stations(self) -> Iterator[str]:
        """Each machine's name, once for each of its stations. One with none stays, and never works."""
        for name, capacity in self.capacity.items():
            yield from [name] * max(capacity, 1)


def read_machines(table: Table | None, operations: Table | None) -> Machines:
    machines = Machines() if table is None else _listed(table)
    if operations is not None:
        column = operations["machine"]
        unlisted = [name for name in column.texts if name and not machines.members(name)]
        if table is not None and unlisted:
            warn(table.place, f"not listed, so each is taken to be one machine: {listing(unlisted)}")
        machines.capacity |= dict.fromkeys(unlisted, 1)
        if sum(max(capacity, 1) for capacity in machines.capacity.values()) > MAX_MACHINES:
            column.faults.add(operations.place, f"more than {MAX_MACHINES:,} machines and stations")
            column.faults.raise_if_any()
    return machines


def _listed(table: Table) -> Machines:
    """A machine has a row for each of its groups."""
    names, groups = table["machine"].names(), table["group"].names(required=False)
    table["group"].warn_of_lookalikes()
    counts = numbers(table["capacity"], required=False)
    wrong = (counts < 0) | (counts > MAX_MACHINES) | (counts % 1 > 0)
    table["capacity"].refuse(wrong, f"is not a whole number from 0 to {MAX_MACHINES:,}")
    machines = Machines(dict.fromkeys(filter(None, names), 1))
    stated: dict[str, float] = {}
    for row, (name, group, count) in enumerate(zip(names, groups, counts, strict=True)):
        if name and count >= 0 and not wrong[row]:
            machines.capacity[name] = int(count)
            if stated.setdefault(name, count) != count:
                table["capacity"].fault(row, f"an earlier row gives machine {name} another capacity")
        if group in machines.capacity and group != name:
            table["group"].fault(row, f"{shown(group)} is also the name of a machine")
        elif name and group and name not in machines.groups.setdefault(group, []):
            machines.groups[group].append(name)
    return machines
