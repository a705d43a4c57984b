"""A workbook's visible sheets, with each cell as the spreadsheet means it."""

import io
import zipfile
from datetime import date, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from offshop.formats.cells.faults import warn
from offshop.formats.cells.sheet import DayOrMidnight, Sheet, Sheets, cell_text
from offshop.formats.cells.workbook_xml import SheetDetails, ods_details, xlsx_details
from offshop.formats.text import listing
from offshop.shop import InputError
from offshop.support.limits import MAX_FILE_BYTES, MAX_OPERATIONS

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def workbook_sheets(path: Path, data: bytes) -> Sheets:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        parts = archive.infolist() if archive else []
        if (unpacked := sum(part.file_size for part in parts)) > 4 * MAX_FILE_BYTES:
            raise InputError(f"{path} is too large: it unpacks to {unpacked // 2**20:,} MB")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a workbook that can be read ({error})") from None
    is_ods, is_xlsx = (any(part.filename == name for part in parts) for name in ("content.xml", "xl/workbook.xml"))

    @cache
    def load(name: str) -> Sheet:
        place, details = f"{path}, sheet {name}", None
        try:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
            if sheet.height > MAX_OPERATIONS:
                raise InputError(f"{place}: a sheet may have {MAX_OPERATIONS:,} rows, not {sheet.height:,}")
            if archive and (is_ods or is_xlsx):
                details = (ods_details if is_ods else xlsx_details)(archive, name)
        except InputError:
            raise
        except (CalamineError, ParseError, zipfile.BadZipFile, LookupError, OverflowError, ValueError) as error:
            raise InputError(f"{place}: cannot be read ({error})") from None
        rows = _rows(sheet.to_python(skip_empty_area=False, preserve_errors=True), details)
        # A cell merged down several rows speaks for each of them.
        for (top, left), (bottom, _) in details.merges if details and is_ods else sheet.merged_cell_ranges:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        return Sheet(place, lambda: rows, len(rows))

    grids = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if hidden := [sheet.name for sheet in grids if sheet.visible != SheetVisibleEnum.Visible]:
        warn(str(path), f"hidden sheets are not read: {listing(hidden)}")
    return {sheet.name: partial(load, sheet.name) for sheet in grids if sheet.name not in hidden}


def filled_sheets(sheets: Sheets) -> Sheets:
    """Leaves out the empty sheets that a new workbook comes with, unless all are empty."""
    return {name: load for name, load in sheets.items() if not load().is_empty()} or dict(list(sheets.items())[:1])


def _rows(cells: list[list[Any]], details: SheetDetails | None) -> list[list[str]]:
    from python_calamine import CellError

    # A formula's #REF! is kept as text, so that it does not pass for an empty cell.
    rows = [[cell.value if isinstance(cell, CellError) else cell_text(cell) for cell in row] for row in cells]
    if details is None:  # the binary formats, whose cell formats are not known
        timed = {at for row in cells for at, cell in enumerate(row) if type(cell) is datetime}
        for row, texts in zip(cells, rows, strict=True):
            for at in (at for at in timed if type(row[at]) is date):
                texts[at] = DayOrMidnight(texts[at])
        return rows
    for (top, left), text in details.texts.items():
        rows += [[] for _ in range(top + 1 - len(rows))]
        rows[top] += [""] * (left + 1 - len(rows[top]))
        rows[top][left] = text
    for top, left in details.date_times:
        if top < len(cells) and left < len(cells[top]) and type(cells[top][left]) is date:
            rows[top][left] += " 00:00"
    return rows
