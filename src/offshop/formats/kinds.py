"""The kinds of file that offshop writes, and how an earlier file of each is recognised."""

import codecs
import csv
import io
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from offshop.formats.cells.lookalikes import words
from offshop.formats.layouts import PLAN

OPENING_BYTES = 2**16
PLAN_SHEET = re.compile(r"plan|dispatch( by operator)?( \d+)?|late orders|finish and slack|warnings")
# Words in the names of tables that record what happened, in the very columns of a plan.
RECORD_WORDS = {"progress", "log", "logs", "actual", "actuals", "history", "booking", "bookings"}


class Kind(NamedTuple):
    name: str  # as in "it is not a plan"
    recognises: Callable[[Path], bool]


def opening(path: Path) -> bytes:
    """Reads the start of a file, without a byte-order mark."""
    with path.open("rb") as file:
        return file.read(OPENING_BYTES).removeprefix(codecs.BOM_UTF8)


def opening_with(pattern: bytes) -> Callable[[Path], bool]:
    """Makes a test of whether a file's start matches a regular expression."""
    return lambda path: bool(re.match(pattern, opening(path), re.DOTALL))


def _is_plan_table(path: Path) -> bool:
    """Tells a plan, even one that a spreadsheet saved again, from a log or progress with the same columns."""
    text = opening(path).decode("latin-1")  # any bytes will do, since only our own headers are looked for
    named = set(words(path.stem))
    if (named & RECORD_WORDS and "plan" not in named) or not (found := re.match(r'"?job"?([,;\t])', text)):
        return False
    header, *rows = csv.reader(io.StringIO(text, newline=""), delimiter=found[1])
    if not set(header) >= set(PLAN.required) or {"remaining", "duration"} & set(header):
        return False
    whole_rows = rows if len(text) < OPENING_BYTES - len(codecs.BOM_UTF8) else rows[:-1]
    end = header.index("end")
    return all(any(row[end : end + 1]) for row in whole_rows if any(row))


def _is_plan_workbook(path: Path) -> bool:
    """Looks for our sheets and for no others, which the user would have added. `dispatch` may have been deleted."""
    try:
        with zipfile.ZipFile(path) as book, book.open("xl/workbook.xml") as part:
            sheets = re.findall(r'<(?:\w+:)?sheet [^>]*?name="([^"]*)"', part.read(2**20).decode(errors="replace"))
    except (zipfile.BadZipFile, KeyError):
        return False
    return "plan" in sheets and len(sheets) > 1 and all(map(PLAN_SHEET.fullmatch, sheets))


def _is_dataset(path: Path) -> bool:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return b'"offshop dataset"' in (pq.read_schema(path).metadata or {}).get(b"offshop", b"")
    except (pa.ArrowException, OSError):
        return False


PLANS = {
    ".csv": Kind("a plan", _is_plan_table),
    ".json": Kind("a plan", opening_with(rb'\s*\{.*"kind":\s*"offshop plan"')),
    ".xlsx": Kind("a plan with no other sheets", _is_plan_workbook),
    ".html": Kind("a plan", opening_with(rb"<!doctype html>.*script-src 'sha256-.*id=\"gantt\"")),
}
DATASET = Kind("a dataset", _is_dataset)
POLICY = Kind("a policy", opening_with(rb'.{8}\{.*\\"kind\\": \\"offshop policy\\"'))
CHECKPOINT = Kind("a checkpoint", opening_with(rb'.{8}\{.*\\"kind\\": \\"offshop checkpoint\\"'))
TRAINING_LOG = Kind("a training log", opening_with(rb'\{"update": \d+, "gap": '))


def figure_of(table: Path) -> Kind:
    """Describes the figure that is saved with a table. A picture without that table is somebody else's."""
    return Kind(f"the figure of {table.name}", lambda path: table.exists() and opening(path).startswith(b"\x89PNG"))
