"""Leaves out the rows of a log that the user says are no work, such as breakdowns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from offshop.formats.cells.column import Column, tidy
from offshop.formats.cells.table import Table, key
from offshop.formats.text import listing, shown
from offshop.logs.bookings import NAMED
from offshop.shop import InputError
from offshop.support.arrays import Bools
from offshop.support.errors import unknown_name

LeaveOut = Mapping[str, str | Sequence[str]]  # by header, the values whose rows are left out


def _column_headed(table: Table, header: str) -> Column:
    """Returns any of the log's columns by its header, whether or not it has a meaning."""
    columns = [*(table[name] for name in table.layout.names if name in table.present), *table.others]
    found = [column for column in columns if key(column.header) == key(header)]
    if not found:
        raise unknown_name("column of the log", header, [column.header for column in columns])
    if len(found) > 1:
        raise InputError(f"{table.place}: several columns are headed {shown(header)}; rename one")
    return found[0]


def rows_left_out(table: Table, leave_out: LeaveOut) -> Bools:
    """Marks the rows that the user wants left out. A value that no row holds is taken for a slip."""
    marked = np.zeros(table.rows, bool)
    for header, values in leave_out.items():
        column = _column_headed(table, header)
        texts = np.array([text.casefold() for text in column.texts], object)
        for value in values if isinstance(values, list | tuple | set) else [values]:
            if not (matches := texts == tidy(str(value)).casefold()).any():
                raise InputError(
                    f"{table.place}, column {column.header}: no row to leave out holds {shown(value)}; "
                    f"choose among {listing([shown(text) for text in column.texts])}"
                )
            marked |= matches[column.codes]
    if marked.all():
        raise InputError(f"{table.place}: every row is left out; leave out fewer")
    return marked


def without_cells(table: Table, rows: Bools) -> Table:
    """Empties all but the names in those rows, so that their faults do not count."""

    def emptied(column: Column) -> Column:
        blank = column.texts.index("") if "" in column.texts else len(column.texts)
        used, codes = np.unique(np.where(rows, blank, column.codes), return_inverse=True)
        texts = [*column.texts, ""]
        return replace(column, texts=[texts[code] for code in used.tolist()], codes=codes)

    return replace(
        table, columns={name: each if name in NAMED else emptied(each) for name, each in table.columns.items()}
    )
