"""A grid of text cells, from CSV, a workbook or a data frame. Nothing is guessed about their meaning."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import time, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from offshop.formats.text import decode, read_bytes
from offshop.shop import InputError
from offshop.support.limits import MAX_FILE_BYTES

SEPARATORS = ",;\t|"
OPENING_ROWS = 40  # the header is looked for among these
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Sheet(NamedTuple):
    place: str
    rows: Sequence[Sequence[str]]
    first_row: int = 1  # the number that the user sees beside rows[0]
    separator: str = ""  # of a CSV file


class StoredNumber(str):
    """The text of a cell that held a number, whose point is certainly a decimal point."""


Sheets = dict[str, Callable[[], Sheet]]  # by name, and loaded only if needed


def file_sheets(path: Path) -> Sheets:
    data = read_bytes(path)
    if data.startswith(WORKBOOK_SIGNATURES):
        return workbook_sheets(path, data)
    return {path.stem: partial(csv_sheet, str(path), decode(data, path))}


def csv_sheet(place: str, text: str) -> Sheet:
    separator = max(SEPARATORS, key=lambda mark: _regularity(opening_rows(text, mark)))
    rows: list[list[str]] = []
    try:
        rows.extend(_reader(text, separator, strict=True))
    except csv.Error as error:
        raise InputError(f"{place}, row {len(rows) + 1}: cannot be read as CSV ({error}); check its quotes") from None
    return Sheet(place, rows, separator=separator)


def opening_rows(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(_reader(text[:100_000], separator, strict=False), OPENING_ROWS))
    return rows


def _reader(text: str, separator: str, strict: bool) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)


def _regularity(rows: list[list[str]]) -> int:
    """The right separator cuts most rows into the same number of cells, and many of them."""
    widths = Counter(map(len, rows))
    return max((count * count * (width - 1) for width, count in widths.items()), default=0)


def workbook_sheets(path: Path, data: bytes) -> Sheets:
    from python_calamine import CalamineError, CalamineWorkbook, CellError

    has_merges = b"opendocument" not in data[:100]  # calamine cannot list those of an .ods file

    def load(name: str) -> Sheet:
        try:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
        except CalamineError as error:
            raise InputError(f"{path}, sheet {name}: cannot be read ({error})") from None
        # A formula's #REF! is kept as text, so that it does not pass for an empty cell.
        rows = [
            [cell.value if isinstance(cell, CellError) else cell_text(cell) for cell in row]
            for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
        ]
        # A cell merged down several rows speaks for each of them.
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        return Sheet(f"{path}, sheet {name}", rows)

    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
            if unpacked > 4 * MAX_FILE_BYTES:
                raise InputError(f"{path} is too large: it unpacks to {unpacked // 2**20:,} MB")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a workbook that can be read ({error})") from None
    return {name: partial(load, name) for name in workbook.sheet_names}


def frame_sheet(place: str, frame: Any) -> Sheet:
    """From pandas, polars, Arrow, a mapping of columns, or a list of records."""
    if isinstance(frame, list | tuple) and all(isinstance(record, Mapping) for record in frame):
        names = dict.fromkeys(name for record in frame for name in record)
        frame = {name: [record.get(name) for record in frame] for name in names}
    elif hasattr(frame, "to_pydict"):
        frame = frame.to_pydict()
    if isinstance(frame, Mapping):
        named = list(frame.items())
    elif hasattr(frame, "reset_index"):
        named = list(frame.reset_index(drop=not any(frame.index.names)).items())
    elif hasattr(frame, "columns"):
        named = [(name, frame[name]) for name in frame.columns]
    else:
        raise InputError(f"{place}: expected a path or a data frame, not {type(frame).__name__}")
    if any(isinstance(cells, str) or not hasattr(cells, "__len__") for _, cells in named):
        raise InputError(f"{place}: each column must be a list of cells")
    columns = [[str(name), *_column_texts(cells)] for name, cells in named]
    if len(set(map(len, columns))) > 1:
        raise InputError(f"{place}: the columns differ in length")
    return Sheet(place, list(zip(*columns, strict=True)), first_row=0)


def _column_texts(cells: Any) -> list[str]:
    texts = list(map(cell_text, cells))
    # pandas has no type for dates, and keeps them as midnights.
    if hasattr(cells, "dt") and hasattr(cells, "iloc") and all(t.endswith(" 00:00:00") for t in texts if t):
        return [text.removesuffix(" 00:00:00") for text in texts]
    return texts


def cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds():.6f} s" if cell.days < 0 else _hours_text(cell)
    if isinstance(cell, time):
        return str(cell.replace(tzinfo=None))
    text = str(cell)
    if text in ("nan", "NaT"):
        return ""
    return StoredNumber(text.removesuffix(".0")) if re.match(r"-?\d+\.\d", text) else text


def _hours_text(length: timedelta) -> str:
    minutes, seconds = divmod(length.total_seconds(), 60)
    return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".removesuffix(".000000")
