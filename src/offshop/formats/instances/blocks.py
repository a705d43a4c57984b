"""Finds the runs of numbers in an instance file, among comments and prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from offshop.formats.taillard import name_of_seeds
from offshop.formats.text import shown
from offshop.shop import InputError
from offshop.support.arrays import Floats
from offshop.support.limits import MAX_MACHINES, MAX_OPERATIONS, MAX_OPTIONS

NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
HEADER = re.compile(rf"{NUMBER.pattern}(?:\s++{NUMBER.pattern})++(?:,[0-9]+)?")
LINE = re.compile(r"\S[^\n]*")
NAME = re.compile(r"[#\s]*instance\s+(\S+)\s*", re.IGNORECASE)
MAX_PROSE_LINES = 100_000
MAX_NUMBERS = 2 * (MAX_OPERATIONS + MAX_OPTIONS)


def misfit_at(path: Path, line: int, fault: str) -> InputError:
    return InputError(f"{path}, line {line}: {fault}")


@dataclass
class Block:
    """One instance: a header, and the rows of numbers below it."""

    path: Path
    name: str
    line: int
    header: list[str]
    jobs: int = 0
    machines: int = 0
    texts: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        if len(self.header) not in (2, 3, 6):
            raise misfit_at(self.path, self.line, f"expected 'jobs machines', not {shown(' '.join(self.header))}")
        self.jobs = self._count("jobs", self.header[0], MAX_OPERATIONS)
        self.machines = self._count("machines", self.header[1], MAX_MACHINES)
        self.name = self.name or name_of_seeds(self.header[2:4])

    def _count(self, kind: str, text: str, most: int) -> int:
        count = float(text.replace(",", "."))
        if not (count.is_integer() and 1 <= count <= most):
            raise misfit_at(self.path, self.line, f"the number of {kind} must be 1 to {most:,}, not {shown(text)}")
        return int(count)

    def misfit(self, row: int, fault: str) -> InputError:
        return misfit_at(self.path, self.lines[row] if self.lines else self.line, fault)

    @cached_property
    def rows(self) -> list[Floats]:
        return [self.numbers(row) for row in range(len(self.texts))]

    @cached_property
    def count(self) -> int:
        """How many numbers the rows hold, found without parsing them."""
        filled = (np.frombuffer(f" {text}".encode(), np.uint8) > ord(" ") for text in _joined(self.texts))
        return sum(int(np.count_nonzero(marks[1:] > marks[:-1])) for marks in filled)

    def numbers(self, row: int) -> Floats:
        words = self.texts[row].split()
        try:
            return np.array(words, np.float64)
        except ValueError:
            word = next(word for word in words if not NUMBER.fullmatch(word))
            raise self.misfit(row, f"{shown(word)} is not a number") from None


def _joined(texts: list[str], at_once: int = 10_000) -> Iterator[str]:
    return (" ".join(texts[first : first + at_once]) for first in range(0, len(texts), at_once))


def blocks(path: Path, text: str) -> Iterator[Block]:
    block, name = None, ""
    prose = 0
    for number, whole in _lines(text):
        if named := NAME.fullmatch(whole):
            name = named[1]
        line = whole.partition("#")[0].strip()
        if (prose := prose + 1 if block is None or not line else 0) > MAX_PROSE_LINES:
            raise misfit_at(path, number, f"{MAX_PROSE_LINES:,} lines have passed without an instance")
        if not line or line.lower().rstrip(":") in ("times", "machines"):
            continue
        if block is None:
            if HEADER.fullmatch(line):
                block, name = Block(path, name, number, line.split(maxsplit=12)), ""
        elif _is_row(line):
            block.texts.append(line)
            block.lines.append(number)
            if len(block.texts) > 2 * block.jobs:  # already too long for any dialect, which will say so
                break
        else:
            yield block
            block = None
    if block is not None:
        yield block


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Yields the lines that are not blank, with their numbers."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    number, counted = 1, 0
    for match in LINE.finditer(text):
        number += text.count("\n", counted, match.start())
        counted = match.end()
        yield number, match[0]


def _is_row(line: str) -> bool:
    """Tells whether a line is a row of numbers. One with a damaged number counts, so that the damage can be named."""
    if NUMBER.match(line):
        return True
    words = line[:80].split()
    return 2 * sum(bool(NUMBER.fullmatch(word)) for word in words) > len(words)
