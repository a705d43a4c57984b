"""Changeover times between families."""

import numpy as np

from offshop.formats.cells.column import Column, loosely, two_spellings
from offshop.formats.cells.numbers import BLANK
from offshop.formats.cells.table import Table
from offshop.formats.plant.machines import Machines
from offshop.formats.plant.timekeeper import Timekeeper
from offshop.formats.text import shown
from offshop.shop import InputError
from offshop.support.arrays import Ints
from offshop.support.limits import MAX_SETUP_CELLS

ANY = "*"  # in from or to, any other family; as an operation's family, one that needs no changeover
UNSET = -1
Pairs = dict[tuple[str, str], int]  # grains, by from and to
Changeovers = dict[str, Pairs]  # by machine, group or ""


def read_changeovers(table: Table, machines: Machines, timekeeper: Timekeeper) -> Changeovers:
    changeovers: Changeovers = {}
    pairs = zip(table["from"].names(), table["to"].names(), strict=True)
    lengths = timekeeper.lengths(table["duration"]).tolist()
    for row, (scope, pair, length) in enumerate(zip(machines.scopes(table["machine"]), pairs, lengths, strict=True)):
        for name in machines.lists.get(scope, [scope]) if length != BLANK else ():
            if length and name in machines.facts and machines.facts[name].unlimited:
                table["machine"].fault(row, f"{name} has unlimited capacity, so it has no changeovers; delete the row")
            if changeovers.setdefault(name, {}).setdefault(pair, length) != length:
                table["duration"].fault(row, f"an earlier row gives another setup from {pair[0]} to {pair[1]}")
    return changeovers


def named_families(changeovers: Changeovers) -> list[str]:
    return list(dict.fromkeys(name for pairs in changeovers.values() for pair in pairs for name in pair))


def refuse_uncovered_families(
    column: Column, first_rows: dict[str, dict[str, int]], changeovers: Changeovers, machines: Machines
) -> None:
    """Refuses families that a machine's changeovers say nothing of, since the search would use them to skip these.

    `first_rows` holds, by machine and then by family, the row of the column that brings the two together.
    """
    named = {scope: {family for pair in pairs for family in pair} for scope, pairs in changeovers.items()}
    reported = set()
    for machine, families in first_rows.items():
        scopes = _scopes(machine, changeovers, machines)
        # Rows for all machines do not concern one whose work has no families, such as a packing bench.
        if not scopes or (scopes == ("",) and not any(families) and any(column.texts)):
            continue
        covered = set().union(*(named[scope] for scope in scopes))
        spelled = {loosely(family): family for family in covered}
        for family, row in families.items():
            if family == ANY or family in reported or family in covered:
                continue
            if not any(column.texts):
                remedy = 'add a family column, or pass --column "YOUR HEADER=family"'
                fault = f"{machine} has changeovers, so its work needs a family; {remedy}"
            elif not family:
                fault = f"{machine} has changeovers, so its work needs a family; write * for work that needs none"
            elif loosely(family) in spelled:
                fault = f"{shown(family)} {two_spellings(spelled[loosely(family)], 'families', 'setups')}"
            elif ANY not in covered:
                fault = f"no changeover of {machine} names {shown(family)}; add its rows to setups, or one from * to *"
            else:
                continue
            reported.add(family)
            column.fault(row, fault)


def setup_tables(
    place: str, changeovers: Changeovers, machines: Machines, families: dict[str, int]
) -> tuple[Ints, dict[str, int]]:
    """Returns the distinct matrices, and which of them each machine uses."""
    distinct: dict[bytes, int] = {}
    by_scopes: dict[tuple[str, ...], int] = {}
    chosen = {}
    for name in machines.capacity:
        if (scopes := _scopes(name, changeovers, machines)) not in by_scopes:
            _require_room(place, 1, families)
            matrix = _machine_matrix(place, name, {scope: changeovers[scope] for scope in scopes}, families)
            by_scopes[scopes] = distinct.setdefault(matrix.tobytes(), len(distinct))
            _require_room(place, len(distinct), families)
        chosen[name] = by_scopes[scopes]
    return np.frombuffer(b"".join(distinct), np.int64).reshape(len(distinct), len(families), len(families)), chosen


def _require_room(place: str, tables: int, families: dict[str, int]) -> None:
    if tables * len(families) ** 2 > MAX_SETUP_CELLS:
        raise InputError(f"{place}: {tables:,} setup tables of {len(families):,} families are too many")


def _scopes(machine: str, changeovers: Changeovers, machines: Machines) -> tuple[str, ...]:
    if machines.facts[machine].unlimited:
        return ()
    groups = [group for group, members in machines.groups.items() if machine in members]
    return tuple(scope for scope in dict.fromkeys(("", *groups, machine)) if scope in changeovers)


def _machine_matrix(place: str, machine: str, changeovers: Changeovers, families: dict[str, int]) -> Ints:
    """Lays the rows over each other, pair by pair: a machine's over its groups', and those over the general ones."""
    matrix = np.full((len(families), len(families)), UNSET, np.int64)
    groups = [pairs for scope, pairs in changeovers.items() if scope not in ("", machine)]
    for level in ([changeovers.get(machine, {})], groups, [changeovers.get("", {})]):
        for wildcards in range(3):  # a pair by name, then with one *, then with two
            is_open = matrix == UNSET
            for (before, after), length in (row for pairs in level for row in pairs.items()):
                if (before, after).count(ANY) != wildcards or not {before, after} - {ANY} <= families.keys():
                    continue
                if not wildcards and matrix[families[before], families[after]] == UNSET:  # the usual row, quickly
                    matrix[families[before], families[after]] = length
                    continue
                spans = [
                    slice(None) if name == ANY else slice(families[name], families[name] + 1)
                    for name in (before, after)
                ]
                if wildcards:
                    np.fill_diagonal(is_open, False)
                cells, applies = matrix[*spans], is_open[*spans]
                if (clashes := np.argwhere(applies & (cells != UNSET) & (cells != length))).size:
                    names = list(families)
                    first, second = (names[(span.start or 0) + at] for span, at in zip(spans, clashes[0], strict=True))
                    raise InputError(
                        f"{place}: two rows give {machine} different changeovers from {first} to {second}; "
                        "add a row for that machine and pair"
                    )
                cells[applies] = length
    return np.maximum(matrix, 0)
