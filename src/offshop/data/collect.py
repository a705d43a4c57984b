"""`collect`: from shops to a dataset of their schedules."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from offshop.data.dataset import Dataset, Log
from offshop.data.generators import generate
from offshop.data.sources import SOURCES, SourceRequest
from offshop.dispatch.random import stream
from offshop.dispatch.timing import decisions_in_time_order, timed
from offshop.formats import feasible_plan, read_for_plan
from offshop.formats.kinds import DATASET
from offshop.formats.outputs import require_output
from offshop.policy.episodes import WINDOW
from offshop.search.priorities.pins import keeping_pins, pinned_work
from offshop.shop import Criterion, InputError, Shop, Trait, criterion_of
from offshop.support.errors import require_range, unknown_name
from offshop.support.files import PathLike
from offshop.support.limits import MAX_DECISIONS, MAX_SEED
from offshop.support.parallel import finished
from offshop.support.progress import Progress, silent

DECISIONS_PER_TASK = 200_000  # larger tasks cost less to hand out, and share the work less evenly


def collect(
    shops: Any = None,
    *,
    source: str | Sequence[str] | Mapping[str, int] | None = None,
    schedules: int | None = None,
    plan: Any = None,
    objective: str | None = None,
    window: float = WINDOW,
    seed: int = 0,
    generator: str | None = None,
    jobs: int | None = None,
    machines: int | None = None,
    count: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
    **reading: Any,
) -> Dataset:
    """Makes schedules of the shops (anything that `read` takes), or of `count` (500) generated ones.

    `source` is a name, several, or a mapping from name to schedules per shop; "random:50" also gives a number.
    `plan` adds feasible plans of a single shop, whoever made them, and is then the only source by default.
    """
    require_range("window", window, 0, 1)
    require_range("seed", seed, 0, MAX_SEED)
    plans, generating = _listed(plan), {"generator": generator, "jobs": jobs, "machines": machines, "count": count}
    if unused := [name for name, value in (reading if shops is None else generating).items() if value is not None]:
        raise InputError(f"{unused[0]} is for {'given' if shops is None else 'generated'} shops only")
    if out is not None:
        require_output(out, DATASET, (*_listed(shops), *plans))
    if schedules is not None and plans and not source:
        raise InputError("schedules is for a source, and beside a plan there is none unless you name one")
    amounts = _amounts(source or ([] if plans else "random"), schedules)
    if not amounts and not plans:
        raise unknown_name("source", source, SOURCES)
    origin: dict[str, Any] = {"sources": amounts, "plans": len(plans), "window": window, "seed": seed}
    if shops is None:
        origin |= {
            "generator": generator or ("plant" if objective == "tardiness" else "mix"),
            "jobs": jobs,
            "machines": machines,
        }
        count = 500 if count is None else count
        _require_size(generate(origin["generator"], jobs, machines)[0].operations * count, amounts)
        shops = generate(origin["generator"], jobs, machines, count, seed)
    elif read := [read_for_plan(one, plans[0] if plans else None, **reading) for one in _listed(shops)]:
        shops, reading = [shop for shop, _ in read], read[0][1]  # the plans are spelled as the shop's settings say
    else:
        raise InputError("collect needs at least one shop")
    _require_size(sum(shop.operations for shop in shops), amounts)
    if plans and len(shops) > 1:
        raise InputError(f"plans belong to one shop, but {len(shops)} shops were given")
    aims = {criterion_of(shop, objective) for shop in shops}
    aim: Criterion = "tardiness" if aims == {"tardiness"} else "makespan"

    given = [_decisions(shops[0], each, reading) for each in plans]
    per_task = max(DECISIONS_PER_TASK // (shops[0].operations * max(sum(amounts.values()), 1)), 1)
    tasks = [list(enumerate(shops[first : first + per_task], first)) for first in range(0, len(shops), per_task)]
    made = {}
    # Only the genetic algorithm and large shops spend their time outside the interpreter's lock.
    lengthy = len(tasks) > 8 and shops[0].operations < 1000
    for index, part in finished(
        partial(_schedules, amounts, given, aim, window, seed), tasks, workers, cluster, lengthy
    ):
        made[index] = part
        progress("collecting", len(made), len(tasks), "")
    rows = (row for index in range(len(tasks)) for row in made[index])
    dataset = Dataset([Log(shop, *row) for shop, row in zip(shops, rows, strict=True)], aim, origin)
    if out is not None:
        dataset.save(out)
    return dataset


def _schedules(
    amounts: dict[str, int],
    given: list[np.ndarray],
    objective: Criterion,
    window: float,
    seed: int,
    shops: list[tuple[int, Shop]],
) -> list[tuple[np.ndarray, tuple[str, ...]]]:
    """Makes each shop's distinct schedules, and returns their decisions and their sources."""
    rows = []
    for index, shop in shops:
        if Trait.PINS in shop.traits:
            pinned_work(shop)
        distinct = {decisions.astype(np.int32).tobytes(): "plan" for decisions in given}
        for name, amount in amounts.items():
            request = SourceRequest(
                shop, amount, objective, float(window), stream(seed, index, list(SOURCES).index(name))
            )
            for decisions in SOURCES[name].make(request):
                if Trait.PINS in shop.traits:
                    schedule = keeping_pins(timed(shop, decisions))
                    decisions = schedule.options()[np.argsort(schedule.rank)]
                distinct.setdefault(decisions.astype(np.int32).tobytes(), name)
        rows.append((np.frombuffer(b"".join(distinct), np.int32).reshape(len(distinct), -1), tuple(distinct.values())))
    return rows


def _listed(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def _amounts(source: str | Sequence[str] | Mapping[str, int], schedules: int | None) -> dict[str, int]:
    entries = (
        [f"{name}:{amount}" for name, amount in source.items()] if isinstance(source, Mapping) else _listed(source)
    )
    amounts = {}
    for entry in filter(None, ",".join(entries).replace("+", ",").split(",")):
        name, _, amount = entry.strip().partition(":")
        if name not in SOURCES:
            raise unknown_name("source", name, SOURCES)
        if name in amounts:
            raise InputError(f"source {name} is given twice")
        if amount and not amount.isdecimal():
            raise InputError(f"source {entry!r} needs a whole number after its colon")
        amounts[name] = int(amount) if amount else SOURCES[name].schedules if schedules is None else schedules
        require_range("schedules", amounts[name], 1, 10**6)
    return amounts


def _require_size(operations: int, amounts: dict[str, int]) -> None:
    require_range("operations times schedules", operations * sum(amounts.values()), 0, MAX_DECISIONS)


def _decisions(shop: Shop, plan: Any, reading: dict[str, Any]) -> np.ndarray:
    return decisions_in_time_order(feasible_plan(shop, plan, **reading))
