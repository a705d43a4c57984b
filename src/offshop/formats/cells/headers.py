"""Finds a sheet's header, and which of its cells names which column."""

import re
import unicodedata
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from offshop.formats.cells.column import tidy
from offshop.formats.cells.numbers import header_unit
from offshop.formats.cells.sheet import OPENING_ROWS, Sheet
from offshop.formats.cells.spelling import IGNORE

TOLD, OWN_NAME, OTHER_NAME, LOOSE_NAME = range(4)  # claims to a column, the best first


def key(name: str) -> str:
    """Returns what is left of a name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", tidy(name)).casefold())


def is_among(header: str, names: str) -> bool:
    """Says whether a header, with or without its unit, is one of some names that commas separate."""
    return bool({key(header), key(header_unit(header[:100])[0])} & {key(name) for name in names.split(",")} - {""})


@dataclass(frozen=True)
class Layout:
    """A table's columns, each with its other names separated by commas."""

    required: Mapping[str, str]
    optional: Mapping[str, str] = field(default_factory=dict)
    # Names that mean this column if another header takes their usual meaning.
    second_meanings: Mapping[str, str] = field(default_factory=dict)
    # Words that suggest an optional column, too loosely to be taken for it.
    hints: Mapping[str, str] = field(default_factory=dict)
    # Words for what would change a plan, but is not read from this table.
    unread: str = ""
    name: str = ""  # lets --column "jobs.Header=..." speak of this table alone
    # The optional column that may take the place of a required one.
    stand_ins: Mapping[str, str] = field(default_factory=dict)
    # Names that mean this column only for want of a better one, the best first.
    loose_names: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        return [*self.required, *self.optional]

    @cached_property
    def _meanings(self) -> dict[str, str]:
        return _by_key({**self.required, **self.optional})

    @cached_property
    def _loose_claims(self) -> dict[str, tuple[str, int]]:
        return {
            key(word): (name, rank)
            for name, others in self.loose_names.items()
            for rank, word in enumerate(others.split(","), LOOSE_NAME)
        }

    def missing(self, present: Container[str]) -> list[str]:
        """Lists the required columns that a table lacks."""
        return [name for name in self.required if name not in present and self.stand_ins.get(name, "") not in present]

    def meaning(self, header: str) -> str | None:
        """Returns the column that a header usually names."""
        return self._meanings.get(key(header)) or self._meanings.get(key(header_unit(header[:100])[0]))

    def told(self, header: str, columns: Mapping[str, str] | None) -> str | None:
        """Returns the column that the user says a header names, or IGNORE."""
        said = {key(theirs): key(ours) for theirs, ours in (columns or {}).items()}
        ours = said.get(key(self.name + header), said.get(key(header), "")) if said and header else ""
        return IGNORE if ours == IGNORE else self._meanings.get(ours)

    def claims(self, header: Sequence[str], columns: Mapping[str, str] | None) -> dict[str, list[int]]:
        """Returns, for each name, the cells with the best claim to it."""
        ranked: dict[str, dict[int, int]] = {}
        for at, cell in enumerate(header[:1000]):
            told = self.told(cell, columns)
            if told and told != IGNORE:
                ranked.setdefault(told, {})[at] = TOLD
            elif not told and (name := self.meaning(cell)):
                is_own = key(name) in (key(cell), key(header_unit(cell[:100])[0]))
                ranked.setdefault(name, {})[at] = OWN_NAME if is_own else OTHER_NAME
            elif not told and key(cell) in self._loose_claims:
                name, rank = self._loose_claims[key(cell)]
                ranked.setdefault(name, {})[at] = rank
        for second, names in self.second_meanings.items():
            for ranks in [ranks for name, ranks in ranked.items() if name != second and len(ranks) > 1]:
                movable = [at for at, rank in ranks.items() if rank == OTHER_NAME and is_among(header[at], names)]
                for at in movable if len(movable) < len(ranks) else ():
                    ranked.setdefault(second, {})[at] = ranks.pop(at)
        return {name: [at for at in ranks if ranks[at] == min(ranks.values())] for name, ranks in ranked.items()}


def _by_key(names: Mapping[str, str]) -> dict[str, str]:
    return {key(word): name for name, others in names.items() for word in (name, *others.split(",")) if word}


class Header(NamedTuple):
    row_number: int
    row: Sequence[str]  # as it is in the sheet
    cells: list[str]  # on one line each
    claims: dict[str, list[int]]


def find_header(sheet: Sheet, layout: Layout, columns: Mapping[str, str] | None) -> Header | None:
    """Returns the opening row that names most of the layout's columns, or None for an empty sheet."""
    candidates = (
        Header(number, row, cells := [" ".join(cell.split()) for cell in row], layout.claims(cells, columns))
        for number, row in islice(sheet.filled_rows(), OPENING_ROWS)
    )
    return max(candidates, key=lambda header: (len(header.claims), sum(map(bool, header.row))), default=None)
