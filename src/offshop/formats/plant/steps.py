"""The order of a job's steps, which are numbers such as 10 and 12.5, or outline numbers such as 1.9 and 1.10."""

import re
from itertools import pairwise

import numpy as np

from offshop.formats.cells.column import CellError, Column
from offshop.formats.cells.numbers import is_number, numbers
from offshop.formats.cells.sheet import StoredNumber
from offshop.support.arrays import Floats

OUTLINE = re.compile(r"\d{1,18}(?:[.,]\d{1,18})*")


def step_places(steps: Column, jobs: list[int]) -> Floats:
    """Returns numbers that order each job's rows, and that are equal for the rows of one step; NaN after a fault."""
    outlines = {text: re.split("[.,]", text) for text in steps.texts if OUTLINE.fullmatch(text)}
    second_parts = {parts[1] for parts in outlines.values() if len(parts) == 2 and parts[1].strip("0")}
    shortest = min(map(len, second_parts), default=0)
    # A decimal would not be written 1.10 beside 1.9.
    if any(len(part) > shortest and part.endswith("0") for part in second_parts) or not all(map(is_number, outlines)):
        return _outline_places(steps)
    places = numbers(steps)
    if second_parts and len(outlines) == len(steps.texts):
        _refuse_unclear_order(steps, jobs, places)
    return places


def step_key(name: str) -> str:
    """Returns what is the same in `0010`, `10` and `10.0`, so that another cell can refer to a step."""
    return re.sub(r"^0+(?=\d)|[.,]0{1,2}$|\s", "", name).replace(",", ".")


def _outline(text: str) -> tuple[int, ...]:
    if not OUTLINE.fullmatch(text):
        raise CellError("is not a number")
    return tuple(map(int, re.split("[.,]", re.sub(r"([.,]0+)+$", "", text))))


def _outline_places(steps: Column) -> Floats:
    outlines: list[tuple[int, ...]] = steps.convert(_outline, (), required=True)
    ranks = {outline: rank for rank, outline in enumerate(sorted(set(outlines)))}
    return np.array([ranks[outline] if outline else np.nan for outline in outlines], float)[steps.codes]


def _refuse_unclear_order(steps: Column, jobs: list[int], decimals: Floats) -> None:
    """Refuses steps whose rows are in the order of outline numbers, but not of decimals."""
    outlines, rows = _outline_places(steps), dict[int, list[int]]()
    for row, job in enumerate(jobs):
        rows.setdefault(job, []).append(row)
    for before, row in (pair for own in rows.values() for pair in pairwise(own)):
        earlier, text = steps.text(before), steps.text(row)
        is_cut = isinstance(text, StoredNumber) and earlier.endswith(".9") and text == f"{earlier[:-1]}1"
        if is_cut:
            steps.fault(row, f"{text} after {earlier} may be {text}0 saved as a number; format the steps as text")
        elif decimals[row] < decimals[before] and outlines[row] > outlines[before]:
            steps.fault(row, f"{text} could come before or after {earlier}; give both as many digits")
