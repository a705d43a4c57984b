"""Several tables of one kind as one, in which each row keeps its own file, header and unit."""

from collections import Counter
from dataclasses import replace

import numpy as np

from offshop.formats.cells.column import Column, distinct
from offshop.formats.cells.table import Table


def stacked(tables: list[Table]) -> Table:
    """Puts the rows of tables below one another. A column that only some have is empty in the others."""
    if len(tables) == 1:
        return tables[0]
    first = tables[0]
    return replace(
        first,
        place=" and ".join(table.place for table in tables),
        columns={name: _joined([table[name] for table in tables]) for name in first.columns},
        present=frozenset().union(*(table.present for table in tables)),
        rows=sum(table.rows for table in tables),
        unused=list(dict.fromkeys(header for table in tables for header in table.unused)),
        read_others=lambda: _others(tables),
    )


def _joined(parts: list[Column]) -> Column:
    texts, codes = distinct([text for part in parts for text in part.names(required=False)], from_csv=False)
    return replace(
        next((part for part in parts if any(part.texts)), parts[0]),
        row_numbers=np.concatenate([part.row_numbers for part in parts]),
        texts=texts,
        codes=codes,
        parts=tuple(parts),
        part_of_row=np.repeat(np.arange(len(parts)), [len(part.codes) for part in parts]),
    )


def _others(tables: list[Table]) -> list[Column]:
    """Joins the unused columns that have the same header."""
    empty = [table[table.layout.names[0]].emptied() for table in tables]
    found: dict[tuple[str, int], list[Column]] = {}
    for at, table in enumerate(tables):
        seen = Counter[str]()
        for column in table.others:
            seen[column.header] += 1
            found.setdefault((column.header, seen[column.header]), empty.copy())[at] = column
    return list(map(_joined, found.values()))
