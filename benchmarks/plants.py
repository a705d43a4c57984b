"""Weighted tardiness on the 60 test plants: the tuned rule, the policy, auto and CP-SAT. About 16 minutes."""

from functools import partial
from itertools import product

import numpy as np
from plant_suite import plants
from records import Records, finished, publish

import offshop
from offshop.dispatch.episodes import rule_dispatcher
from offshop.dispatch.random import stream
from offshop.dispatch.rules import rule_choice
from offshop.dispatch.timing import schedule_of

# The look-ahead for slack and for setups, and how long later work is expected to take.
SETTINGS = list(product((1, 2, 4, 6, 8, 12, 16, 32), (0.15, 0.3, 0.5, 1), (1, 2.5)))


def by_rule(shop, setting):
    return schedule_of(shop, rule_dispatcher(shop, "atc", rule_choice(shop, "atc", *setting)).run(stream(0)))


def tardiness(shop, **options):
    return finished(offshop.solve(shop, **options)).tardiness


def main():
    shops, records = plants(), Records("plants")
    setting = min(SETTINGS, key=lambda setting: sum(by_rule(shop, setting).tardiness for shop in shops))
    ruled = [by_rule(shop, setting) for shop in shops]
    late = np.array([(schedule.lateness > 0).mean() for schedule in ruled])
    print(f"best of {len(SETTINGS)} settings: {setting}; orders late: {late.mean():.0%} on average, ", end="")
    print(
        f"{late.min():.0%} to {late.max():.0%}, and within 20 to 60% on {((late >= 0.2) & (late <= 0.6)).sum()} plants"
    )

    rule = np.array([schedule.tardiness for schedule in ruled])
    ours = {
        **{
            f"`{policy}`, greedy": np.array([tardiness(shop, method="policy", policy=policy) for shop in shops])
            for policy in ("plant", "plant-refined")
        },
        "auto, 5 s": np.array([records.get(f"auto/{shop.name}", partial(tardiness, shop, time=5)) for shop in shops]),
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

    # Every size, and plain and detailed plants in their proportions.
    sample = [3 * index + index % 3 for index in range(20)]
    exact = np.array(
        [
            records.get(
                f"cpsat/{shops[at].name}",
                partial(tardiness, shops[at], method="cpsat", time=30, initial=ruled[at]),
            )
            for at in sample
        ]
    )
    auto, base = ours["auto, 5 s"][sample], rule[sample].sum()
    row = (
        f"{(auto <= exact).sum()} of {len(sample)}",
        f"{1 - auto.sum() / base:.1%}",
        f"{1 - exact.sum() / base:.1%}",
    )
    publish(
        "plants against CP-SAT",
        ("auto at 5 s is as good or better on", "auto's gain on the rule", "CP-SAT's gain at 30 s"),
        [row],
    )


if __name__ == "__main__":
    main()
