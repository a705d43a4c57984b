"""Running methods over suites."""

import math
from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

from offshop.benchmarking.suites import Suite, load_suites
from offshop.dispatch.rules import PRIORITIES
from offshop.policy.policy import Policy
from offshop.shop import InputError, Shop, lower_bound
from offshop.shop.bounds import tight_makespan_bound
from offshop.solving import solve
from offshop.solving.options import METHODS, TAKEN_BY, checked_method
from offshop.support.errors import require_range, unknown_name
from offshop.support.files import PathLike
from offshop.support.parallel import finished
from offshop.support.progress import Progress, silent

DEFAULT_METHODS = ("mwkr", "policy", "policy:100", "auto")
Outcome = tuple[float, float, bool]  # the objective's value, seconds, and whether it is proven optimal
Aimed = tuple[Shop, str | None]  # with its objective


class Row(NamedTuple):
    suite: str
    method: str
    instances: int
    gap: float  # the mean, in percent, over the instances whose reference is above 0
    seconds: float  # the mean
    optimal: int  # results that the method proved optimal
    against: str  # the reference; the lower bound where none is known
    objective: str
    sum_gap: float  # of the sum of the values to the sum of the references


def bench(
    suite: PathLike | Suite | Sequence[PathLike | Suite],
    *,
    method: str | Sequence[str] = DEFAULT_METHODS,
    objective: str | None = None,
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
    """Measures the gap for each suite and method, on every `every`-th instance.

    The objective is any that `solve` takes; by default that of the bounds, or else each shop's own.

    A method is a rule's name or one of `solve`'s. A number after a colon gives the samples of `policy`, or the
    seconds of the others. Each shop gets all cores in turn, unless `workers` solve several at once.
    """
    require_range("every", every, 1, 10**6)
    sources = suite if isinstance(suite, Sequence) and not isinstance(suite, str | Suite) else [suite]
    suites = [
        each.thinned(every).aimed_at(objective)
        for source in sources
        for each in ([source] if isinstance(source, Suite) else load_suites(source, bounds, reference))
    ]
    policy = None if policy is None else Policy.load(policy)  # here, since a worker may not have its file
    names = [name.strip() for entry in ([method] if isinstance(method, str) else method) for name in entry.split(",")]
    shared: dict[str, Any] = {"threads": 1 if threads is None and (workers or 1) > 1 else threads, "seed": seed}
    settings = {name: _settings(name, policy, samples, time) | shared for name in names}
    for options in settings.values():
        checked_method(**options)
    for name, value in {"policy": policy, "time": time, "samples": samples if samples != 1 else None}.items():
        if value is not None and not any(name in options for options in settings.values()):
            raise InputError(f"none of the methods {', '.join(names)} takes {name}")
    rows = []
    for each in suites:
        for label, options in settings.items():
            tasks = list(zip(each.shops, each.objectives, strict=True))
            outcomes = _solve_all(tasks, options, workers, cluster, f"{each.name}, {label}", progress)
            rows.append(_row(each, label, outcomes, reference))
    return rows


def _solve_all(
    shops: list[Aimed], options: dict[str, Any], workers: int | None, cluster: str | None, task: str, progress: Progress
) -> list[Outcome]:
    is_quick = options["method"] == "rule" or options.get("samples") == 1
    if workers is None and not is_quick and options["method"] != "ga":  # the others use all cores themselves
        workers = 1
    if not cluster:
        _solve(options | _briefly(options), shops[0])
    outcomes = {}
    # Long runs side by side get processes, which Ctrl-C can end at once.
    for index, outcome in finished(partial(_solve, options), shops, workers, cluster, processes=not is_quick):
        outcomes[index] = outcome
        progress(task, len(outcomes), len(shops), "")
    return [outcomes[index] for index in range(len(shops))]


def _row(suite: Suite, label: str, outcomes: list[Outcome], reference: str) -> Row:
    values, seconds, optimal = zip(*outcomes, strict=True)
    bases = [base for base in suite.references if base is not None]
    if len(bases) < len(values):
        bases, reference = list(map(_lower_bound, suite.shops, suite.objectives)), "lower bound"
    sum_gap = _gap(sum(values), sum(bases))
    gap = fmean([_gap(value, base) for value, base in zip(values, bases, strict=True) if base] or [sum_gap])
    objective = " / ".join(dict.fromkeys(map(str, suite.objectives)))
    return Row(suite.name, label, len(values), gap, fmean(seconds), sum(optimal), reference, objective, sum_gap)


def _lower_bound(shop: Shop, objective: str | None) -> float:
    return shop.clock.units(
        tight_makespan_bound(shop) if objective == "makespan" else lower_bound(shop, str(objective))
    )


def _gap(value: float, base: float) -> float:
    return 100 * (value / base - 1) if base else math.inf if value else 0.0


def _settings(name: str, policy: Any, samples: int, time: float | None) -> dict[str, Any]:
    kind, _, amount = name.partition(":")
    if name in PRIORITIES:
        return {"method": "rule", "rule": name}
    if kind not in METHODS:
        raise unknown_name("method", name, (*METHODS, *PRIORITIES))
    options: dict[str, Any] = {"method": kind, "time": time} | (
        {"policy": policy} if kind in TAKEN_BY["policy"] else {}
    )
    try:
        if kind == "policy":
            return options | {"samples": int(amount or samples)}
        return options | {"time": float(amount) if amount else time}
    except ValueError:
        raise InputError(f"method {name!r} needs a number after its colon") from None


def _briefly(options: dict[str, Any]) -> dict[str, Any]:
    """Returns the options for a short first run, which loads compiled code and is not counted."""
    return {"samples": 1} if options["method"] == "policy" else {"time": 0}


def _solve(options: dict[str, Any], aimed: Aimed) -> Outcome:
    result = solve(aimed[0], objective=aimed[1], **options)
    if result.interrupted:
        raise KeyboardInterrupt
    return result.value, result.seconds, result.optimal
