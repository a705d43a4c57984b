"""Can a plant's log teach a better dispatcher than the one that wrote it?

A simulated plant, whose bottleneck is 85% loaded, is run first in, first out, with one choice in five made at
random. Its log goes through `history` and the back-test's comparison.

    python benchmarks/history_simulated.py [--seeds 0 1 2] [--orders 4000] [--earlier 100] [--updates 3000]
"""

import argparse
import tempfile
import time
from dataclasses import replace
from itertools import product

import numpy as np

import offshop
from offshop.data.plants import bottleneck_work, workload
from offshop.dispatch.episodes import rule_dispatcher
from offshop.dispatch.random import stream
from offshop.dispatch.rules import rule_choice
from offshop.dispatch.timing import schedule_of
from offshop.formats.ticks import written_moments
from offshop.logs.backtesting import UPDATES, clone, learn, split_weeks
from offshop.logs.comparison import compare
from offshop.logs.datasets import RANDOM, with_random

MACHINES, LOAD, NOISE = 10, 0.85, 0.2


def dispatched(shop, rule, noise=0.0, **factors):
    choice = rule_choice(shop, rule, **factors)._replace(noise=noise)
    return schedule_of(shop, rule_dispatcher(shop, rule, choice).run(stream(0)))


def simulated_tables(seed, orders):
    """The log and the jobs table. Orders arrive at random, and are promised in 1.5 to 4 times their work."""
    rng = np.random.default_rng(seed)
    shop, centre = workload(rng, orders, MACHINES, "simulated")
    # A log cannot show how fast a machine would have run work that it never got.
    shop = replace(shop, option_duration=shop.shortest[shop.option_operation])
    release = np.sort(rng.uniform(0, bottleneck_work(shop, centre) / LOAD, orders)).astype(int)
    due = release + (shop.job_work * rng.uniform(1.5, 4, orders)).astype(int)
    shop = replace(shop, release=release, due=due, weight=rng.choice([1, 2, 4], orders, p=[0.3, 0.5, 0.2]))
    run = dispatched(shop, "fifo", NOISE)
    log = {
        "order": shop.operation_job.tolist(),
        "step": list(map(shop.step_name, range(shop.operations))),
        "activity": [f"process {at}" for at in centre[run.machine]],
        "resource": [f"M{at}" for at in run.machine],
        "start": written_moments(shop.clock, run.start),
        "end": written_moments(shop.clock, run.end),
    }
    dates = {"release": written_moments(shop.clock, release), "due": written_moments(shop.clock, due)}
    return log, {"order": list(range(orders)), "weight": shop.weight.tolist()} | dates


def simulated_weeks(seed, orders, earlier):
    log, jobs = simulated_tables(seed, orders)
    with tempfile.TemporaryDirectory() as folder:
        offshop.history(log, jobs=jobs, out=folder, random=0)
        return split_weeks(folder, earlier and jobs["release"][earlier])


def tuned_atc(episodes):
    """The best of 20 settings, chosen on the very episodes that judge it."""
    shops = [episode.plant.shop for episode in episodes]
    costs = (
        np.array([dispatched(shop, "atc", slack=slack, lead=lead).tardiness for shop in shops])
        for slack, lead in product((0.5, 1, 2, 4, 8), (1, 1.5, 2, 3))
    )
    return min(costs, key=np.sum) / np.mean([shop.jobs for shop in shops])


def measure(seed, orders, earlier, updates):
    weeks = simulated_weeks(seed, orders, earlier)
    policies = {
        "cloning": clone(weeks.earlier, updates, seed),
        "log only": learn(weeks.earlier, updates, seed),
        "default mix": learn(with_random(weeks.earlier, RANDOM, seed), updates, seed),
        "shipped": offshop.Policy.shipped("plant"),
    }
    found = compare(weeks.later, policies, weeks.measure)
    found.costs.update({"best rule": found.costs[found.best_rule], "tuned atc": tuned_atc(weeks.later)})
    print(f"seed {seed}: best rule {found.best_rule}, {found.independent:.0f} independent episodes")
    for method, rival in product(("log only", "default mix"), ("plant", "cloning", "fifo", "best rule", "tuned atc")):
        print(f"  {method} against {rival}: {found.change(method, rival)}", flush=True)
    return {name: costs.mean() for name, costs in found.costs.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--orders", type=int, default=4000)
    parser.add_argument("--earlier", type=int, help="the orders to learn from; by default about 60%%")
    parser.add_argument("--updates", type=int, default=UPDATES)
    options = parser.parse_args()
    runs = [measure(seed, options.orders, options.earlier, options.updates) for seed in options.seeds]
    print("Weighted tardiness per order in minutes, by seed; and the mean change against the logged dispatcher")
    for name in ("plant", "fifo", "cloning", "log only", "default mix", "best rule", "tuned atc", "shipped"):
        mean = 100 * np.mean([run[name] / run["plant"] - 1 for run in runs])
        print(f"{name:12}", *(f"{run[name]:8.0f}" for run in runs), f"{mean:+7.1f}%")
    print(f"{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    main()
