"""Tables as worksheets, in which text stays text and dates are dates."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from offshop.shop import InputError

# The limits of the file format, past which XlsxWriter drops data without a word.
MAX_ROWS = 1_048_575
MAX_CELL_LENGTH = 32_767
MAX_PAGE_BREAKS = 1_023

# Spreadsheets count days from DAY_ZERO, but agree with each other only from FIRST_DATE.
DAY_ZERO = datetime(1899, 12, 30)
FIRST_DATE = datetime(1900, 3, 1)
DAY = timedelta(days=1)

FILTER_BUTTON_WIDTH = 4
WIDEST_COLUMN = 50
A4 = 9

SheetColumns = dict[str, Sequence[Any]]


def add_sheet(book: Workbook, name: str, table: SheetColumns) -> Worksheet:
    """Adds a sheet whose header stays in view, filters its column, and is printed on every page."""
    sheet = book.add_worksheet(name)
    heading = book.add_format({"bold": True, "bg_color": "#E4EAF1", "bottom": 1})
    for column, (title, cells) in enumerate(table.items()):
        sheet.write_string(0, column, title, heading)
        width = _write_column(book, sheet, column, cells)
        sheet.set_column(column, column, min(max(width + 2, len(title) + FILTER_BUTTON_WIDTH), WIDEST_COLUMN))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, max(map(len, table.values())), len(table) - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.set_paper(A4)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)
    sheet.hide_gridlines(0)
    sheet.set_footer("&L&F&RPage &P of &N")
    return sheet


def _fits_a_date_cell(moment: datetime) -> bool:
    """Tells whether a cell can hold a moment. It keeps only milliseconds, and no pass of a repeated hour."""
    is_repeated = moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()
    return moment.replace(tzinfo=None) >= FIRST_DATE and moment.microsecond % 1000 == 0 and not is_repeated


def _write_column(book: Workbook, sheet: Worksheet, column: int, cells: Sequence[Any]) -> int:
    """Returns the width in characters. Each type has its own call, since `write` guesses at formulas."""
    has_seconds = any(isinstance(cell, datetime) and (cell.second or cell.microsecond) for cell in cells)
    pattern = "yyyy-mm-dd hh:mm:ss" if has_seconds else "yyyy-mm-dd hh:mm"
    date = book.add_format({"num_format": pattern, "align": "left"})
    text = book.add_format({"num_format": "@"})
    width = 0
    for row, cell in enumerate(cells, 1):
        if isinstance(cell, datetime) and _fits_a_date_cell(cell):
            sheet.write_number(row, column, (cell.replace(tzinfo=None) - DAY_ZERO) / DAY, date)
            width = max(width, len(pattern))
        elif isinstance(cell, int | float):
            sheet.write_number(row, column, cell)
            width = max(width, len(f"{cell:.11g}"))
        elif shown := str(cell or ""):
            if sheet.write_string(row, column, shown, text):
                raise InputError(f"{shown[:20]!r}... is longer than a cell's {MAX_CELL_LENGTH:,} characters")
            width = max(width, len(shown))
    return width
