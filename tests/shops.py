"""Small seeded shops with every awkward trait, shared by the property tests."""

import numpy as np

from offshop.shop import NO_DUE, Calendar, Shop
from offshop.shop.calendar import weekly
from offshop.shop.clock import MINUTES_PER_WEEK


def random_shop(seed, jobs=6, machines=4, steps=5, longest=20, **fields):
    """Uneven jobs, revisits, zero durations and unused machines; every third seed is not flexible."""
    rng = np.random.default_rng(seed)
    machines = int(rng.integers(1, machines + 1))
    most = 1 if seed % 3 == 0 else machines

    def operation():
        eligible = rng.choice(machines, rng.integers(1, most + 1), replace=False)
        return {int(m): int(rng.integers(1, longest + 1)) * int(rng.random() > 0.15) for m in eligible}

    routes = [[operation() for _ in range(rng.integers(1, steps + 1))] for _ in range(rng.integers(1, jobs + 1))]
    return Shop.from_jobs(routes, machines=machines, **fields)


def random_plant(seed, **sizes):
    """A random shop with releases, due dates, weights, setups, shifts, downtime and work under way."""
    shop = random_shop(seed, **{"longest": 400, **sizes})
    rng = np.random.default_rng([seed, 1])
    due = rng.integers(-200, 3000, shop.jobs)
    due[1:][rng.random(shop.jobs - 1) < 0.2] = NO_DUE

    def calendar():
        opens, length = rng.integers(0, 1440), rng.integers(200, 1000)
        days = [(day * 1440 + opens, day * 1440 + opens + length) for day in range(rng.choice([0, 5, 7]))]
        repairs = [(start, start + rng.integers(1, 900)) for start in rng.integers(-500, 3000, rng.integers(3))]
        return Calendar(weekly(days, MINUTES_PER_WEEK), tuple(repairs))

    return Shop(
        shop.first_operation,
        shop.first_option,
        shop.option_machine,
        shop.option_duration,
        shop.machines,
        release=rng.integers(0, 600, shop.jobs) * rng.integers(0, 2, shop.jobs),
        due=due,
        weight=rng.choice([0.5, 1, 2, 4], shop.jobs),
        family=rng.integers(-1, 3, shop.operations),
        setups=rng.integers(0, 90, (2, 3, 3)) * rng.integers(0, 2, (2, 3, 3)) * (seed % 4 != 0),
        setup_table=rng.integers(0, 2, shop.machines),
        calendars=tuple(calendar() for _ in range(shop.machines)) if seed % 5 else (),
        available=rng.integers(0, 300, shop.machines) * (seed % 2),
        first_family=rng.integers(-1, 3, shop.machines),
    )
