"""A grid of text cells, and CSV as one. Nothing is guessed about the cells' meaning."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import time, timedelta
from itertools import islice
from typing import Any, NamedTuple

from offshop.formats.text import decode
from offshop.shop import InputError

SEPARATORS = ",;\t|"
OPENING_ROWS = 40  # the header is looked for among these
UNCOMPUTED = "#NOT CALCULATED"  # stands for a formula with no stored value


class Sheet(NamedTuple):
    """A grid of cells. Rows are made on demand, so that it can be recognised, or refused, without holding it."""

    place: str
    rows: Callable[[], Iterable[Sequence[str]]]
    most_rows: int
    first_row: int = 1  # the number that the user sees beside the first
    separator: str = ""  # of a CSV file
    has_decimal_points: bool = False  # whether 1.250 as text is a fraction, unless other cells say otherwise

    def filled_rows(self) -> Iterator[tuple[int, Sequence[str]]]:
        """Yields the rows that are not empty, with the numbers that the user sees."""
        return ((number, row) for number, row in enumerate(self.rows(), self.first_row) if "".join(row).strip())

    def is_empty(self) -> bool:
        return next(self.filled_rows(), None) is None


class StoredNumber(str):
    """The text of a cell that held a number, whose point is certainly a decimal point."""


class DayOrMidnight(str):
    """The text of a date among date-times, in a file that does not tell a day from its midnight."""


Sheets = dict[str, Callable[[], Sheet]]  # by name, and loaded only if needed


def csv_sheet(place: str, text: str) -> Sheet:
    if is_marked_up(text):
        raise InputError(f"{place} is a web page or XML; open it in a spreadsheet, and save it as .xlsx or CSV")
    separator = max(SEPARATORS, key=lambda mark: _regularity(opening_rows(text, mark)))

    def rows() -> Iterator[list[str]]:
        count = 0
        try:
            for row in _reader(text, separator, strict=True):
                count += 1
                yield row
        except csv.Error as error:
            raise InputError(f"{place}, row {count + 1}: cannot be read as CSV ({error}); check its quotes") from None

    return Sheet(
        place,
        rows,
        max(text.count("\n"), text.count("\r")) + 1,
        separator=separator,
        has_decimal_points=separator == ",",
    )


def is_marked_up(text: str) -> bool:
    """Recognises a table in HTML or XML, which many systems export under the name of a workbook."""
    opening = text[:100_000].lstrip().lower()
    return opening.startswith(("<", "mime-version:")) and any(tag in opening for tag in ("<table", "<workbook"))


def opening_rows(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(_reader(text[:100_000], separator, strict=False), OPENING_ROWS))
    return rows


def _reader(text: str, separator: str, strict: bool) -> Any:
    # StringIO would hold four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _regularity(rows: list[list[str]]) -> int:
    """Scores a separator. The right one cuts most rows into the same number of cells, and many of them."""
    widths = Counter(map(len, rows))
    return max((count * count * (width - 1) for width, count in widths.items()), default=0)


def cell_text(cell: object) -> str:
    """Spells a workbook's or a frame's value as a CSV file would hold it."""
    if isinstance(cell, str):
        return cell
    if type(cell) is int:
        return str(cell)
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds():.6f} s" if cell.days < 0 else hours_text(cell)
    if isinstance(cell, time):
        return str(cell.replace(tzinfo=None))
    if isinstance(cell, bytes):
        return decode(cell, "a cell")
    if isinstance(cell, list | tuple | set | frozenset) or getattr(cell, "ndim", 0) > 0:
        items: Any = cell
        return "; ".join((sorted if isinstance(cell, set | frozenset) else list)(map(cell_text, items)))
    text = str(cell)
    if text in ("nan", "NaT"):
        return ""
    return StoredNumber(text.removesuffix(".0")) if re.match(r"-?\d+\.\d", text) else text


def hours_text(length: timedelta) -> str:
    minutes, seconds = divmod(length.total_seconds(), 60)
    return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".removesuffix(".000000")
