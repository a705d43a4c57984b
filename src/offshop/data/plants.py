"""Plant-like shops: a bottleneck, uneven routes with revisits, heavy-tailed durations, shifts and setups."""

from dataclasses import replace
from datetime import datetime

import numpy as np
from numpy.random import Generator

from offshop.shop import Calendar, Clock, Shop
from offshop.support.arrays import Floats, Ints, members, offsets, owners

MONDAY = datetime(2027, 1, 4)
DAY = 24 * 60
MEAN_STEPS = 6
REPAIR_CHANCE = 0.2  # that a machine with shifts has a spell of downtime


def plant(rng: Generator, jobs: int, machines: int, name: str, detailed: bool | None = None) -> Shop:
    """Draws a plant with a backlog of orders and more to come. One in three is `detailed`, with setups and shifts."""
    detailed = rng.random() < 1 / 3 if detailed is None else detailed
    hours = rng.choice([8, 16, 16], machines) if detailed else None
    shop, centre = workload(rng, jobs, machines, name, hours)
    stretch = 1.0
    if hours is not None:
        shop = with_setups(rng, shop, centre)
        stretch = 7 * 24 / (5 * hours[centre].mean())
    span = bottleneck_work(shop, centre) * (1 if hours is None else 7 * 24 / (5 * hours[0]))
    backlog, arriving = rng.uniform(0.15, 0.6), rng.uniform(0.6, 0.9)
    arrival = rng.uniform(0, arriving * span, jobs).astype(int)
    release = np.where(rng.random(jobs) > backlog, arrival, 0)
    # Promises allow for the order's own work, and for part of the queue that the backlog causes.
    queue = span * (backlog + max(1 - backlog - arriving, 0)) * rng.uniform(0.5, 0.75)
    due = release + stretch * shop.job_work * rng.uniform(1.1, 1.7, jobs) + queue * rng.random(jobs)
    shop = replace(shop, release=release, due=due.astype(int), weight=rng.choice([1, 2, 4], jobs, p=[0.3, 0.5, 0.2]))
    return shop if hours is None else replace(shop, calendars=_calendars(rng, hours[centre], span))


def workload(rng: Generator, jobs: int, machines: int, name: str, hours: Ints | None = None) -> tuple[Shop, Ints]:
    """Draws a shop with no dates yet, and each machine's work centre. Centre 0 is the bottleneck."""
    centre = owners(offsets(rng.choice([1, 2, 3], machines, p=[0.6, 0.3, 0.1])))[:machines]
    size = np.bincount(centre)
    steps = np.clip(2 + rng.poisson(rng.gamma(4, (MEAN_STEPS - 2) / 4, jobs)), 2, 16)
    first_operation = offsets(steps)
    job = owners(first_operation)
    visited = rng.choice(len(size), len(job), p=(liking := size * rng.uniform(0.6, 1.4, len(size))) / liking.sum())
    visited[0] = 0
    # Orders drift through the centres in one direction, with detours.
    stage = rng.random(len(size))[visited] + rng.normal(0, 0.25, len(job))
    visited = visited[np.lexsort((stage, job))]
    work: Floats = rng.lognormal(0, 0.6, jobs)[job] * rng.lognormal(0, 0.6, len(job))
    load = np.concatenate(([1.0], rng.uniform(0.45, 0.9, len(size) - 1))) * size
    if hours is not None:
        load *= hours[: len(size)]
    work *= (load / np.maximum(np.bincount(visited, work, len(size)), 1e-9))[visited]
    work *= rng.uniform(45, 120) / work.mean()
    machine = members(offsets(size), visited)
    duration = np.repeat(work, size[visited]) * rng.choice([1, 1, 1.15, 1.3], machines)[machine]
    shop = Shop(
        first_operation,
        offsets(size[visited]),
        machine,
        np.ceil(duration).astype(int),
        machines,
        name,
        clock=Clock(1, MONDAY),
    )
    return shop, centre


def bottleneck_work(shop: Shop, centre: Ints) -> float:
    """Computes the work that falls to each machine of the bottleneck."""
    return float(shop.option_duration[centre[shop.option_machine] == 0].sum() / (centre == 0).sum() ** 2)


def with_setups(rng: Generator, shop: Shop, centre: Ints) -> Shop:
    families, centres = int(rng.integers(3, 9)), centre[-1] + 1
    changes = (rng.random(centres) < 0.5) | (np.arange(centres) == 0)
    mean = shop.shortest.mean() * rng.uniform(0.15, 0.6, centres) * changes
    setups = mean[:, None, None] * rng.uniform(0.5, 1.5, (centres, families, families)) * (1 - np.eye(families))
    family = rng.integers(families, size=shop.jobs)[shop.operation_job]
    return replace(shop, family=family, setups=setups.astype(int), setup_table=centre)


def _calendars(rng: Generator, hours: Ints, span: float) -> tuple[Calendar, ...]:
    calendars = []
    for daily in hours:
        shifts = tuple((day * DAY + 360, day * DAY + 360 + 60 * daily) for day in range(5))
        repair = int(rng.uniform(0, span))
        downtime = (repair, repair + int(rng.uniform(2, 24) * 60))
        calendars.append(Calendar(shifts, (downtime,) if rng.random() < REPAIR_CHANCE else ()))
    return tuple(calendars)
