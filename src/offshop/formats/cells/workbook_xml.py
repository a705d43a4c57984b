"""What calamine does not report of a sheet: cell formats, formulas without a value, and merged cells in .ods."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import product
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

import numpy as np

from offshop.formats.cells.column import tidy
from offshop.formats.cells.sheet import UNCOMPUTED, hours_text

Place = tuple[int, int]  # row and column, from 0
# The numbered formats of percentages, dates and times, from ECMA-376 part 1, 18.8.30.
BUILT_IN_FORMATS = {
    "9": "0%", "10": "0.00%",
    "14": "m/d/yy", "15": "d-mmm-yy", "16": "d-mmm", "17": "mmm-yy", "18": "h:mm am/pm", "19": "h:mm:ss am/pm",
    "20": "h:mm", "21": "h:mm:ss", "22": "m/d/yy h:mm", "45": "mm:ss", "46": "[h]:mm:ss", "47": "mmss.0",
}  # fmt: skip
LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general')
# A number that is shown with its unit, as the format 0.0 "h" shows 1.5 h.
SHOWN_UNIT = re.compile(r"[#0-9.,]+ *(%|h|hrs?|hours?|mins?|minutes?|s|secs?|seconds?|d|days?)\.?")
LONGEST_TIME = 366  # days; a larger number in a time's format is a date-time that shows only its time
ODS_TIME = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")


@dataclass
class SheetDetails:
    texts: dict[Place, str] = field(default_factory=dict)  # that replace calamine's
    date_times: list[Place] = field(default_factory=list)  # cells whose format shows a date and a time
    merges: list[tuple[Place, Place]] = field(default_factory=list)  # first and last cell


def xlsx_details(archive: ZipFile, name: str) -> SheetDetails:
    book = fromstring(archive.read("xl/workbook.xml"))
    # Libraries that cannot calculate store 0 or nothing for a formula, and ask the spreadsheet to do it on opening.
    uncalculated = any(calc.get("fullCalcOnLoad") in ("1", "true") for calc in book.iterfind("{*}calcPr"))
    formats, details = _xlsx_formats(archive), SheetDetails()
    bare = {style: LITERALS.sub("", code) for style, code in formats.items()}
    patterns = {style: pattern for style, pattern in bare.items() if re.search("[ydhs]", pattern)}
    units = {style: unit for style, code in formats.items() if style not in patterns and (unit := _format_unit(code))}
    for place, cell in _xlsx_cells(archive, _xlsx_part(archive, book, name)):
        pattern, unit = patterns.get(style := cell.get("s", "0"), ""), units.get(style)
        if not pattern and not unit and all(child.tag[-2:] != "}f" for child in cell):
            continue
        value, kind = cell.findtext("{*}v"), cell.get("t", "n")
        if cell.find("{*}f") is not None and ((value == "0" and uncalculated) or (not value and kind == "n")):
            details.texts[place] = UNCOMPUTED
        elif pattern and value and kind == "n":
            _note_moment(details, place, float(value), pattern)
        elif unit and value and kind == "n":
            details.texts[place] = _with_unit(float(value), unit)
    return details


def _format_unit(code: str) -> str | None:
    if re.search(r'"[^"]*%|\\%', code):  # a literal sign, which does not scale the number
        return None
    shown = re.sub(r'["\\]|_.|\[[^\]]*\]', "", code.partition(";")[0]).replace("general", "0")
    return found[1] if (found := SHOWN_UNIT.fullmatch(shown.strip())) else None


def _with_unit(value: float, unit: str) -> str:
    """Spells a number with its unit, and never with three decimals, which could pass for thousands."""
    number = np.format_float_positional(value * (100 if unit == "%" else 1), 15, fractional=False, trim="-")
    return number + "0" * (number[-4:-3] == ".") + unit


def _note_moment(details: SheetDetails, place: Place, days: float, pattern: str) -> None:
    has_date = "y" in pattern or "d" in pattern
    if has_date and days == 0:
        details.texts[place] = "1899-12-30"
    elif has_date and "h" in pattern:
        details.date_times.append(place)
    elif not has_date and 0 <= days < LONGEST_TIME:
        # As it is shown, since 3:30 may be a slip for 15:30, and 7:30 under a header in minutes means minutes.
        text = hours_text(timedelta(milliseconds=round(days * 86_400_000)))
        text = text if "s" in pattern else text.removesuffix(":00")
        details.texts[place] = text if "hh" in pattern or "am/pm" in pattern else text.removeprefix("0")


def _xlsx_formats(archive: ZipFile) -> dict[str, str]:
    """Returns the formats in lower case, by the number of their cell style."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = fromstring(archive.read("xl/styles.xml"))
    own = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    numbers = (style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): own.get(key, BUILT_IN_FORMATS.get(key, "")).lower() for style, key in enumerate(numbers)}


def _xlsx_part(archive: ZipFile, book: Element, name: str) -> str:
    links = {link.get("Id"): link.get("Target", "") for link in fromstring(archive.read("xl/_rels/workbook.xml.rels"))}
    sheets = {sheet.get("name"): _attributes(sheet) for sheet in book.iterfind("{*}sheets/{*}sheet")}
    target = links[sheets[name]["id"]]
    return target[1:] if target.startswith("/") else target if target.startswith("xl/") else f"xl/{target}"


def _xlsx_cells(archive: ZipFile, part: str) -> Iterator[tuple[Place, Element]]:
    """Yields the cells. A row or a cell without a reference follows the one before."""
    top = -1
    with archive.open(part) as file:
        for _, row in iterparse(file):
            if row.tag.endswith("}row"):
                top, left = int(row.get("r", top + 2)) - 1, -1
                for cell in row:
                    letters = cell.get("r", "").rstrip("0123456789")
                    left = _column_number(letters) if letters else left + 1
                    yield (top, left), cell
                row.clear()


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def ods_details(archive: ZipFile, name: str) -> SheetDetails:
    details = SheetDetails()
    for rows, columns, cell in _ods_cells(archive, name):
        facts = _attributes(cell)
        shown = "".join(text for line in cell.iterfind("{*}p") for text in line.itertext())
        time = ODS_TIME.fullmatch(facts.get("time-value", ""))
        places = product(rows, columns) if shown or "formula" in facts or "value-type" in facts else ()
        for place in places:
            if "formula" in facts and not shown and not any(fact.endswith("value") for fact in facts) and not len(cell):
                details.texts[place] = UNCOMPUTED
            elif "formula" in facts and shown.startswith(("#", "Err:")):
                details.texts[place] = shown
            elif time:
                days = (int(time[1]) * 3600 + int(time[2]) * 60 + float(time[3])) / 86_400
                hours = "h" if re.match(r"\d:[\d:]*$", shown) else "hh"
                _note_moment(details, place, days, f"{hours}:mm" if shown.count(":") == 1 else f"{hours}:mm:ss")
            elif "value" in facts and (unit := SHOWN_UNIT.fullmatch(tidy(shown).lower())):
                is_scaled = unit[1] == "%" and facts.get("value-type") != "percentage"
                details.texts[place] = _with_unit(float(facts["value"]) / (100 if is_scaled else 1), unit[1])
            elif "date-value" in facts and ":" in shown:
                details.date_times.append(place)
            elif facts.get("date-value", "").endswith("T00:00:00") and shown:
                details.texts[place] = facts["date-value"][:10]
        if (height := int(facts.get("number-rows-spanned", 1))) > 1:
            details.merges.append(((rows[0], columns[0]), (rows[0] + height - 1, columns[0])))
    return details


def _ods_cells(archive: ZipFile, name: str) -> Iterator[tuple[range, range, Element]]:
    """Yields each cell with the rows and columns over which it repeats."""
    top, is_wanted = 0, False
    with archive.open("content.xml") as file:
        for event, element in iterparse(file, ("start", "end")):
            if element.tag.endswith("}table"):
                if is_wanted:
                    return
                is_wanted = event == "start" and _attributes(element).get("name") == name
            elif event == "end" and element.tag.endswith("}table-row"):
                if is_wanted:
                    rows = range(top, top := top + int(_attributes(element).get("number-rows-repeated", 1)))
                    left = 0
                    for cell in element:
                        repeats = int(_attributes(cell).get("number-columns-repeated", 1))
                        yield rows, range(left, left := left + repeats), cell
                element.clear()


def _attributes(element: Element) -> dict[str, str]:
    """Returns the attributes without their namespaces."""
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
