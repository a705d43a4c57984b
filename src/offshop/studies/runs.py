"""The units of work. Each carries all that it needs and returns plain data, so workers share no disk."""

import threading
import time
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import fmean
from typing import Any, Protocol

from offshop.benchmarking import Suite
from offshop.data.collect import collect
from offshop.data.dataset import Dataset, Log
from offshop.data.statistics import describe_dataset
from offshop.dispatch.features import FEATURE_VERSION
from offshop.learn.errors import DivergedError
from offshop.learn.train import train
from offshop.policy.policy import Policy
from offshop.shop import lower_bound
from offshop.solving import solve
from offshop.studies.budget import StudyBudget
from offshop.studies.suites import Tests

Outcome = dict[str, Any]
DATA_SETTINGS = ("generator", "jobs", "machines", "shops", "schedules", "window", "seed")

# Torch's random numbers belong to the process, and a cluster's worker may have several threads.
_one_at_a_time = threading.Lock()


class Run(Protocol):
    def specification(self) -> dict[str, Any]:
        """Lists everything that the outcome depends on."""

    def perform(self) -> Outcome: ...


def perform(run: Run) -> Outcome:
    with _one_at_a_time:
        began = time.process_time()
        return run.perform() | {"cpu_seconds": time.process_time() - began}


@dataclass(frozen=True)
class Training:
    """Learns a policy, and tests its best checkpoint. Without tests, only its validation gap is wanted."""

    settings: dict[str, Any]
    source: str | None
    budget: StudyBudget
    tests: Tests | None = None

    def specification(self) -> dict[str, Any]:
        testing = self.tests and {
            "suites": [suite.name for suite in self.tests.suites],
            "fingerprint": self.tests.fingerprint,
            "samples": self.budget.samples,
            "sampled_shops": self.budget.sampled_shops,
        }
        return {
            "settings": self.settings,
            "source": self.source,
            "features": FEATURE_VERSION,
            "tests": testing,
        } | ({"start": self.budget.start.checksum()} if self.budget.start else {})

    def perform(self) -> Outcome:
        from offshop.learn.trainer import own_torch_state

        data = None if self.source is None else dataset(self.source, self.settings)
        try:
            policy = train(data, config=self.settings, device=self.budget.device, start_from=self.budget.start)
        except DivergedError as error:
            return {"diverged": str(error)}
        outcome = {name: policy.training[name] for name in ("best_gap", "best_update", "final_gap", "device")}
        suites, budget = self.tests.suites if self.tests else (), self.budget
        # Workers fill the cores already, and torch's own threads would spin while they wait for one.
        with own_torch_state(self.settings["threads"]):
            greedy = {suite.name: _gap(policy, suite, 1, None) for suite in suites}
            sampled = {suite.name: _gap(policy, suite, budget.samples, budget.sampled_shops) for suite in suites}
        return outcome | {"greedy": greedy, "sampled": sampled}


@dataclass(frozen=True)
class Survey:
    """Measures datasets of the same shops side by side. It trains nothing."""

    settings: dict[str, Any]
    sources: tuple[str, ...]

    def specification(self) -> dict[str, Any]:
        return {"data": {name: self.settings[name] for name in DATA_SETTINGS}, "survey": list(self.sources)}

    def perform(self) -> Outcome:
        logs: list[Log] = [
            replace(log, sources=(source,) * len(log.sources))
            for source in self.sources
            for log in dataset(source, self.settings).logs
        ]
        return {"sources": describe_dataset(Dataset(logs), self.settings["shops"])["sources"]}


def dataset(source: str, settings: dict[str, Any]) -> Dataset:
    """Collects the dataset of a source, or of several that are joined with a plus."""
    return Dataset.load(*(_collected(part, *map(settings.get, DATA_SETTINGS)) for part in source.split("+")))


@lru_cache(4)
def _collected(source: str, *values: Any) -> Dataset:
    options = dict(zip(DATA_SETTINGS, values, strict=True))
    if source != "random":  # the number of rules, and of a population's members, is part of the source
        del options["schedules"]
    return collect(source=source, count=options.pop("shops"), workers=1, **options)


def _gap(policy: Policy, suite: Suite, samples: int, most_shops: int | None) -> float:
    """Measures a policy's gap on a suite, or on shops spread evenly through it where that saves half the work."""
    size = len(suite.shops)
    count = most_shops if most_shops and size > 2 * most_shops else size
    gaps = []
    for index in ((2 * place + 1) * size // (2 * count) for place in range(count)):
        shop = suite.shops[index]
        result = solve(shop, method="policy", objective="makespan", policy=policy, samples=samples, threads=1)
        if result.interrupted:  # a gap from fewer samples must not be stored
            raise KeyboardInterrupt
        reference = suite.references[index] or shop.clock.units(lower_bound(shop))
        gaps.append(100 * (result.makespan / reference - 1) if reference else 0.0)
    return fmean(gaps)
