"""The same search for each algorithm's learning rates. It sees generated shops only, never a test suite."""

import math
from collections.abc import Iterable

from offshop.studies.budget import Condition, StudyBudget
from offshop.studies.runs import Training
from offshop.studies.store import Store

FACTORS = (1.0, 1 / 3, 3.0)  # on all of an algorithm's learning rates; a tie goes to the first
SEED = 1_000_003  # no study's own, so that a lucky run is not both chosen and reported

Gaps = dict[float, float]  # the validation gap at each factor


def tune(conditions: Iterable[Condition], budget: StudyBudget, store: Store) -> dict[str, Gaps]:
    """Tunes each algorithm once, in its plain form: on `sd1` shops, and offline on random schedules."""
    runs = {}
    for condition in conditions:
        plain = Condition(condition.algorithm, condition.source and "random")
        runs[plain.algorithm] = {
            factor: Training(budget.settings(plain, SEED, factor), plain.source, budget) for factor in FACTORS
        }
    store.complete((run for grid in runs.values() for run in grid.values()), "tuning")
    return {
        algorithm: {factor: store.outcome(run).get("best_gap", math.inf) for factor, run in grid.items()}
        for algorithm, grid in runs.items()
    }


def best_factor(gaps: Gaps | None) -> float:
    return min(gaps, key=gaps.__getitem__) if gaps else 1.0


def describe_tuning(algorithm: str, gaps: Gaps) -> str:
    tried = ", ".join(f"{gaps[factor]:.2f} at {factor:.2g}" for factor in sorted(gaps))
    return f"{algorithm}: learning rates times {best_factor(gaps):.2g}, by validation gap ({tried})."
