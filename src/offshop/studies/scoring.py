"""From the outcomes of runs to the measures of a table."""

import math
from statistics import fmean

from offshop.studies.designs import BEST_OTHER, GREEDY, GROWTH, SAMPLED, SAMPLED_GROWTH, Cell
from offshop.studies.runs import Outcome
from offshop.studies.tables import Scores, summary


def gaps(outcomes: dict[Cell, list[Outcome]]) -> Scores:
    """Gathers the runs' gaps. Suites weigh equally in a mean, and a run that diverged has no gap."""
    return {
        (cell.group, cell.series): {
            measure: [
                run[decoding][cell.suite] if cell.suite else fmean(run[decoding].values())
                for run in runs
                if "diverged" not in run
            ]
            for measure, decoding in ((GREEDY, "greedy"), (SAMPLED, "sampled"))
        }
        for cell, runs in outcomes.items()
    }


def surveyed(outcomes: dict[Cell, list[Outcome]]) -> Scores:
    return {
        (cell.group, cell.series): {
            measure: [value for run in runs if (value := run["sources"][cell.group][name]) is not None]
            for measure, name in (("coverage",) * 2, ("quality",) * 2, ("gap to lower bound", "gap"))
        }
        for cell, runs in outcomes.items()
    }


def with_growth(scores: Scores, baseline: str) -> Scores:
    """Adds how much each gap exceeds the baseline's mean gap in the same group, in percent."""
    grown = {}
    for (group, series), measures in scores.items():
        grown[group, series] = dict(measures)
        for gap, growth in ((GREEDY, GROWTH), (SAMPLED, SAMPLED_GROWTH)):
            base = summary(scores[group, baseline][gap])[0]
            if series != baseline and base > 0:
                grown[group, series][growth] = [100 * (value / base - 1) for value in measures[gap]]
    return grown


def with_best_other(scores: Scores) -> Scores:
    """Adds to each group the baseline with the least greedy gap, which the paper compares CDQAC with."""
    extended: Scores = {}
    for group in dict.fromkeys(group for group, _ in scores):
        rows = {key: measures for key, measures in scores.items() if key[0] == group}
        extended |= rows
        if others := [measures for (_, series), measures in rows.items() if series != "cdqac"]:
            extended[group, BEST_OTHER] = min(others, key=lambda other: fmean(other[GREEDY] or [math.inf]))
    return extended
