"""The plant's machines, their groups and their capacities."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from offshop.formats.cells.column import Column, two_spellings
from offshop.formats.cells.faults import warn
from offshop.formats.cells.headers import key
from offshop.formats.cells.lookalikes import refuse_column
from offshop.formats.cells.numbers import numbers
from offshop.formats.cells.table import Table
from offshop.formats.text import listing, shown
from offshop.support.limits import MAX_MACHINES

CERTAIN_SEPARATOR = re.compile(r"\s*[;|]\s*")
SEPARATOR = re.compile(r"\s*(?:[\n,/]|\sor\s)\s*")
BOTH = re.compile(r"\s*(?:[+&]|\sand\s)\s*")
SERIAL = re.compile(r"(.+?)(?:[\W_]*\d+|[\W_]+[A-Z])")  # Mill 1 and Mill B are of the series Mill


@dataclass
class Machines:
    capacity: dict[str, int] = field(default_factory=dict)  # of every machine, in order
    groups: dict[str, list[str]] = field(default_factory=dict)
    lists: dict[str, list[str]] = field(default_factory=dict)  # the names in each cell that holds several

    def members(self, name: str) -> list[str]:
        """The machines that a cell means. An empty cell means all."""
        if not name:
            return list(self.capacity)
        if name in self.lists:
            return list(dict.fromkeys(machine for part in self.lists[name] for machine in self.members(part)))
        return self.groups.get(name, [name] if name in self.capacity else [])

    def scopes(self, column: Column) -> list[str]:
        """Each row's machine, group or nothing, for the tables that describe machines."""
        for text in column.texts:
            if not self.members(text) and (parts := _parts(text)) and all(map(self.members, parts)):
                self.lists[text] = parts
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
        machines.lists = _lists(column, machines)
        names = dict.fromkeys(name for text in column.texts for name in machines.lists.get(text, [text]))
        unlisted = [name for name in names if name and not machines.members(name)]
        _refuse_two_spellings(column, machines, unlisted)
        for other in table.others if table else ():
            if table and set(other.texts) & set(unlisted):
                refuse_column(table, other, "the operations name its cells as machines", "group")
        if table is not None and unlisted:
            warn(table.place, f"not listed, so each is taken to be one machine: {listing(unlisted)}")
        machines.capacity |= dict.fromkeys(unlisted, 1)
        if sum(max(capacity, 1) for capacity in machines.capacity.values()) > MAX_MACHINES:
            column.faults.add(operations.place, f"more than {MAX_MACHINES:,} machines and stations")
            column.faults.raise_if_any()
    return machines


def refuse_columns_of_machines(table: Table, machines: Machines) -> None:
    """Refuses machine names under an unknown header, since without a machine column a row speaks of all machines."""
    if "machine" in table.present:
        return
    known = set(map(key, [*machines.capacity, *machines.groups]))
    for column in table.others:
        named = [key(text) in known or set(map(key, _parts(text) or [text])) <= known for text in column.texts if text]
        if any(named) if "machine" in table.columns else 2 * sum(named) > len(named):
            refuse_column(
                table, column, "it holds names of machines", "machine" if "machine" in table.columns else None
            )


def _parts(text: str) -> list[str]:
    separator = CERTAIN_SEPARATOR if CERTAIN_SEPARATOR.search(text) else SEPARATOR
    return list(dict.fromkeys(filter(None, separator.split(text))))


def _lists(column: Column, listed: Machines) -> dict[str, list[str]]:
    """Finds the cells that hold several machines. `M1, M2` does, but `Drill, radial` and `Mill/Turn` may not."""
    cells = {text: _parts(text) for text in column.texts if text and not listed.members(text)}
    mentions = Counter([*listed.capacity, *listed.groups, *(part for parts in cells.values() for part in parts)])
    alone = {*listed.capacity, *listed.groups, *cells}
    series = Counter(match[1] for name in mentions if (match := SERIAL.fullmatch(name)))

    def is_machine(name: str) -> bool:
        return name in alone or bool((match := SERIAL.fullmatch(name)) and series[match[1]] > 1)

    lists, reasons = {}, {}
    for text, parts in cells.items():
        if len(together := BOTH.split(text)) > 1 and all(name in alone for name in together):
            reasons[text] = "seems to need several machines at once; name one, or put ; between alternatives"
        elif parts and parts != [text] and (CERTAIN_SEPARATOR.search(text) or all(map(is_machine, parts))):
            lists[text] = parts
        elif len(parts) > 1 and (re.search(r"[,\n]| or ", text) or any(map(is_machine, parts))):
            reasons[text] = "could be one machine or several; put ; between several, or list it in the machines table"
    column.refuse_texts(reasons)
    return lists


def _refuse_two_spellings(column: Column, machines: Machines, unlisted: list[str]) -> None:
    def plain(name: str) -> str:
        return re.sub(r"(?<!\d)0+(?=\d)", "", key(name))

    first = {plain(name): name for name in (*machines.groups, *machines.capacity)}
    others = {name: other for name in unlisted if (other := first.setdefault(plain(name), name)) != name}
    reasons = {
        text: ("" if name == text else f"holds {shown(name)}, which ")
        + two_spellings(others[name], "machines", "machines")
        for text in column.texts
        for name in machines.lists.get(text, [text])
        if name in others
    }
    column.refuse_texts(reasons)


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
