"""The three layouts of instance text, and how a block's layout is recognised."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from offshop.formats.instances.blocks import MAX_NUMBERS, NUMBER, Block, misfit_at
from offshop.formats.instances.routes import Route, routes_shop
from offshop.shop import InputError, Shop
from offshop.support.arrays import Floats
from offshop.support.limits import MAX_OPERATIONS


def _jsp(block: Block, name: str) -> Shop:
    """Reads a row of `machine duration` pairs for each job."""
    routes = [_pairs(block, row) for row in range(min(block.jobs, len(block.rows)))]
    _require_rows(block, block.jobs)
    *others, last = block.rows
    whole = all(len(row) == 2 * block.machines for row in others) and len(last) < 2 * block.machines
    if others and not _is_closed(last) and (whole or all(map(_is_closed, others))):
        raise block.misfit(-1, "the last job seems cut short; if it is whole, end its line with -1 -1")
    return routes_shop(routes, block.machines, 0, name, block.misfit, block.misfit)


def _is_closed(numbers: Floats) -> bool:
    return len(numbers) > 2 and numbers[-1] == numbers[-2] == -1


def _pairs(block: Block, row: int) -> Route:
    numbers = block.rows[row]
    if len(numbers) % 2:
        raise block.misfit(row, f"expected pairs of machine and duration, but found {len(numbers)} numbers")
    if _is_closed(numbers):
        numbers = numbers[:-2]
    return Route([1] * (len(numbers) // 2), numbers[::2], numbers[1::2])


def _fjs(block: Block, name: str) -> Shop:
    """Reads a row for each job: a count of operations, and for each a count of `machine duration` pairs."""
    routes = [_counted_pairs(block, row) for row in range(min(block.jobs, len(block.rows)))]
    if len(block.rows) > block.jobs and len(block.rows[block.jobs]) == sum(len(r.options) for r in routes):
        raise block.misfit(block.jobs, "setup matrices follow the jobs, and are not read; give setups as plant tables")
    _require_rows(block, block.jobs)
    return routes_shop(routes, block.machines, 1, name, block.misfit, block.misfit)


def _counted_pairs(block: Block, row: int) -> Route:
    numbers = block.rows[row]
    number, size = numbers.item, len(numbers)
    operations = number(0)
    if operations < 1 or not operations.is_integer():
        raise block.misfit(row, f"a job cannot have {operations:g} operations")
    options, counts_at, at = [], [0], 1
    for step in range(1, int(operations) + 1):
        count = number(at) if at < size else 1.0
        if not (1 <= count <= block.machines and count.is_integer()):
            raise block.misfit(row, f"operation {step} cannot have {count:g} of {block.machines} machines")
        options.append(int(count))
        counts_at.append(at)
        at += 1 + 2 * options[-1]
        if at > size:
            raise block.misfit(row, f"the line ends within operation {step} of {operations:g}")
    if at < size:
        raise block.misfit(row, f"the line goes on after the last of its {operations:g} operations")
    pairs = np.delete(numbers, counts_at)
    return Route(options, pairs[::2], pairs[1::2])


def _taillard(block: Block, name: str) -> Shop:
    """Reads a matrix of durations, then one of machines."""
    jobs, rows = block.jobs, block.rows
    for row, numbers in enumerate(rows):
        if len(numbers) != block.machines:
            raise block.misfit(row, f"expected {block.machines} numbers, but found {len(numbers)}")
    _require_rows(block, 2 * jobs)
    routes = [Route([1] * block.machines, rows[jobs + job], rows[job]) for job in range(jobs)]
    return routes_shop(
        routes, block.machines, 1, name, lambda job, fault: block.misfit(jobs + job, fault), block.misfit
    )


def _require_rows(block: Block, rows: int) -> None:
    if len(block.rows) < rows:
        raise block.misfit(-1, f"the instance ends after {len(block.rows):,} of its {rows:,} rows")
    if len(block.rows) > rows:
        raise block.misfit(rows, f"more rows than line {block.line} announces for {block.jobs:,} jobs")


DIALECTS = {"fjs": _fjs, "taillard": _taillard, "jsp": _jsp}


def block_shop(block: Block, format: str | None, name: str) -> Shop:
    if block.count > MAX_NUMBERS:
        raise block.misfit(-1, f"more than {MAX_NUMBERS:,} numbers")
    format = format or {3: "fjs", 6: "taillard"}.get(len(block.header))
    likeliest = format or _likeliest(block)
    if block.count > 2 * MAX_OPERATIONS and _operations(block, likeliest) > MAX_OPERATIONS:
        raise block.misfit(-1, f"more than {MAX_OPERATIONS:,} operations")
    if format:
        return DIALECTS[format](block, name)
    shops, errors = {}, {}
    for dialect, parse in DIALECTS.items():
        try:
            shops[dialect] = parse(block, name)
        except InputError as error:
            errors[dialect] = error
    if not shops:
        raise errors[likeliest]
    if len(shops) > 1:
        choices = " or ".join(f"--format {dialect}" for dialect in shops)
        raise misfit_at(block.path, block.line, f"this fits two formats with different meanings; pass {choices}")
    return shops.popitem()[1]


def _operations(block: Block, dialect: str) -> float:
    """Counts the operations without parsing the rows."""
    if dialect == "fjs":
        return sum(float(match[0]) for text in block.texts[: block.jobs] if (match := NUMBER.match(text)))
    return block.count // 2 - sum(text.endswith("-1") for text in block.texts)


def _likeliest(block: Block) -> str:
    opening = replace(block, texts=block.texts[:5])
    return max(DIALECTS, key=lambda dialect: _likeness(opening, dialect))


def _likeness(block: Block, dialect: str) -> float:
    """Scores how much the first rows look like a dialect. That decides whose fault is reported when none fits."""
    score = 0.0
    for row, numbers in enumerate(block.rows):
        with suppress(InputError):
            if dialect == "taillard":
                score += len(numbers) == block.machines
            else:
                route = (_pairs if dialect == "jsp" else _counted_pairs)(block, row)
                score += np.mean(route.machine <= block.machines)
    return score
