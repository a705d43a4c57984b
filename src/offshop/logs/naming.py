"""Reads the names in a log and its routing table, so that one thing never goes by two of them."""

from collections.abc import Callable

import numpy as np

from offshop.formats.cells.column import NOTHING, Column, garbled_name, loosely
from offshop.formats.cells.lookalikes import refuse_lookalike_columns
from offshop.formats.cells.table import Table, key
from offshop.formats.text import shown
from offshop.logs.bookings import NAMED, MachineForWork, Names
from offshop.logs.times import is_filled
from offshop.support.arrays import Bools


def read_names(log: Table, routing: Table | None, wanted: Bools) -> tuple[dict[str, Names], list[MachineForWork]]:
    """Returns the log's columns of names, and the routes. Only the `wanted` rows can be at fault."""
    listed = routing["machine"].texts if routing else []
    _refuse_lookalikes(log["job"], wanted, loosely, [])
    _refuse_lookalikes(log["machine"], wanted, lambda name: key(loosely(name)), listed)
    names, routes = {}, {}
    for name in NAMED:
        spellings: dict[str, str] = {}
        names[name] = _names(log[name], None if name == "machine" else spellings)
        if routing:
            routes[name] = _names(routing[name], None if name == "machine" else spellings).tolist()
    for name, other in (("step", "activity"), ("activity", "step")):
        if not names[name].given.any():
            names[name] = names[other]
    if not routing:
        return names, []
    _check_routing(routing)
    return names, list(map(MachineForWork, *(routes[name] for name in MachineForWork._fields)))


def _names(column: Column, spellings: dict[str, str] | None) -> Names:
    """Takes the likes of NULL for no name. With `spellings`, names that differ in case or spaces become one."""
    texts = ["" if text.lower() in NOTHING else text for text in column.texts]
    if spellings is not None:
        for text in sorted(texts):
            spellings.setdefault(loosely(text), text)
        texts = [spellings[loosely(text)] for text in texts]
    distinct, codes = np.unique(np.array(texts, object), return_inverse=True)
    return Names.of(distinct.tolist(), codes[column.codes])


def _refuse_lookalikes(column: Column, wanted: Bools, likeness: Callable[[str], str], listed: list[str]) -> None:
    """Refuses `Saw 1` beside `saw 1`, which may be one or two, unless both are `listed`."""
    first, known = {likeness(name): name for name in listed}, set(listed)
    for row in np.flatnonzero(wanted)[np.unique(column.codes[wanted], return_index=True)[1]].tolist():
        name = column.text(row)
        if name.lower() in NOTHING or name in known:
            continue
        if reason := garbled_name(name):
            column.fault(row, f"{shown(name)} {reason}")
        elif (other := first.setdefault(likeness(name), name)) != name:
            column.fault(row, f"{shown(name)} looks like {shown(other)}; spell them alike, or rename one")


def _check_routing(routing: Table) -> None:
    refuse_lookalike_columns(routing)
    routing.warn_of_unused()
    routing["machine"].names(required=True)
    if not is_filled(routing["activity"]) and not is_filled(routing["step"]):
        routing["machine"].faults.add(routing.place, "a routing table needs a column for the activity or the step")
