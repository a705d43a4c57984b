"""Changeover times between families."""

import numpy as np

from offshop.formats.cells.faults import warn
from offshop.formats.cells.numbers import BLANK
from offshop.formats.cells.table import Table
from offshop.formats.plant.machines import Machines
from offshop.formats.plant.timeline import Timeline
from offshop.formats.text import listing
from offshop.shop import InputError
from offshop.support.arrays import Ints
from offshop.support.limits import MAX_SETUP_CELLS

Changeovers = dict[str, dict[tuple[str, str], int]]  # grains, by machine, group or "", then by from and to


def read_changeovers(table: Table, machines: Machines, timeline: Timeline) -> Changeovers:
    changeovers: Changeovers = {}
    pairs = zip(table["from"].names(), table["to"].names(), strict=True)
    lengths = timeline.lengths(table["duration"]).tolist()
    for row, (scope, pair, length) in enumerate(zip(machines.scopes(table["machine"]), pairs, lengths, strict=True)):
        if length != BLANK and changeovers.setdefault(scope, {}).setdefault(pair, length) != length:
            table["duration"].fault(row, f"an earlier row gives another setup from {pair[0]} to {pair[1]}")
    return changeovers


def setup_tables(
    place: str, changeovers: Changeovers, machines: Machines, families: dict[str, int]
) -> tuple[Ints, list[int]]:
    """The distinct matrices, and which of them each station uses.

    Pair by pair, a machine's rows override its group's, which override those for all machines.
    """
    named = dict.fromkeys(name for pairs in changeovers.values() for pair in pairs for name in pair)
    if unused := [name for name in named if name not in families]:
        warn(place, f"families that no operation has: {listing(unused)}")
    distinct: dict[frozenset[tuple[int, int, int]], int] = {}
    by_scopes: dict[tuple[str, ...], int] = {}
    chosen = []
    for name in machines.stations():
        groups = [group for group, members in machines.groups.items() if name in members]
        scopes = tuple(scope for scope in ("", *groups, name) if scope in changeovers)
        if scopes not in by_scopes:
            pairs = {pair: length for scope in scopes for pair, length in changeovers[scope].items()}
            cells = frozenset(
                (families[before], families[after], length)
                for (before, after), length in pairs.items()
                if length and before in families and after in families
            )
            by_scopes[scopes] = distinct.setdefault(cells, len(distinct))
        chosen.append(by_scopes[scopes])
    if len(distinct) * len(families) ** 2 > MAX_SETUP_CELLS:
        raise InputError(f"{place}: {len(distinct):,} setup tables of {len(families):,} families are too many")
    matrices = np.zeros((len(distinct), len(families), len(families)), np.int64)
    for matrix, cells in zip(matrices, distinct, strict=True):
        for before, after, length in cells:
            matrix[before, after] = length
    return matrices, chosen
