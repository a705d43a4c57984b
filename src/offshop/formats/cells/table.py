"""Finds a sheet's header, and its columns under whatever names they go by."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from offshop.formats.cells.column import Column, distinct, tidy
from offshop.formats.cells.faults import Faults, warn
from offshop.formats.cells.numbers import header_unit
from offshop.formats.cells.sheet import OPENING_ROWS, Sheet
from offshop.formats.cells.spelling import Spelling
from offshop.formats.text import listing, shown


def key(name: str) -> str:
    """What is left of a name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", tidy(name).casefold())


@dataclass(frozen=True)
class Layout:
    """A table's columns, each with its other names separated by commas."""

    required: Mapping[str, str]
    optional: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        return [*self.required, *self.optional]

    @cached_property
    def _meanings(self) -> dict[str, str]:
        others = {**self.required, **self.optional}
        return {key(word): name for name in others for word in (name, *others[name].split(",")) if word}

    def claims(self, header: Sequence[str], columns: Mapping[str, str] | None) -> dict[str, list[int]]:
        """For each name, the cells with the best claim to it: the user's word, then ours, then another."""
        told = {key(theirs): self._meanings.get(key(ours)) for theirs, ours in (columns or {}).items()}
        ranked: dict[str, dict[int, list[int]]] = {}
        for at, cell in enumerate(header[:1000]):
            whole, bare = key(cell), key(header_unit(cell[:100])[0])
            if name := told.get(whole) or self._meanings.get(whole) or self._meanings.get(bare):
                rank = 0 if told.get(whole) else 1 if key(name) in (whole, bare) else 2
                ranked.setdefault(name, {}).setdefault(rank, []).append(at)
        return {name: cells[min(cells)] for name, cells in ranked.items()}


@dataclass(frozen=True)
class Table:
    """An optional column that the sheet lacks is here too, empty."""

    place: str
    columns: dict[str, Column]
    rows: int
    unused: list[str]

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def warn_of_unused(self) -> None:
        if self.unused:
            warn(self.place, f"columns that are not used: {listing(self.unused, 30)}")


def find_table(sheet: Sheet, layout: Layout, spelling: Spelling, faults: Faults) -> Table | None:
    """None, after reporting why, where the required columns cannot be found."""
    filled = [at for at, row in enumerate(sheet.rows) if "".join(row).strip()]
    if not filled:
        faults.add(f"{sheet.place}, row 1", f"the table is empty; it needs {', '.join(layout.required)}")
        return None

    def likeness(at: int) -> tuple[int, int]:
        return len(layout.claims(sheet.rows[at], spelling.columns)), sum(map(bool, sheet.rows[at]))

    top = max(filled[:OPENING_ROWS], key=likeness)
    header = [" ".join(cell.split()) for cell in sheet.rows[top]]
    claims = layout.claims(header, spelling.columns)
    if problems := _header_faults(header, claims, layout):
        for problem in problems:
            faults.add(f"{sheet.place}, row {top + sheet.first_row}", problem)
        return None

    body = [at for at in filled if at > top and not _is_aside(sheet.rows[at], sheet.rows[top])]
    numbers = np.array(body, np.int64) + sheet.first_row
    rows = [sheet.rows[at] for at in body]
    if sheet.separator:
        _refuse_overflow(sheet, header, body, faults)

    def column(name: str) -> Column:
        if name not in claims:
            return Column(sheet, name, numbers, spelling, faults, [""], np.zeros(len(rows), np.int64))
        at = claims[name][0]
        cells = [row[at] if at < len(row) else "" for row in rows]
        return Column(sheet, header[at], numbers, spelling, faults, *distinct(cells, bool(sheet.separator)))

    used = {cells[0] for cells in claims.values()}
    unused = [cell for at, cell in enumerate(header) if cell and at not in used]
    return Table(sheet.place, {name: column(name) for name in layout.names}, len(rows), unused)


def _header_faults(header: list[str], claims: dict[str, list[int]], layout: Layout) -> list[str]:
    problems = [
        f"{' and '.join(shown(header[at]) for at in cells)} could each be the {name} column; "
        f'rename one, or choose with --column "{header[cells[0]]}={name}"'
        for name, cells in claims.items()
        if len(cells) > 1
    ]
    if missing := [name for name in layout.required if name not in claims]:
        problems.append(
            f"no column for {', '.join(missing)} among {listing([shown(cell) for cell in header if cell])}; "
            f'say which it is with --column "YOUR HEADER={missing[0]}"'
        )
    return problems


def _is_aside(row: Sequence[str], header: Sequence[str]) -> bool:
    """A comment, or the header again at the top of a printed page."""
    return row == header or (len(header) > 1 and row[0].startswith("# ") and not any(row[1:]))


def _refuse_overflow(sheet: Sheet, header: list[str], body: list[int], faults: Faults) -> None:
    """An unquoted 2,5 would otherwise be read as 2."""
    width = len(header)
    for at in body:
        if len(row := sheet.rows[at]) > width and "".join(row[width:]).strip():
            faults.add(
                f"{sheet.place}, row {at + sheet.first_row}",
                f"{len(row)} cells under {width} headers; a cell that holds {sheet.separator!r} needs quotes",
            )
