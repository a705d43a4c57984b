"""What the writers of the tables share."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np

from offshop.formats.cells.moments import SPREADSHEET_DAYS
from offshop.formats.ticks import written_moments
from offshop.shop import Clock, InputError
from offshop.support.arrays import Bools, Ints

Columns = dict[str, list[Any]]  # by header


def inexpressible(what: str) -> InputError:
    return InputError(f"the shop cannot be written as tables, which have no way to say that {what}")


def from_rows(headers: str, rows: Iterable[tuple[Any, ...]]) -> Columns:
    return dict(zip(headers.split(", "), map(list, zip(*rows, strict=True)), strict=False))


def if_used(columns: Columns) -> Columns:
    """Leaves out the columns that are empty."""
    return {header: cells for header, cells in columns.items() if any(cell != "" for cell in cells)}


def only_where(given: Bools, cells: list[Any]) -> list[Any]:
    return [cell if is_given else "" for cell, is_given in zip(cells, given.tolist(), strict=True)]


def moment_column(header: str, clock: Clock, ticks: Ints, given: Bools) -> Columns:
    """Names the unit where plain times could be taken for a spreadsheet's dates."""
    is_unclear = clock.origin is None and np.isin(ticks[given] // clock.scale, SPREADSHEET_DAYS).any()
    cells = written_moments(clock, np.where(given, ticks, 0)) if given.any() else ticks.tolist()
    return {f"{header}(min)" if is_unclear else header: only_where(given, cells)}


def plain(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def percentage(share: float) -> str:
    return f"{Decimal(plain(share)).scaleb(2):f}%"
