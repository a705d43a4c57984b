"""A table's column. Each distinct text is converted once, and each fault is reported with its row."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

import numpy as np

from offshop.formats.cells.faults import Faults, warn
from offshop.formats.cells.sheet import Sheet
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.writing import unguarded
from offshop.formats.text import listing, shown
from offshop.support.arrays import Bools, Ints

Value = TypeVar("Value")
Options = ParamSpec("Options")
NOTHING = frozenset({"", "-", "--", "\u2013", "\u2014", "na", "n/a", "nan", "nat", "null", "none", "\\n"})
DITTO = ('"', "''", "\u3003", "\u201d", "ditto")
NO_NAMES = (NOTHING - {"", "na", "nan", "nat"}) | {"?", "??", "???", "tbd", "tba", "unknown", "unassigned"}
SHORTENED_NUMBER = re.compile(r"\d[.,]\d+e\+\d\d", re.IGNORECASE)
TWICE_ENCODED = re.compile("[\xc2-\xc5][^\x00-\x7f]")  # UTF-8 that was read as Windows-1252


class CellError(Exception):
    """Why a cell cannot be used, in words that follow the cell's text."""


def tidy(cell: str) -> str:
    """Removes what the eye cannot see: outer blanks, and the choice of how accents are encoded."""
    if not cell.isascii():
        return unicodedata.normalize("NFC", cell).replace("\u200b", "").replace("\xa0", " ").strip()
    stripped = cell.strip()
    return cell if stripped == cell else stripped  # an unchanged cell keeps its type


def loosely(name: str) -> str:
    """Returns a name without its case, spaces and final full stop."""
    return "".join(unicodedata.normalize("NFKC", ungarbled(name)).casefold().split()).rstrip(".")


def ungarbled(name: str) -> str:
    """Undoes a wrong decoding, so as to compare the names of rows that were pasted from files in two encodings."""
    if name.isascii() or not TWICE_ENCODED.search(name):
        return name
    from ftfy import fix_encoding

    return fix_encoding(name)


def garbled_name(text: str) -> str | None:
    """Words the fault of a cell that has lost the name that it stood for."""
    if text.lower() in DITTO:
        return "repeats the cell above; write the name out"
    if "+" in text and SHORTENED_NUMBER.fullmatch(text):
        return "is a long number that a spreadsheet has cut short; export the column as text"
    return None


def non_names(names: Iterable[str], table: str) -> dict[str, str]:
    """Words the fault of each cell that stands in place of a name, and would join rows that share nothing."""
    missing = f"stands for no name; fill it in or, if it is one, list it in the {table} table"
    return {name: why for name in names if (why := missing if name.lower() in NO_NAMES else garbled_name(name))}


@dataclass(eq=False)
class Column:
    sheet: Sheet
    header: str  # as the user wrote it
    row_numbers: Ints
    spelling: Spelling
    faults: Faults
    texts: list[str]  # the distinct ones
    codes: Ints  # (rows,) into texts
    unit_above: str = ""  # a line above the header that names a unit of time, such as "All times in hours"
    parts: tuple["Column", ...] = ()  # where several tables are stacked, the column of each
    part_of_row: Ints | None = None

    def place(self, row: int) -> str:
        own = self if self.part_of_row is None else self.parts[self.part_of_row[row]]
        return f"{own.sheet.place}, row {self.row_numbers[row]}, column {own.header}"

    def only(self, rows: Ints) -> "Column":
        """Returns some of the rows, for reporting faults in them."""
        part_of_row = None if self.part_of_row is None else self.part_of_row[rows]
        return replace(self, row_numbers=self.row_numbers[rows], codes=self.codes[rows], part_of_row=part_of_row)

    def emptied(self) -> "Column":
        return replace(self, texts=[""], codes=np.zeros_like(self.codes), parts=(), part_of_row=None)

    def text(self, row: int) -> str:
        return self.texts[self.codes[row]]

    def filled(self) -> Bools:
        """Marks the rows that hold more than a blank or the likes of n/a."""
        return np.array([text.lower() not in NOTHING for text in self.texts])[self.codes]

    def named(self) -> Bools:
        """Marks the rows that are not empty, in a column of identifiers."""
        return np.array(list(map(bool, self.texts)))[self.codes]

    def quietly(self) -> "Column":
        """Returns a copy whose faults go unreported."""
        return replace(self, faults=Faults(), parts=tuple(part.quietly() for part in self.parts))

    def fault(self, row: int, fault: str) -> None:
        self.faults.add(self.place(row), fault)

    def refuse(self, wrong: Bools, reason: str | Callable[[int], str]) -> None:
        """Reports the marked rows, once for each distinct text. `reason` may depend on the text's code."""
        rows = np.flatnonzero(wrong)
        codes, firsts, counts = np.unique(self.codes[rows], return_index=True, return_counts=True)
        for at in np.argsort(firsts):
            text = self.texts[codes[at]]
            why = reason if isinstance(reason, str) else reason(codes[at])
            self.faults.add(self.place(rows[firsts[at]]), f"{shown(text) if text else 'the cell'} {why}", counts[at])

    def names(self, required: bool = True) -> list[str]:
        """Returns each row's text, for a column of identifiers."""
        if required and "" in self.texts:
            self.refuse(self.codes == self.texts.index(""), "is empty")
        return [self.texts[code] for code in self.codes.tolist()]

    def lookalikes(self) -> Iterator[tuple[str, str]]:
        """Yields pairs such as `Steel` and `steel`, which are more likely a slip than two names."""
        first: dict[str, str] = {}
        for text in self.texts:
            if (earlier := first.setdefault(loosely(text), text)) != text:
                yield earlier, text

    def warn_of_lookalikes(self) -> None:
        if pairs := [f"{shown(earlier)} and {shown(text)}" for earlier, text in self.lookalikes()]:
            warn(f"{self.sheet.place}, column {self.header}", f"taken as different names: {listing(pairs)}")

    def refuse_lookalikes(self, listed: Container[str], things: str, table: str) -> None:
        """Refuses lookalikes, unless both are among those that another table lists."""
        others = {text: earlier for earlier, text in self.lookalikes() if earlier not in listed or text not in listed}
        self.refuse_texts({text: two_spellings(earlier, things, table) for text, earlier in others.items()})

    def refuse_texts(self, reasons: dict[str, str]) -> None:
        if reasons:
            wrong = np.array([text in reasons for text in self.texts])
            self.refuse(wrong[self.codes], lambda code: reasons[self.texts[code]])

    def convert(self, parse: Callable[[str], Value], blank: Value, required: bool) -> list[Value]:
        """Parses each of `texts`, and gives `blank` where the cell is empty or faulty."""
        values, reasons = [], {}
        for code, text in enumerate(self.texts):
            value = blank
            if text.lower() not in NOTHING:
                try:
                    value = parse(text)
                except CellError as error:
                    reasons[code] = str(error)
            elif required:
                reasons[code] = "is not a value, and one is needed" if text else "is empty"
            values.append(value)
        if reasons:
            self.refuse(np.isin(self.codes, list(reasons)), reasons.__getitem__)
        return values


def part_by_part(
    read: Callable[Concatenate[Column, Options], np.ndarray],
) -> Callable[Concatenate[Column, Options], np.ndarray]:
    """Has a function read each table of a stacked column by itself, under its own header and decimal mark."""

    @wraps(read)
    def read_parts(column: Column, /, *arguments: Options.args, **options: Options.kwargs) -> np.ndarray:
        return np.concatenate([read(part, *arguments, **options) for part in column.parts or (column,)])

    return read_parts


def two_spellings(other: str, things: str, table: str) -> str:
    """Words the fault of a name that is nearly another."""
    return f"is nearly {shown(other)}; spell them alike or, if they are two {things}, list both in the {table} table"


def distinct(cells: Sequence[str], from_csv: bool) -> tuple[list[str], Ints]:
    """Returns the distinct tidy texts in order of appearance, and the place of each cell among them."""
    texts: dict[str, int] = {}
    code = {
        cell: texts.setdefault(tidy(unguarded(cell) if from_csv else cell), len(texts)) for cell in dict.fromkeys(cells)
    }
    return list(texts), np.fromiter(map(code.__getitem__, cells), np.int64, len(cells))
