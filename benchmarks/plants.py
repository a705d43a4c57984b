"""Weighted tardiness on generated plants: the tuned rule, the policies, and auto with its bound. About 9 minutes."""

from functools import partial
from itertools import product

import numpy as np
from plant_suite import TEST_SEED, plants
from records import Records, finished, publish

import offshop
from offshop.data.plants import MEAN_STEPS, plant
from offshop.dispatch.episodes import rule_dispatcher
from offshop.dispatch.random import stream
from offshop.dispatch.rules import PRIORITIES, rule_choice
from offshop.dispatch.timing import schedule_of

# The look-ahead for slack and for setups, and how long later work is expected to take.
SETTINGS = list(product((1, 2, 4, 6, 8, 12, 16, 32), (0.15, 0.3, 0.5, 1), (1, 2.5)))
SECONDS = (0.5, 1, 5)
HUGE = 50_000  # operations


def by_rule(shop, setting):
    return schedule_of(shop, rule_dispatcher(shop, "atc", rule_choice(shop, "atc", *setting)).run(stream(0)))


def tardiness(shop, **options):
    return finished(offshop.solve(shop, **options)).tardiness


def searched(shop, seconds):
    result = finished(offshop.solve(shop, time=seconds))
    return {"value": result.tardiness, "bound": result.lower_bound, "seconds": result.seconds}


def the_test_plants(records):
    shops = plants()
    setting = min(SETTINGS, key=lambda setting: sum(by_rule(shop, setting).tardiness for shop in shops))
    ruled = [by_rule(shop, setting) for shop in shops]
    late = np.array([(schedule.lateness > 0).mean() for schedule in ruled])
    print(f"best of {len(SETTINGS)} settings: {setting}; orders late: {late.mean():.0%} on average, ", end="")
    print(
        f"{late.min():.0%} to {late.max():.0%}, and within 20 to 60% on {((late >= 0.2) & (late <= 0.6)).sum()} plants"
    )

    rule = np.array([schedule.tardiness for schedule in ruled])
    runs = {
        limit: [records.get(f"auto/{limit}/{shop.name}", partial(searched, shop, limit)) for shop in shops]
        for limit in SECONDS
    }
    ours = {
        **{
            f"`{policy}`, greedy": np.array([tardiness(shop, method="policy", policy=policy) for shop in shops])
            for policy in ("plant", "plant-refined")
        },
        **{f"auto, {limit} s": np.array([run["value"] for run in runs[limit]]) for limit in SECONDS},
    }
    detailed, large = (
        np.array([shop.has_setups for shop in shops]),
        np.array([shop.operations > 1000 for shop in shops]),
    )
    groups = {
        "All": large | ~large,
        "Plain": ~detailed,
        "Setups and shifts": detailed,
        "Up to 1,000 operations": ~large,
        "Larger": large,
    }
    rows = [
        (name, *(f"{1 - values[group].sum() / rule[group].sum():.1%}" for group in groups.values()))
        for name, values in ours.items()
    ]
    publish("plants", ("Less tardiness than the rule", *groups), rows)

    bound, value = (np.array([run[name] for run in runs[SECONDS[-1]]]) for name in ("bound", "value"))
    shares = (f"{bound[group].sum() / value[group].sum():.0%}" for group in groups.values())
    publish("plant bounds", ("At 5 s", *groups), [("The lower bound over the plan", *shares)])
    print(f"longest overrun: {max(run['seconds'] - limit for limit in SECONDS for run in runs[limit]):.3f} s")


def huge_plant(records):
    """Here the best rule is the best of all rules, and of apparent cost at every fifth setting."""
    machines = round(0.55 * HUGE**0.45)
    shop = plant(np.random.default_rng([TEST_SEED, HUGE]), HUGE // MEAN_STEPS, machines, "huge", detailed=True)
    built_in = [tardiness(shop, rule=name) for name in PRIORITIES]
    rule = min(*built_in, *(by_rule(shop, setting).tardiness for setting in SETTINGS[::5]))
    run = records.get("huge", partial(searched, shop, 10))
    gains = (f"{1 - run['value'] / base:.1%}" for base in (min(built_in), rule))
    header = ("Operations", "Seconds", "Less tardiness than the best built-in rule", "Than the tuned rule")
    publish("huge plant", header, [(f"{shop.operations:,}", f"{run['seconds']:.2f}", *gains)])


if __name__ == "__main__":
    kept = Records("plants")
    the_test_plants(kept)
    huge_plant(kept)
