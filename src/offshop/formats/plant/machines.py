"""The plant's machines, their groups and their capacities."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from offshop.formats.cells.column import Column, non_names, two_spellings, ungarbled
from offshop.formats.cells.faults import warn
from offshop.formats.cells.headers import key
from offshop.formats.cells.lookalikes import refuse_column
from offshop.formats.cells.numbers import numbers
from offshop.formats.cells.table import Table
from offshop.formats.plant.words import CERTAIN_SEPARATOR, attendances, efficiencies, parts_of
from offshop.formats.text import listing, shown
from offshop.support.arrays import Floats
from offshop.support.limits import MAX_MACHINES, MAX_OPERATIONS

BOTH = re.compile(r"\s*(?:[+&]|\sand\s)\s*")
SERIAL = re.compile(r"(.+?)(?:[\W_]*\d+|[\W_]+[A-Z])")  # Mill 1 and Mill B are of the series Mill
UNLIMITED = {"unlimited", "infinite", "infinity", "inf", "\u221e", "no limit"}


class Facts(NamedTuple):
    """What the machines table says of one machine."""

    calendar: str = ""
    efficiency: float = 1
    family: str = ""
    batch_size: int = 0
    attendance: float = 1
    unlimited: bool = False


@dataclass
class Machines:
    capacity: dict[str, int] = field(default_factory=dict)  # of every machine, in order
    groups: dict[str, list[str]] = field(default_factory=dict)
    lists: dict[str, list[str]] = field(default_factory=dict)  # the names in each cell that holds several
    facts: defaultdict[str, Facts] = field(default_factory=lambda: defaultdict(Facts))

    def members(self, name: str) -> list[str]:
        """Lists the machines that a cell means. An empty cell means all."""
        if not name:
            return list(self.capacity)
        if name in self.lists:
            return list(dict.fromkeys(machine for part in self.lists[name] for machine in self.members(part)))
        return self.groups.get(name, [name] if name in self.capacity else [])

    def scopes(self, column: Column) -> list[str]:
        """Reads each row's machine, group or nothing, for the tables that describe machines."""
        for text in column.texts:
            if not self.members(text) and (parts := parts_of(text)) and all(map(self.members, parts)):
                self.lists[text] = parts
        unknown = [code for code, name in enumerate(column.texts) if name and not self.members(name)]
        if self.capacity:  # without any machine, an earlier fault is the cause
            known = listing([*self.capacity, *self.groups])
            column.refuse(np.isin(column.codes, unknown), f"is not a machine or a group; there are {known}")
        return column.names(required=False)

    def stations(self) -> Iterator[str]:
        """Yields each machine's name, once for each of its stations. One with none stays, and never works."""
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
        column.refuse_texts(non_names(unlisted, "machines"))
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


def refuse_columns_of_names(table: Table, names: Iterable[str], kind: str) -> None:
    """Refuses machines or operators under an unknown header, since a row that names none speaks of all."""
    if kind in table.present:
        return
    known = set(map(key, names))
    for column in table.others:
        named = [
            key(text) in known or set(map(key, parts_of(text) or [text])) <= known for text in column.texts if text
        ]
        if any(named) if kind in table.columns else 2 * sum(named) > len(named):
            refuse_column(table, column, f"it holds names of {kind}s", kind if kind in table.columns else None)


def _lists(column: Column, listed: Machines) -> dict[str, list[str]]:
    """Finds the cells that hold several machines. `M1, M2` does, but `Drill, radial` and `Mill/Turn` may not."""
    cells = {text: parts_of(text) for text in column.texts if text and not listed.members(text)}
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
        return re.sub(r"(?<!\d)0+(?=\d)", "", key(ungarbled(name)))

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
    """Reads the machines table, in which a machine has a row for each of its groups."""
    names, groups = table["machine"].names(), table["group"].names(required=False)
    table["group"].warn_of_lookalikes()
    machines = Machines(dict.fromkeys(filter(None, names), 1))
    for row, (name, group) in enumerate(zip(names, groups, strict=True)):
        if group in machines.capacity and group != name:
            table["group"].fault(row, f"{shown(group)} is also the name of a machine")
        elif name and group:
            machines.groups.setdefault(group, []).append(name)
    machines.groups = {group: list(dict.fromkeys(members)) for group, members in machines.groups.items()}
    stated: dict[str, dict[str, Any]] = {name: {} for name in names}
    for column, values in _cells(table).items():
        for row, (name, value) in enumerate(zip(names, values, strict=True)):
            is_given = value == value and value != ""  # NaN is an empty cell
            if is_given and stated[name].setdefault(column.replace(" ", "_"), value) != value:
                table[column].fault(row, f"an earlier row gives machine {name} another {column}")
    for name in machines.capacity:
        capacity, batch_size = stated[name].pop("capacity", 1), int(stated[name].pop("batch_size", 0))
        machines.facts[name] = Facts(**stated[name], batch_size=batch_size, unlimited=capacity == np.inf)
        machines.capacity[name] = 1 if capacity == np.inf else int(capacity)
        if batch_size and capacity == np.inf:
            table["batch size"].fault(
                names.index(name), f"{name} has unlimited capacity, so it has no loads; empty one"
            )
    return machines


def _cells(table: Table) -> dict[str, list[Any]]:
    capacity = table["capacity"]
    is_unlimited = np.array([text.lower() in UNLIMITED for text in capacity.texts])
    counted = replace(capacity, texts=["" if text.lower() in UNLIMITED else text for text in capacity.texts])
    return {
        "capacity": np.where(is_unlimited[capacity.codes], np.inf, _counts(counted, MAX_MACHINES)).tolist(),
        "batch size": _counts(table["batch size"], MAX_OPERATIONS).tolist(),
        "efficiency": efficiencies(table["efficiency"]).tolist(),
        "attendance": attendances(table["attendance"]).tolist(),
        "calendar": table["calendar"].names(required=False),
        "family": table["family"].names(required=False),
    }


def _counts(column: Column, most: int) -> Floats:
    counts = numbers(column, required=False)
    wrong = (counts < 0) | (counts > most) | (counts % 1 > 0)
    column.refuse(wrong, f"is not a whole number from 0 to {most:,}")
    return np.where(wrong, np.nan, counts)
