"""Small seeded shops with every awkward trait, shared by the property tests."""

from dataclasses import replace

import numpy as np

from offshop.shop import NO_DUE, NO_PIN, NO_TWIN, Calendar, Shop, Trait
from offshop.shop.calendar import weekly
from offshop.shop.clock import MINUTES_PER_WEEK
from offshop.shop.model import ARRAY_FIELDS
from offshop.shop.usability import unusable_options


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


def random_works(seed, traits=None, **sizes):
    """A random plant with a random mix of the further constraints, or with those named. It has no pins."""
    shop = random_plant(seed, **sizes)
    rng = np.random.default_rng([seed, 2])
    operations, machines, changes = shop.operations, shop.machines, {}

    def uses(trait):
        return rng.random() < 0.5 if traits is None else trait in traits

    def sometimes(values, chance=0.4):
        return values * (rng.random(len(values)) < chance)

    def calendar():
        opens, length = rng.integers(0, 1440), rng.integers(300, 1100)
        days = [(day * 1440 + opens, day * 1440 + opens + length) for day in range(rng.choice([0, 5, 7]))]
        dated = [((start, start + rng.integers(1, 600)),) * rng.integers(2) for start in rng.integers(0, 3000, 2)]
        return Calendar(weekly(days, MINUTES_PER_WEEK), dated[0], dated[1] * bool(days))

    if uses(Trait.STEP_SETUPS):
        changes["option_setup"] = sometimes(rng.integers(1, 80, shop.options), 0.7)
    if uses(Trait.WAITS):
        changes["wait"] = sometimes(rng.integers(1, 500, operations))
    if uses(Trait.STEP_RELEASES):
        changes["step_release"] = sometimes(rng.integers(1, 1500, operations), 0.2)
    if uses(Trait.BRANCHES):
        changes["chained"] = rng.random(operations) < 0.7
        depth = rng.permutation(shop.jobs)[shop.operation_job] * operations + np.arange(operations)
        arcs = np.unique(rng.integers(0, operations, (operations, 2)), axis=0)
        changes["arcs"] = arcs[depth[arcs[:, 0]] < depth[arcs[:, 1]]]
    if uses(Trait.UNBROKEN):
        changes["unbroken"] = rng.random(operations) < 0.4
    if uses(Trait.TRANSFERS):
        changes["transfer"] = sometimes(rng.choice([0.1, 0.25, 0.5, 1], operations), 0.6)
        changes["option_fixed"] = sometimes(shop.option_duration // 3)
    kind = rng.integers(3, size=machines)
    if uses(Trait.UNLIMITED):
        changes["unlimited"] = kind == 0
    if uses(Trait.OVENS):
        changes["batch_size"] = (kind == 1) * rng.integers(1, 4, machines)
    if uses(Trait.OPERATORS):
        operators = rng.integers(1, 4)
        changes["skills"] = rng.random((operators, machines)) < 0.6
        changes["attendance"] = rng.choice([0, 0.25, 0.5, 1], machines)
        changes["operator_calendars"] = tuple(calendar() for _ in range(operators)) if rng.random() < 0.8 else ()
    if shop.calendars and rng.random() < 0.5:
        changes["calendars"] = tuple(calendar() for _ in range(machines))
    shop = replace(shop, **changes)
    if uses(Trait.TWINS):
        shop = _with_twins(shop, rng.permutation(np.repeat(np.flatnonzero(kind == 2), 2))[:3])
    if any(True for _ in unusable_options(shop)):
        return random_works(seed + 10_000, traits, **sizes)
    return shop


def _with_twins(shop, leaders):
    every = np.append(np.arange(shop.machines), leaders)
    copied = {name: getattr(shop, name)[every] for name, one in ARRAY_FIELDS.items() if one.axis == "machines"}
    return replace(
        shop,
        **copied | {"twin_of": np.append(np.full(shop.machines, NO_TWIN), leaders)},
        machines=len(every),
        skills=shop.skills[:, every],
        calendars=tuple(shop.calendars[machine] for machine in every) if shop.calendars else (),
    )


def with_pins(schedule, seed, share=0.25):
    """The schedule's shop, with some operations pinned to their starts in it, and some of those to their machines."""
    shop, rng = schedule.shop, np.random.default_rng([seed, 3])
    pinned = (rng.random(shop.operations) < share) & (schedule.end > schedule.start)
    on_machine = pinned & (rng.random(shop.operations) < 0.7)
    kept = ~on_machine[shop.option_operation] | np.isin(np.arange(shop.options), schedule.options())
    return shop.with_options(np.flatnonzero(kept), pin=np.where(pinned, schedule.start, NO_PIN), pinned=on_machine)
