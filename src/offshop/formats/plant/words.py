"""Cells that hold words, shares or lists: a status, yes or no, `85%`, `M1; M2`."""

import re
from collections.abc import Container
from fractions import Fraction

import numpy as np

from offshop.formats.cells.column import CellError, Column, part_by_part
from offshop.formats.cells.headers import key
from offshop.formats.cells.lookalikes import words
from offshop.formats.cells.numbers import decimal_mark, number
from offshop.support.arrays import Floats, Ints

UNSAID = -1  # in place of 0 for no, or 1 for yes
CERTAIN_SEPARATOR = re.compile(r"\s*[;|]\s*")
SEPARATOR = re.compile(r"\s*(?:[\n,/]|\sor\s)\s*")
YES_OR_NO = dict.fromkeys(("yes", "y", "true", "x", "1"), 1) | dict.fromkeys(("no", "n", "false", "0"), 0)
OVER = "complete, completed, done, finished, closed, cnf, teco, clsd, dlv, cancelled, canceled, skipped"
OPEN = (
    "open, planned, released, new, ready, pending, waiting, queued, not started, to do, scheduled, firm, firmed, "
    "firm planned, created, active, approved, incomplete, rel, crtd, started, running, in progress, in process, wip, "
    "partial, partially complete, partially completed, pcnf, waiting for another wo, waiting for components"
)
# SAP gives several codes in a cell, as in CNF PRT REL. These say nothing of whether work is left.
OTHER_CODES = {"PRT", "PPRT", "PRC", "MACM", "MANC", "MSPT", "NMAT", "SETC", "GMPS", "CSER", "PDLV", "RESA", "MILE"}
ASKED_OF = {"is", "op", "operation", "step", "job", "order"}  # as in OpComplete
STATUSES = {key(word): is_over for is_over, names in enumerate((OPEN, OVER)) for word in names.split(",")}
# A bare efficiency up to the first is a factor, and one from the second on is a percentage.
HIGHEST_FACTOR, LOWEST_PERCENTAGE = 3, 20
LOWEST_ATTENDED_PERCENTAGE = 5  # below it, a number may count operators


def parts_of(text: str) -> list[str]:
    """Splits a list of names."""
    separator = CERTAIN_SEPARATOR if CERTAIN_SEPARATOR.search(text) else SEPARATOR
    return list(dict.fromkeys(filter(None, separator.split(text))))


def names_in(text: str, known: Container[str]) -> list[str]:
    """Returns the names in a cell, which is split only if it is not a known name itself."""
    if text in known:
        return [text]
    by_commas = [name for part in text.split(",") if (name := part.strip())]  # leaves a name such as WO/12 whole
    return by_commas if by_commas and all(name in known for name in by_commas) else parts_of(text) or [text]


def yes_or_no(column: Column) -> Ints:
    return _looked_up(column, YES_OR_NO, "is neither yes nor no")


@part_by_part
def statuses(column: Column) -> Ints:
    """Says of each row whether its work is over. Only a header such as `Done` gives yes and no a meaning."""
    *before, last = words(column.header) or [""]
    asks = last in ("complete", "completed", "done", "finished", "closed") and set(before) <= ASKED_OF
    fault = "is not a known status; write complete for work that is over and open for the rest, or ignore the column"
    meanings = STATUSES | _of_several_codes(column.texts) | (YES_OR_NO if asks else {})
    return _looked_up(column, meanings, fault)


def _of_several_codes(texts: list[str]) -> dict[str, int]:
    """Finds the cells that list known codes. The work is over if any code says so."""
    codes = {
        text: set(text.split()) - OTHER_CODES for text in texts if re.fullmatch(r"[A-Z]{3,4}( +[A-Z]{3,4})+", text)
    }
    return {
        key(text): max(STATUSES[key(code)] for code in own)
        for text, own in codes.items()
        if own and all(key(code) in STATUSES for code in own)
    }


def _looked_up(column: Column, meanings: dict[str, int], fault: str) -> Ints:
    def parse(text: str) -> int:
        if (word := key(text) if text[0].isalpha() else text) not in meanings:
            raise CellError(fault)
        return meanings[word]

    return np.array(column.convert(parse, UNSAID, required=False))[column.codes]


def amount(text: str, mark: str | None) -> tuple[Fraction | int, bool]:
    """Returns a cell's number, and whether a percent sign follows it."""
    return number(text.removesuffix("%").rstrip(), mark), text.endswith("%")


def efficiencies(column: Column) -> Floats:
    """Reads 85%, 0.85 and 85 as the same factor. An empty cell is NaN."""
    mark = decimal_mark(column)

    def parse(text: str) -> float:
        value, has_sign = amount(text, mark)
        if value <= 0:
            raise CellError("is not above 0; give a machine that never works the capacity 0")
        if not has_sign and HIGHEST_FACTOR < value < LOWEST_PERCENTAGE:
            raise CellError(f"could be a factor or a percentage; write {float(value * 100):g}% or {float(value):g}%")
        return float(Fraction(value, 100) if has_sign or value > HIGHEST_FACTOR else value)

    return np.array(column.convert(parse, np.nan, required=False))[column.codes]


def attendances(column: Column) -> Floats:
    """Reads 25%, 0.25 and 25 as the same share, and yes and no as all and nothing. An empty cell is NaN."""
    mark = decimal_mark(column)

    def parse(text: str) -> float:
        if text.lower() in YES_OR_NO:
            return YES_OR_NO[text.lower()]
        value, has_sign = amount(text, mark)
        share = Fraction(value, 100) if has_sign or value >= LOWEST_ATTENDED_PERCENTAGE else value
        if not 0 <= share <= 1:
            raise CellError("is not a share from 0 to 1, or from 0% to 100%; a machine needs one operator at most")
        return float(share)

    # Elsewhere `none` is an empty cell, which here would mean the opposite.
    is_none = np.array([text.lower() == "none" for text in column.texts])
    return np.where(is_none, 0, column.convert(parse, np.nan, required=False))[column.codes]
