"""A plan's `operators` column, whose cells read like `Ann (0 to 30), Bob (30 to 45)`."""

import csv
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from offshop.formats.cells.column import CellError, Column, distinct, tidy
from offshop.formats.cells.sheet import cell_text
from offshop.formats.cells.table import Table
from offshop.formats.ticks import written_moments
from offshop.shop import Schedule, Shop
from offshop.support.arrays import Ints

STINT = re.compile(r"(.*) \(([^()]{0,50}) to ([^()]{0,50})\)", re.DOTALL)
Stint = Mapping[str, Any]  # operator, start and end, as JSON holds them


class ListedStints(NamedTuple):
    """What the cells of an `operators` column list."""

    row: Ints
    operator: Ints  # -1 for one whom the shop lacks
    table: Table  # with a row for each entry: operator, and start and end unless the entry is only a name


def stint_lists(schedule: Schedule) -> list[list[Stint]]:
    """Lists each operation's stints in time order."""
    shop, stints = schedule.shop, schedule.stints[np.argsort(schedule.stints[:, 2], kind="stable")]
    times = written_moments(shop.clock, stints[:, 2:].ravel())
    lists: list[list[Stint]] = [[] for _ in range(shop.operations)]
    for (operation, operator), start, end in zip(stints[:, :2].tolist(), times[::2], times[1::2], strict=True):
        lists[operation].append({"operator": shop.operator_name(operator), "start": start, "end": end})
    return lists


def operators_cell(stints: Iterable[Stint | str]) -> str:
    """Writes a list of stints, or of names alone, as one cell. An entry is quoted as in CSV where it has to be."""
    entries = map(_entry, stints)
    return ", ".join('"' + text.replace('"', '""') + '"' if re.search('[,"\r\n]', text) else text for text in entries)


def _entry(stint: Stint | str) -> str:
    if not isinstance(stint, Mapping):
        return cell_text(stint)
    name, start, end = (cell_text(stint.get(part)) for part in ("operator", "start", "end"))
    return f"{name} ({start} to {end})" if start or end else name


def listed_stints(shop: Shop, table: Table) -> ListedStints:
    """Splits the cells into entries. A shop without operators has no use for any."""
    column, known = table["operators"], {tidy(shop.operator_name(one)): one for one in range(shop.operators)}
    parsed: list[list[tuple[str, ...]]] = column.convert(lambda text: _entries(text, known) if known else [], [], False)
    entries = [entry for code in column.codes.tolist() for entry in parsed[code]]
    rows = np.repeat(np.arange(table.rows), np.array([*map(len, parsed)], np.int64)[column.codes])
    # A spreadsheet changes no decimal mark inside a text.
    spelling = replace(column.spelling, decimal="point")

    def part(at: int) -> Column:
        texts, codes = distinct([entry[at] for entry in entries], from_csv=False)
        return replace(column, row_numbers=column.row_numbers[rows], spelling=spelling, texts=texts, codes=codes)

    parts = replace(table, columns={"operator": part(0), "start": part(1), "end": part(2)}, rows=len(rows))
    operators = [known.get(name, -1) for name in parts["operator"].names(required=False)]
    return ListedStints(rows, np.array(operators, np.int64), parts)


def _entries(cell: str, known: Mapping[str, int]) -> list[tuple[str, ...]]:
    try:
        texts = [cell] if cell in known else next(csv.reader([cell], skipinitialspace=True))
    except csv.Error:
        raise CellError("is not a list of operators, separated by commas") from None
    names = filter(None, map(tidy, texts))
    return [
        found.groups() if text not in known and (found := STINT.fullmatch(text)) else (text, "", "") for text in names
    ]
