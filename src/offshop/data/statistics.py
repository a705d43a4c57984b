"""What a dataset holds: its size, and each source's cost, quality and coverage."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from offshop.data.dataset import Dataset, Log, shop_digest
from offshop.data.sources import SOURCES, SourceRequest
from offshop.dispatch.candidates import NON_DELAY
from offshop.dispatch.random import stream
from offshop.dispatch.timing import timed
from offshop.shop import Criterion, Objective, lower_bound
from offshop.support.errors import require_range

SAMPLE = 50  # shops for each source
SAMPLE_DECISIONS = 2_000_000  # beyond which a source's sample has fewer shops
MEASURES = ("mean_cost", "gap", "quality", "coverage")


def describe_dataset(dataset: Dataset, sample: int = SAMPLE) -> dict[str, Any]:
    """Counts are of the whole dataset. Each source's measures are means over `sampled_shops` of its shops.

    - `mean_cost`: the objective, in the shop's own units.
    - `gap`: percent above the lower bound; None where every bound is 0.
    - `quality`: from 0 at the worst to 1 at the best schedule that any source has for the shop; None where
      those two are equal for every shop.
    - `coverage`: distinct prefixes of decisions, over those of the source `rules` on the same shop.
    """
    require_range("sample", sample, 1, 10**6)
    shops = _by_shop(dataset.logs)
    schedules = Counter(source for log in dataset.logs for source in log.sources)
    samples = {source: _sample(shops, source, sample) for source in schedules}
    measured = {index: _measure(shops[index], dataset.objective) for index in set().union(*samples.values())}
    return {
        "objective": dataset.objective,
        "shops": len(shops),
        "schedules": dataset.schedules,
        "decisions": dataset.decisions,
        "origin": dataset.origin,
        "sources": {
            source: {"schedules": schedules[source], "sampled_shops": len(indices)}
            | {name: _mean([measured[index][source][name] for index in indices]) for name in MEASURES}
            for source, indices in samples.items()
        },
    }


def distinct_prefixes(decisions: np.ndarray) -> int:
    """Counts the distinct beginnings of the schedules.

    Once the schedules are sorted, each adds the prefixes that it does not share with the one before.
    """
    rows = np.array(sorted(decisions, key=np.ndarray.tobytes))
    return int(rows.size - np.logical_and.accumulate(rows[1:] == rows[:-1], axis=1).sum())


def _by_shop(logs: Sequence[Log]) -> list[list[Log]]:
    """Groups the logs by shop, since joined datasets can each hold a copy of one."""
    copies = defaultdict(list)
    for log in logs:
        copies[log.shop.name, shop_digest(log.shop)].append(log)
    return list(copies.values())


def _sample(shops: list[list[Log]], source: str, most: int) -> list[int]:
    having = [index for index, logs in enumerate(shops) if any(source in log.sources for log in logs)]
    # The rules' schedules, which coverage needs, cost as much as logged ones.
    work = sum(
        log.decisions.size + SOURCES["rules"].schedules * log.shop.operations
        for index in having
        for log in shops[index]
    )
    count = max(min(most, len(having), SAMPLE_DECISIONS * len(having) // work), 1)
    return [having[place * len(having) // count] for place in range(count)]


def _measure(logs: list[Log], objective: Criterion) -> dict[str, dict[str, float | None]]:
    shop, decisions = logs[0].shop, np.concatenate([log.decisions for log in logs])
    sources = np.array([source for log in logs for source in log.sources])
    cost = (Objective(tardiness=1) if objective == "tardiness" else Objective(makespan=1)).value
    costs = np.array([cost(timed(shop, row)) for row in decisions], float)
    bound, worst, span = lower_bound(shop, objective), costs.max(), np.ptp(costs)
    rules = SOURCES["rules"]
    of_rules = np.array([*rules.make(SourceRequest(shop, rules.schedules, objective, NON_DELAY, stream(0)))])
    measures = {}
    for source in set(sources.tolist()):
        mean = costs[sources == source].mean()
        measures[source] = {
            "mean_cost": mean / shop.clock.scale,
            "gap": 100 * (mean / bound - 1) if bound else None,
            "quality": (worst - mean) / span if span else None,
            "coverage": distinct_prefixes(decisions[sources == source]) / distinct_prefixes(of_rules),
        }
    return measures


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None
