"""Running methods over suites."""

import math
from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

from offshop.benchmarking.suites import Suite, load_suites
from offshop.dispatch.rules import PRIORITIES
from offshop.parallel import finished
from offshop.shop import InputError, Shop, lower_bound
from offshop.shop.errors import require_range, unknown_name
from offshop.shop.files import PathLike
from offshop.shop.progress import Progress, silent
from offshop.solving import METHODS, solve

DEFAULT_METHODS = ("mwkr", "policy", "policy:100", "auto")


class Row(NamedTuple):
    suite: str
    method: str
    instances: int
    gap: float  # the mean, in percent
    seconds: float  # the mean
    optimal: int  # results that the method proved optimal
    against: str  # the reference; the lower bound where none is known


def bench(
    suite: PathLike | Suite | Sequence[PathLike | Suite],
    *,
    method: str | Sequence[str] = DEFAULT_METHODS,
    bounds: PathLike | None = None,
    reference: str = "best_known",
    every: int = 1,
    policy: Any = None,
    samples: int = 1,
    time: float | None = None,
    threads: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
) -> list[Row]:
    """The makespan's gap for each suite and method, on every `every`-th instance.

    A method is a rule's name or one of `solve`'s. A number after a colon gives the samples of `policy`, or the
    seconds of the others. Each shop gets all cores in turn, unless `workers` solve several at once.
    """
    require_range("every", every, 1, 10**6)
    sources = suite if isinstance(suite, Sequence) and not isinstance(suite, str | Suite) else [suite]
    suites = [
        each
        for source in sources
        for each in ([source] if isinstance(source, Suite) else load_suites(source, bounds, reference))
    ]
    names = [name.strip() for entry in ([method] if isinstance(method, str) else method) for name in entry.split(",")]
    shared = {"threads": threads or (1 if workers and workers > 1 else None), "seed": seed}
    settings = {name: _settings(name, policy, samples, time) | shared for name in names}
    rows = []
    for name, shops, references in suites:
        shops, references = shops[::every], references[::every]
        for label, options in settings.items():
            # A single greedy or ruled schedule uses one core, so several shops are solved at once.
            one_core = options["method"] in ("rule", "ga") or options.get("samples") == 1
            outcomes = {}
            if not cluster:
                _solve(options | _briefly(options), shops[0])
            for index, outcome in finished(
                partial(_solve, options), shops, workers or (None if one_core else 1), cluster
            ):
                outcomes[index] = outcome
                progress(f"{name}, {label}", len(outcomes), len(shops), "")
            values, lows, seconds, optimal = zip(*(outcomes[index] for index in range(len(shops))), strict=True)
            known = None not in references
            gaps = [
                100 * (value / base - 1) if base else 0.0 if value == 0 else math.inf
                for value, base in zip(values, references if known else lows, strict=True)
            ]
            rows.append(
                Row(
                    name,
                    label,
                    len(shops),
                    fmean(gaps),
                    fmean(seconds),
                    sum(optimal),
                    reference if known else "lower bound",
                )
            )
    return rows


def _settings(name: str, policy: Any, samples: int, time: float | None) -> dict[str, Any]:
    kind, _, amount = name.partition(":")
    if kind in PRIORITIES:
        return {"method": "rule", "rule": kind}
    if kind not in METHODS:
        raise unknown_name("method", kind, (*METHODS, *PRIORITIES))
    try:
        if kind == "policy":
            return {"method": kind, "policy": policy, "samples": int(amount or samples)}
        return {"method": kind, "time": float(amount) if amount else time} | (
            {"policy": policy} if kind == "auto" else {}
        )
    except ValueError:
        raise InputError(f"method {name!r} needs a number after its colon") from None


def _briefly(options: dict[str, Any]) -> dict[str, Any]:
    """For a first run that is not counted, since it loads compiled code."""
    return {"samples": 1} if options["method"] == "policy" else {"time": 0}


def _solve(options: dict[str, Any], shop: Shop) -> tuple[float, float, float, bool]:
    result = solve(shop, objective="makespan", **options)
    if result.interrupted:
        raise KeyboardInterrupt
    return result.makespan, shop.clock.units(lower_bound(shop)), result.seconds, result.optimal
