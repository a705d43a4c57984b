"""A sheet's rows below its header, as columns under our names for them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from offshop.formats.cells.column import Column, distinct
from offshop.formats.cells.faults import Faults, warn
from offshop.formats.cells.headers import Header, Layout, find_header, key
from offshop.formats.cells.sheet import UNCOMPUTED, Sheet
from offshop.formats.cells.spelling import IGNORE, Spelling
from offshop.formats.cells.writing import unguarded
from offshop.formats.text import listing, shown

__all__ = ["Layout", "Table", "find_table", "key"]

FAILED_FORMULA = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|CALC!)|Err:5\d\d")
NO_STORED_VALUE = "the formula has no stored value; open the workbook in a spreadsheet, recalculate and save it"
TOTAL = re.compile(r"\b((sub|grand)[- ]?)?(totals?|sum|(gesamt|zwischen)?summe|gesamt|totaal|totale)\b", re.IGNORECASE)
RULE = re.compile(r"(?=.*[-=_]{3})[-=_+: ]+")  # a line drawn under the header
ROW_COUNT = re.compile(r"\(?\d+ (rows?|row\(s\)|records?)( affected| selected)?[.)]?", re.IGNORECASE)
UNIT_ABOVE = re.compile(r"(^|\bin |[(\[])(hours|hrs|h|seconds|secs?|days)($|[)\].,;])", re.IGNORECASE)
NAMING_COLUMNS = ("job", "part", "step", "machine", "day", "from", "to")  # a row of totals leaves them empty


@dataclass(frozen=True, eq=False)
class Table:
    """A sheet's columns, under our names for them. An optional column that the sheet lacks is here too, empty."""

    place: str
    layout: Layout
    columns: dict[str, Column]
    present: frozenset[str]  # the names that the sheet has a column for
    rows: int
    unused: list[str]  # headers, without those that the user said to ignore
    read_others: Callable[[], list[Column]]

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    @cached_property
    def others(self) -> list[Column]:
        """The unused columns that hold anything."""
        return [column for column in self.read_others() if any(column.texts)]

    def filled_columns(self, *names: str) -> list[Column]:
        """Lists those of the named columns that hold anything, as they stand in each of the stacked tables."""
        return [part for name in names for part in self[name].parts or (self[name],) if any(part.texts)]

    def is_told(self, name: str) -> bool:
        """Says whether the user said which column has this name."""
        return self.layout.told(self[name].header, self[name].spelling.columns) == name

    def warn_of_unused(self) -> None:
        if self.unused:
            warn(self.place, f"columns that are not used: {listing(self.unused, 30)}")


def find_table(sheet: Sheet, layout: Layout, spelling: Spelling, faults: Faults) -> Table | None:
    """Returns None, after reporting why, where the layout's columns cannot be found or read."""
    if (header := find_header(sheet, layout, spelling.columns)) is None:
        faults.add(f"{sheet.place}, row 1", f"the table is empty; it needs {', '.join(layout.required)}")
        return None
    if problems := _header_faults(header, layout):
        for problem in problems:
            faults.add(f"{sheet.place}, row {header.row_number}", problem)
        return None
    places = {name: cells[0] for name, cells in header.claims.items()}
    row_numbers, rows = _body(sheet, header, [places[name] for name in NAMING_COLUMNS if name in places], faults)
    numbers, unit_above = np.array(row_numbers, np.int64), _unit_above(sheet, header)

    def column_at(at: int) -> Column:
        cells = [row[at] if at < len(row) else "" for row in rows]
        title = header.cells[at] if at < len(header.cells) else ""
        title = unguarded(title) if sheet.separator else title
        return Column(sheet, title, numbers, spelling, faults, *distinct(cells, bool(sheet.separator)), unit_above)

    def empty_column(name: str) -> Column:
        return Column(sheet, name, numbers, spelling, faults, [""], np.zeros(len(rows), np.int64))

    columns = {name: column_at(places[name]) if name in places else empty_column(name) for name in layout.names}
    if sum(map(_refuse_failed_formulas, columns.values())):
        return None
    others = [
        at
        for at, cell in enumerate(header.cells)
        if at not in places.values() and layout.told(cell, spelling.columns) != IGNORE
    ]
    unused = [header.cells[at] for at in others if header.cells[at]]
    return Table(sheet.place, layout, columns, frozenset(places), len(rows), unused, lambda: [*map(column_at, others)])


def _header_faults(header: Header, layout: Layout) -> list[str]:
    titles = header.cells
    problems = [
        f"{' and '.join(shown(titles[at]) for at in cells)} could each be the {name} column; "
        + (
            "rename or delete one"
            if len({key(titles[at]) for at in cells}) < len(cells)
            else f'rename one, or choose with --column "{titles[cells[0]]}={name}"'
        )
        for name, cells in header.claims.items()
        if len(cells) > 1
    ]
    if UNCOMPUTED in titles:
        problems.append(f"in the header, {NO_STORED_VALUE}")
    if missing := layout.missing(header.claims):
        problems.append(
            f"no column for {', '.join(missing)} among {listing([shown(cell) for cell in titles if cell])}; "
            f'say which it is with --column "YOUR HEADER={missing[0]}"'
        )
    return problems


def _unit_above(sheet: Sheet, header: Header) -> str:
    """Returns a title, or an upper header over several columns, that names a unit other than minutes."""
    rows = sheet.filled_rows() if header.row_number > sheet.first_row else ()
    above = (cell.strip() for _, row in takewhile(lambda row: row[0] < header.row_number, rows) for cell in row)
    return next((cell for cell in above if UNIT_ABOVE.search(cell)), "")


def _body(sheet: Sheet, header: Header, naming: list[int], faults: Faults) -> tuple[list[int], list[Sequence[str]]]:
    """Returns the numbers and the cells of the rows that hold data."""
    numbers, rows, width = [], [], len(header.row)
    for number, row in sheet.filled_rows():
        if number <= header.row_number or _is_aside(row, header.row) or _is_total(row, naming):
            continue
        numbers.append(number)
        rows.append(row)
        if sheet.separator and len(row) > width and "".join(row[width:]).strip():  # 2,5 would be read as 2
            faults.add(
                f"{sheet.place}, row {number}",
                f"{len(row)} cells under {width} headers; a cell that holds {sheet.separator!r} needs quotes",
            )
    # Where one column names the rows, only the last can be told from a row that is so named.
    if len(naming) == 1 and len(rows) > 1 and TOTAL.fullmatch("".join(rows[-1][naming[0] :][:1]).strip(" :")):
        return numbers[:-1], rows[:-1]
    return numbers, rows


def _is_aside(row: Sequence[str], header: Sequence[str]) -> bool:
    """Recognises a comment, a database's rule or count of rows, and the header again on a new page or file."""
    if len(header) > 1 and not any(row[1:]):
        return row[0].startswith(("```", "# ")) or bool(ROW_COUNT.fullmatch(row[0].strip()) or RULE.fullmatch(row[0]))
    if row[0].lstrip("\ufeff").strip('"') == header[0] and row[1:] == header[1:]:
        return True
    return row[0].startswith("```") or (row[0][:1] in "-=_+:" and bool(RULE.fullmatch("".join(row))))


def _is_total(row: Sequence[str], naming: list[int]) -> bool:
    """Recognises a row that is labelled as a total and names nothing else."""
    names = [row[at] for at in naming if at < len(row) and row[at].strip()]
    if len(names) > 1 or len(naming) < 2:
        return False
    return any(TOTAL.search(cell) for cell in names or row)


def _refuse_failed_formulas(column: Column) -> bool:
    failed = [code for code, text in enumerate(column.texts) if text == UNCOMPUTED or FAILED_FORMULA.fullmatch(text)]
    for code in failed:
        rows = np.flatnonzero(column.codes == code)
        fault = f"{shown(column.texts[code])} is a formula's error; mend the formula, or empty the cell"
        if column.texts[code] == UNCOMPUTED:
            fault = NO_STORED_VALUE
        column.faults.add(column.place(rows[0]), fault, len(rows))
    return bool(failed)
