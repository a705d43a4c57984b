"""Refuses the unused columns of a table that look as if they should change the plan."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np

from offshop.formats.cells.column import Column
from offshop.formats.cells.headers import Layout, key
from offshop.formats.cells.numbers import MINUTE, UNITS, header_unit, is_number
from offshop.formats.cells.table import Table
from offshop.formats.text import shown

PROSE = {
    "description",
    "desc",
    "note",
    "notes",
    "comment",
    "comments",
    "remark",
    "remarks",
    "text",
    "reason",
    "price",
    "cost",
}
UNITLESS = {"quantity", "part", "transfer", "capacity", "batch size"}  # so that Pcs/h is no quantity
TYPO_LIKENESS = 0.82  # "relase" and "wieght" reach it; "customer" and "drawing" come near no name


def words(name: str) -> list[str]:
    """Splits `ReqDueDate_2` into req, due, date and 2."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200]).casefold())


def resembles(name: str, known: Iterable[str]) -> bool:
    """Says whether a name holds one of the known names as whole words, or is a misspelling of one."""
    keys, parts = {key(each) for each in known} - {""}, words(name)
    runs = {"".join(parts[first:last]) for last in range(len(parts) + 1) for first in range(last)}
    if keys & (runs | {run.removesuffix("s") for run in runs}):
        return True
    whole = key(header_unit(name[:100])[0])
    return len(whole) > 3 and bool(
        get_close_matches(whole, [each for each in keys if each[0] == whole[0]], 1, TYPO_LIKENESS)
    )


def how_to_ignore(table: Table, column: Column) -> str:
    """Words the option that drops a column from this table alone."""
    if not column.header:
        return "delete the column"
    scope = f"{table.layout.name}." if table.layout.name else ""
    return f'pass --column "{scope}{column.header}=ignore"'


def refuse_column(table: Table, column: Column, cause: str, meaning: str | None = None) -> None:
    """Reports an unused column. `meaning` is the column that it may be."""
    remedy = f"if the plan holds without it, {how_to_ignore(table, column)}"
    if meaning:
        remedy = f"if it is the {meaning} column, name it {meaning}; {remedy}"
    column.faults.add(f"{table.place}, column {column.header or 'without a header'}", f"{cause}; {remedy}")


def refuse_lookalike_columns(table: Table) -> None:
    layout = table.layout
    for plain in table.present & UNITLESS:
        if header_unit(table[plain].header)[1] and not table.is_told(plain):
            refuse_column(table, table[plain], "it looks like a rate or a limit, which is not read")
    # A part that goes unnoticed changes no plan, since an order that needs one is refused.
    absent = [name for name in layout.optional if not any(table[name].texts) and name != "part"]
    for column in table.others:
        header = column.header
        if name := layout.meaning(header):
            if name in table.present and not adds_nothing(column, table[name], name):
                refuse_column(table, column, f"it and {shown(table[name].header)} could each be the {name} column")
        elif "duration" in layout.names and _holds_units_of_time(column):
            refuse_column(table, column, "it holds units of time; write them in the headers or beside the numbers")
        elif PROSE & set(words(header)):
            continue
        elif name := next((name for name in absent if resembles(header, _suggesting(layout, name))), None):
            refuse_column(table, column, f"it looks like {name}, but is not a name for it", name)
        elif resembles(header, layout.unread.split(",")) or ("per piece" in layout.names and _holds_lengths(column)):
            refuse_column(table, column, "it looks as if it should change the plan, but it is not read here")


def _holds_units_of_time(column: Column) -> bool:
    units = {text.casefold().rstrip(".") for text in column.texts} & UNITS.keys()
    return bool(units - {"m"}) and (resembles(column.header, ("unit", "uom", "um")) or max(map(len, units)) > 1)


def _holds_lengths(column: Column) -> bool:
    """Recognises the likes of `Inspection Time` and `Lead (days)`, where any is above 0."""
    is_time = header_unit(column.header)[1] not in (None, MINUTE) or {"time", "min", "mins", "minutes"} & set(
        words(column.header)[-1:]
    )
    return bool(is_time) and any(is_number(text) and text.strip("0.,") for text in column.texts)


def _suggesting(layout: Layout, name: str) -> list[str]:
    return f"{name},{layout.optional[name]},{layout.hints.get(name, '')}".split(",")


def adds_nothing(rival: Column, chosen: Column, name: str) -> bool:
    """Says whether a second column for one name is a copy or a description of the chosen one, or was ruled out."""
    if key(chosen.header) in map(key, chosen.spelling.columns or {}):
        return True
    pairs = np.unique(np.stack((chosen.codes, rival.codes)), axis=1).T.tolist()
    if all(rival.texts[theirs] in ("", chosen.texts[ours]) for ours, theirs in pairs):
        return True
    if name == "step":
        return not any(map(is_number, rival.texts))
    return name in ("job", "machine", "part", "operator") and len(pairs) == len(chosen.texts) and "" not in chosen.texts
