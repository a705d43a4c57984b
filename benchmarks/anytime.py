"""Gap against time for rules, the policy, search and CP-SAT, one after another on the same cores.

Usage: anytime.py [FOLDER_OF_SUITES]. With all six suites it takes about 40 minutes on two cores.
"""

import sys
from functools import partial
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from records import ROOT, Records, finished, publish

import offshop
from offshop.benchmarking import load_suites
from offshop.report.figures import COLOURS, panels, save_figure
from offshop.search.improving import search_for
from offshop.shop import Objective
from offshop.shop.bounds import tight_makespan_bound
from offshop.support.budget import spending, usable_cores

SUITES = ("taillard", "demirkol", "brandimarte", "hurink-edata", "hurink-rdata", "hurink-vdata")


PROVEN = {}  # published lower bounds, by shop


def solved(shop, **options):
    """A long search ends once it meets a published lower bound: until then the run is the same, and it cannot gain."""
    proven = PROVEN.get(shop, 0) if options.get("time", 0) > 1 else 0
    with patch("offshop.solving.auto.tight_makespan_bound", lambda shop: max(tight_makespan_bound(shop), proven)):
        result = finished(offshop.solve(shop, **options))
    return result.makespan, options.get("time", result.seconds)


def from_random(shop, seconds):
    with spending(usable_cores(), seconds) as budget:
        starts = [offshop.solve(shop, rule="random", seed=seed).schedule for seed in range(8)]
        aim = Objective(makespan=1)
        makespan = search_for(shop, aim).improve(starts, aim, tight_makespan_bound(shop), budget, 0).makespan
    finished(budget)
    return makespan, seconds


# For each line of the plot: its points, and whether a point runs on whole suites or on the sample.
LINES = {
    "most work remaining": {"": (partial(solved, rule="mwkr"), True)},
    **{
        f"policy {policy}": {
            "greedy": (partial(solved, method="policy", policy=policy), True),
            "100 samples": (partial(solved, samples=100, policy=policy), True),
        }
        for policy in ("offline", "refined")
    },
    "search from a random start": {f"{s} s": (partial(from_random, seconds=s), False) for s in (0.1, 1)},
    "search from the policy (auto)": {f"{s} s": (partial(solved, time=s), s >= 1) for s in (0.1, 1, 10)},
    "CP-SAT": {f"{s} s": (partial(solved, method="cpsat", time=s), False) for s in (1, 10)},
}


def measure(records, suite, label, run, whole):
    """The mean gap and seconds. The sample is every fourth instance, or all of a suite of at most ten."""
    step = 1 if whole or len(suite.shops) <= 10 else 4
    gaps, seconds = [], []
    for shop, reference in list(zip(suite.shops, suite.references, strict=True))[::step]:
        makespan, spent = records.get(f"{label}/{suite.name}/{shop.name}", partial(run, shop))
        gaps.append(100 * (makespan / reference - 1))
        seconds.append(spent)
    return fmean(gaps), fmean(seconds)


def main(source="taillard"):
    found = {suite.name: suite for suite in load_suites(source)}
    suites, records = (
        [found[name] for name in SUITES if name in found] or list(found.values()),
        Records("anytime"),
    )
    if Path(source).is_dir():
        for suite in load_suites(source, reference="lower_bound"):
            PROVEN.update(
                (shop, int(bound or 0)) for shop, bound in zip(found[suite.name].shops, suite.references, strict=True)
            )
    offshop.solve("ta01", time=0.1)
    points = {(line, point): how for line, its in LINES.items() for point, how in its.items()}
    sample, whole = {}, {}
    for key, (run, on_whole) in sorted(points.items(), key=lambda item: item[0][1] == "10 s" and 1 + item[1][1]):
        label = ", ".join(filter(None, key))
        print(label, file=sys.stderr, flush=True)
        sample[key] = [measure(records, suite, label, run, False) for suite in suites]
        if on_whole:
            whole[key] = [measure(records, suite, label, run, True) for suite in suites]
    for name, table in (("whole suites", whole), ("sample", sample)):
        rows = [
            (", ".join(filter(None, key)), *(f"{gap:.2f}" for gap, _ in table[key])) for key in points if key in table
        ]
        publish(name, ("Mean gap, %", *(suite.name for suite in suites)), rows)
    plot([suite.name for suite in suites], sample)


def plot(names, sample):
    figure, axes = panels("Gap to the best known makespan against time", min(len(names), 3), width=4.2)
    for index, panel in enumerate(axes):
        for colour, (line, its) in zip(COLOURS, LINES.items(), strict=False):
            gaps, seconds = zip(*(sample[line, point][index] for point in its), strict=True)
            panel.plot(seconds, gaps, "o-", color=colour, label=line)
        panel.set(
            title=names[index],
            xscale="log",
            yscale="log",
            xlabel="seconds allowed, or taken by dispatching",
            ylabel="mean gap, %",
        )
        panel.yaxis.set_major_formatter("{x:g}")
    save_figure(figure, ROOT / "docs" / "images" / "anytime.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
