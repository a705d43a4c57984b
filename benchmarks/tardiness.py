"""Gap against time on shops with due dates, assemblies, setups and operators, beside CP-SAT and PyJobShop.

The methods run one after another on the same cores. A plan that beats a listed value is saved in out/better-plans,
and checked again from its file.
"""

import argparse
import sys
from functools import partial
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import NamedTuple

from peer import by_pyjobshop
from plant_suite import plants
from records import ROOT, Records, finished, publish

import offshop
from offshop.benchmarking import load_suites
from offshop.formats.bounds import Known, read_bounds
from offshop.shop import Objective, Shop
from offshop.support.budget import usable_cores

PEERS = {"cpsat": "CP-SAT", "pyjobshop": "PyJobShop"}


class Seconds(NamedTuple):
    """The time limits that each method gets on a suite, unless the options say otherwise."""

    auto: tuple[float, ...]
    cpsat: tuple[float, ...]
    pyjobshop: tuple[float, ...]


SUITES = {
    "lawrence-due": Seconds((1, 10), (10,), (10,)),
    "large-due": Seconds((1, 10), (10,), (10,)),
    "generated": Seconds((1, 10), (10,), (10,)),
    "assembly": Seconds((1,), (), (10,)),
    "setups": Seconds((1,), (), (10,)),
    "operators": Seconds((5,), (), (50,)),
}


class Instance(NamedTuple):
    suite: str
    shop: Shop
    objective: str
    listed: float | None = None  # the best known value
    lower_bound: float | None = None

    @property
    def name(self):
        return f"{self.suite}/{self.shop.name}"


def instances(folder, suite):
    if suite == "generated":  # PyJobShop would not count a changeover in working time
        return [Instance(suite, shop, "tardiness") for shop in [one for one in plants() if not one.traits][::4]]
    (found,) = load_suites(folder / suite)
    found, bounds = found.aimed_at(None), read_bounds(folder / "bounds.csv", "lower_bound")
    return [
        Instance(suite, shop, objective, listed, bounds.get((suite, shop.name.lower()), Known()).value)
        for shop, objective, listed in zip(found.shops, found.objectives, found.references, strict=True)
    ]


def value_of(instance, schedule):
    return instance.shop.clock.units(Objective.of(instance.shop, instance.objective).value(schedule))


def by_offshop(instance, method, seconds, stop_at_bound):
    """Solves a shop. A run may end at a listed optimum, since until then it is the same, and it cannot gain."""
    options, watching, values = offshop.Options(method, instance.objective, seconds), {}, [float("inf")]
    if stop_at_bound and instance.listed is not None and instance.lower_bound == instance.listed:
        watching = {
            "stop": lambda: values[-1] <= instance.lower_bound,
            "on_better": lambda plan: values.append(value_of(instance, plan)),
        }
    return finished(offshop.solve_shop(instance.shop, options, **watching)).schedule


def measure(instance, method, seconds, stop_at_bound):
    """Returns a record of the value, which is None without a plan, and of any listed value that it beats."""
    if method == "pyjobshop":
        schedule = by_pyjobshop(instance.shop, instance.objective, seconds, usable_cores())
    else:
        schedule = by_offshop(instance, method, seconds, stop_at_bound)
    value = schedule and value_of(instance, schedule)
    print(f"{instance.name}, {label(method, seconds)}: {value}, listed {instance.listed}", file=sys.stderr, flush=True)
    if value is None or instance.listed is None or value >= instance.listed:
        return {"value": value}
    path = ROOT / "out" / "better-plans" / f"{instance.name}-{value}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    offshop.Plan.of(schedule).save(path)
    if offshop.check(instance.shop, path) or value < (instance.lower_bound or 0):
        raise RuntimeError(f"{path} is not feasible, or beats the listed lower bound")
    return {"value": value, "beats": [instance.name, instance.listed, value, label(method, seconds)]}


def label(method, seconds):
    return f"{PEERS.get(method, method)}, {seconds:g} s"


def figures(pairs, objective):
    """Sums up pairs of a value and its reference. Ratios leave out the shops whose reference is 0."""
    solved = [(value, reference) for value, reference in pairs if value is not None]
    ratios = [value / reference for value, reference in solved if reference]
    reached = f"{sum(value <= reference for value, reference in solved)} of {len(pairs)}"
    if len(solved) < len(pairs):  # a mean over the easier shops alone would mislead
        return [f"no plan for {len(pairs) - len(solved)}", *["-"] * (objective != "makespan"), reached]
    if objective == "makespan":
        return [f"{fmean(ratios) - 1:.2%}", reached]
    total, references = map(sum, zip(*solved, strict=True))
    gap = f"{total / references - 1:.2%}" if references else "-"
    return [gap, f"{geometric_mean(ratios):.3f}" if ratios and min(ratios) else "-", reached]


def run_suite(records, suite, options):
    """Runs auto on the whole suite and the peers on a sample, and gives auto's figures for that sample too."""
    whole, seconds = instances(options.folder, suite)[:: options.every], SUITES[suite]
    sample = whole[:: options.peers_every]
    runs = [("auto", limit, whole) for limit in options.times or seconds.auto]
    if peer_runs := [
        (peer, limit, sample)
        for peer in options.peers
        if getattr(seconds, peer)
        for limit in options.peer_times or getattr(seconds, peer)
    ]:
        runs += [("auto", limit, sample) for _, limit, _ in runs if len(sample) < len(whole)] + peer_runs

    def value(instance, method, limit):
        run = partial(measure, instance, method, limit, options.stop_at_bound)
        return records.get(f"{instance.name}/{label(method, limit)}", run)["value"]

    found = [{one.name: value(one, method, limit) for one in chosen} for method, limit, chosen in runs]

    def reference(instance):
        values = (values.get(instance.name) for values in found)
        return min(value for value in values if value is not None) if instance.listed is None else instance.listed

    objective, rows = whole[0].objective, []
    for (method, limit, chosen), values in zip(runs, found, strict=True):
        pairs = [(values[one.name], reference(one)) for one in chosen]
        rows.append((label(method, limit), len(chosen), *figures(pairs, objective)))
    gaps = ["Mean gap"] if objective == "makespan" else ["Gap of the sum", "Geometric mean of ratios"]
    publish(suite, (f"`{suite}`", "Shops", *gaps, "At or below the reference"), rows)


def publish_better_plans(records):
    beaten = sorted(
        (record["beats"] for record in records.known.values() if "beats" in record), key=lambda row: -row[2]
    )
    best = {name: (name, f"{listed:,.0f}", f"{value:,.0f}", method) for name, listed, value, method in beaten}
    publish("better plans", ("Shop", "Listed", "Found", "By"), sorted(best.values()))


def parsed_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="holds a folder for each suite, and bounds.csv")
    add("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    add("--times", nargs="+", type=float, help="seconds for auto, in place of each suite's own")
    add("--every", type=int, default=1, help="take only every n-th shop")
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    add("--peer-times", nargs="+", type=float, help="seconds for the peers, in place of each suite's own")
    add("--peers-every", type=int, default=1, help="give the peers only every n-th of those shops")
    add("--stop-at-bound", action="store_true", help="end a run at a listed optimum")
    return parser.parse_args()


def main():
    options, records = parsed_options(), Records("tardiness")
    for suite in options.suites:
        run_suite(records, suite, options)
    publish_better_plans(records)


if __name__ == "__main__":
    main()
