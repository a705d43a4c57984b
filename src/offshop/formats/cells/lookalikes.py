"""Refuses the unused columns of a table that look as if they should change the plan."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np

from offshop.formats.cells.column import NOTHING, Column
from offshop.formats.cells.dates import day_readings, split, with_dashes
from offshop.formats.cells.headers import Layout, key
from offshop.formats.cells.numbers import AMOUNT, MINUTE, UNITS, header_unit, is_number
from offshop.formats.cells.spelling import IGNORE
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
    "address",
    "street",
    "city",
    "terms",
}
# Words in the headers of dates that record something, and of numbers that may look like dates.
PAST = {
    "order", "ordered", "created", "creation", "entered", "entry", "updated", "modified", "changed", "last", "printed",
    "exported", "issued", "invoice", "actual", "rev", "revision", "drawing", "lot", "batch", "no", "number", "id",
}  # fmt: skip
MASS = {"kg", "g", "t", "lb", "lbs", "net", "gross", "unit", "piece", "part"}  # beside the word weight
# The cells that change nothing, for columns that are not modelled.
NEUTRAL = {
    "no|n|false|0|": "cancelled, canceled, deleted, closed, blocked, inactive, obsolete, hold",
    "yes|y|true|1|x": "active",
    r"(0([.,:]0+)*)?": "scrap, queue, teardown, assembly seq, asm, qty good, good qty, qty completed, completed qty",
    r"(1([.,]00?)?)?": "base qty, base quantity, cavities",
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
    may_be_typo = len(whole) > 3 and parts[-1:] != ["type"]  # Order Type is no slip for Order Qty
    return may_be_typo and bool(
        get_close_matches(whole, [each for each in keys if each[0] == whole[0]], 1, TYPO_LIKENESS)
    )


def how_to_ignore(table: Table, column: Column) -> str:
    """Words the option that drops a column from this table alone."""
    if not column.header:
        return "delete the column"
    scope = f"{table.layout.name}." if table.layout.name and not column.parts else ""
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
        elif meant := _misspelt_option(table, header):
            refuse_column(table, column, f"--column or a setting names {shown(meant)}, which is spelled otherwise")
        elif _is_description(column) or _is_neutral(column):
            continue
        elif name := next((name for name in absent if resembles(header, _suggesting(layout, name))), None):
            refuse_column(table, column, f"it looks like {name}, but is not a name for it", name)
        elif resembles(header, layout.unread.split(",")) or ("per piece" in layout.names and _holds_lengths(column)):
            refuse_column(table, column, "it looks as if it should change the plan, but it is not read here")


def refuse_other_dates(table: Table) -> None:
    """Refuses an unused column of dates, for a plant that has no due dates: whatever its header, they may be these."""
    for column in table.others:
        if (PROSE | PAST) & set(words(column.header)):
            continue
        cells = [text for text in column.texts[:50] if text.lower() not in NOTHING]
        if cells and all(with_dashes(text) or day_readings(split(text)[0]) for text in cells):
            refuse_column(table, column, "it holds dates, and no column gives due dates", "due")


def _misspelt_option(table: Table, header: str) -> str | None:
    """Returns the header in an option that was meant for this one, and that has found no column."""
    told = table[table.layout.names[0]].spelling.columns or {}
    idle = {key(name): name for name in told if table.layout.told(name, told) not in (None, IGNORE, *table.present)}
    return next((idle[near] for near in get_close_matches(key(header), idle, 1, TYPO_LIKENESS)), None)


def _is_description(column: Column) -> bool:
    """Recognises what only sounds like a known column: a delivery address, a net weight, an anodised finish."""
    named = set(words(column.header))
    is_coating = named == {"surface", "finish"} or (named == {"finish"} and not re.search(r"\d", "".join(column.texts)))
    return bool(PROSE & named or ("weight" in named and MASS & named) or is_coating)


def _is_neutral(column: Column) -> bool:
    """Recognises a column that is not modelled, but holds only the value that changes nothing, such as no scrap."""
    values = {text.lower().rstrip("% ") for text in column.texts}
    return "not" not in words(column.header) and any(
        resembles(column.header, names.split(",")) and all(re.fullmatch(pattern, value) for value in values)
        for pattern, names in NEUTRAL.items()
    )


def _holds_units_of_time(column: Column) -> bool:
    units = {text.casefold().rstrip(".") for text in column.texts} & UNITS.keys()
    return bool(units - {"m"}) and (resembles(column.header, ("unit", "uom", "um")) or max(map(len, units)) > 1)


def _holds_lengths(column: Column) -> bool:
    """Recognises the likes of `Inspection Time` and `Lead (days)`, where any is above 0."""
    is_time = header_unit(column.header)[1] not in (None, MINUTE) or {"time", "min", "mins", "minutes"} & set(
        words(column.header)[-1:]
    )
    amounts = (found[1] if (found := AMOUNT.fullmatch(text)) and found[2] in UNITS else text for text in column.texts)
    return bool(is_time) and any(is_number(text) and text.strip("0.,") for text in amounts)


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
    # A name that stands on other rows belongs to a second table, set beside the first.
    names = set(chosen.texts)
    if any(rival.texts[theirs] in names and rival.texts[theirs] != chosen.texts[ours] for ours, theirs in pairs):
        return False
    return name in ("job", "machine", "part", "operator") and len(pairs) == len(chosen.texts) and "" not in chosen.texts
