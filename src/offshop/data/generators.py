"""Random shops, for training and validation."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from offshop.data.plants import plant
from offshop.shop import Shop
from offshop.support.arrays import Bools, Ints, offsets
from offshop.support.errors import require_range, unknown_name
from offshop.support.limits import MAX_MACHINES, MAX_OPERATIONS, MAX_OPTIONS, MAX_SEED


def generate(
    kind: str = "mix", jobs: int | None = None, machines: int | None = None, count: int = 1, seed: int = 0
) -> list[Shop]:
    """Generates random shops of one kind.

    The mixes and `plant` draw each shop's size unless one is given; the others default to 10 jobs, 5 machines.
    """
    if kind not in GENERATORS:
        raise unknown_name("generator", kind, GENERATORS)
    require_range("count", count, 1, 10**6)
    require_range("seed", seed, 0, MAX_SEED)
    if machines is not None:
        require_range("machines", machines, 1, MAX_MACHINES)
    if jobs is not None:
        require_range("jobs", jobs, 1, MAX_OPERATIONS // (machines or 5))
    return [generate_one(kind, jobs, machines, (seed, index)) for index in range(count)]


def generate_one(kind: str, jobs: int | None, machines: int | None, keys: tuple[int, ...]) -> Shop:
    rng = np.random.default_rng([len(keys), *keys])
    if kind in ("mix", "flexible-mix"):
        machines = machines or int(rng.choice([4, 5, 5, 6, 6, 7, 8, 9, 10, 10, 12, 14]))
        jobs = jobs or int(np.clip(machines * 5 ** rng.uniform(-0.05, 1), 6, max(min(30, 220 // machines), 6)))
    if kind == "plant":
        machines, jobs = machines or int(rng.integers(4, 13)), jobs or int(rng.integers(12, 45))
    return GENERATORS[kind](rng, jobs or 10, machines or 5, "-".join(map(str, (kind, *keys))))


def jsp(rng: Generator, jobs: int, machines: int, name: str) -> Shop:
    """Draws a job shop, in which each job visits every machine once."""
    return _job_shop(rng, _routes(rng, jobs, machines), name)


def two_stage(rng: Generator, jobs: int, machines: int, name: str) -> Shop:
    """Draws a job shop in which each job visits the first half of the machines before the second."""
    half = machines // 2
    return _job_shop(rng, np.hstack((_routes(rng, jobs, half), half + _routes(rng, jobs, machines - half))), name)


def multi_purpose(rng: Generator, jobs: int, machines: int, name: str, extra: float | None = None) -> Shop:
    """Draws a job shop in which an operation can also run, as fast, on about `extra` other machines."""
    if extra is None:
        extra = rng.choice([0.15, 1.0, max(machines / 2 - 1, 1.0)]) * rng.uniform(0.7, 1.3)
    eligible = _matrix(rng, jobs * machines, machines) < extra / max(machines - 1, 1)
    eligible[np.arange(jobs * machines), _routes(rng, jobs, machines).ravel()] = True
    return _flexible(np.full(jobs, machines), eligible, rng.integers(1, 100, (len(eligible), 1)), name)


def sd1(rng: Generator, jobs: int, machines: int, name: str) -> Shop:
    """Draws a flexible shop after Song et al.: an operation's durations lie within 20% of a mean of 1 to 20."""
    steps = rng.integers(max(int(0.8 * machines), 1), int(1.2 * machines) + 1, jobs)
    eligible = _subsets(rng, steps.sum(), machines, machines)
    mean = rng.integers(1, 21, (len(eligible), 1))
    low, high = np.maximum(np.round(0.8 * mean), 1), np.minimum(np.round(1.2 * mean), 20)
    return _flexible(steps, eligible, rng.integers(low, high + 1, eligible.shape), name)


def sd2(rng: Generator, jobs: int, machines: int, name: str) -> Shop:
    """Draws a flexible shop after Wang et al.: durations are independent of each other."""
    eligible = _subsets(rng, jobs * machines, machines, machines)
    return _flexible(np.full(jobs, machines), eligible, rng.integers(1, 100, eligible.shape), name)


def uneven(rng: Generator, jobs: int, machines: int, name: str) -> Shop:
    """Draws jobs from a small catalogue of operations, on unrelated machines that are in uneven demand."""
    mean_steps = rng.uniform(4, max(min(15, 260 / jobs), 5))
    steps = rng.integers(int(0.75 * mean_steps), int(1.2 * mean_steps) + 1, jobs)
    types = int(rng.integers(2 * machines, 5 * machines + 1))
    eligible = _subsets(rng, types, machines, int(rng.integers(2, 7)), rng.uniform(0, 0.5, machines))
    low, high = [(1, 7), (1, 10), (5, 10), (1, 20), (5, 20)][rng.integers(5)]
    durations, picks = rng.integers(low, high, eligible.shape), rng.integers(types, size=steps.sum())
    return _flexible(steps, eligible[picks], durations[picks], name)


def mix(rng: Generator, jobs: int, machines: int, name: str) -> Shop:
    kinds = (jsp, two_stage, multi_purpose, sd1, sd2, uneven)
    return kinds[rng.choice(len(kinds), p=(0.27, 0.13, 0.3, 0.15, 0.03, 0.12))](rng, jobs, machines, name)


def flexible_mix(rng: Generator, jobs: int, machines: int, name: str) -> Shop:
    """Draws as `mix` does, with more very flexible shops. Each of their choices matters little, so is slow to learn."""
    if rng.random() < 0.25:
        return multi_purpose(rng, jobs, machines, name, max(machines / 2 - 1, 1.0))
    return mix(rng, jobs, machines, name)


GENERATORS: dict[str, Callable[[Generator, int, int, str], Shop]] = {
    "jsp": jsp,
    "two-stage": two_stage,
    "multi-purpose": multi_purpose,
    "sd1": sd1,
    "sd2": sd2,
    "uneven": uneven,
    "mix": mix,
    "flexible-mix": flexible_mix,
    "plant": plant,
}


def _routes(rng: Generator, jobs: int, machines: int) -> Ints:
    return rng.random((jobs, machines)).argsort(axis=1)


def _matrix(rng: Generator, operations: int, machines: int) -> np.ndarray:
    require_range("operations times machines", operations * machines, 1, 2 * MAX_OPTIONS)
    return rng.random((operations, machines))


def _subsets(rng: Generator, operations: int, machines: int, most: int, handicap: np.ndarray | int = 0) -> Bools:
    ranks = (_matrix(rng, operations, machines) + handicap).argsort(axis=1).argsort(axis=1)
    return ranks < rng.integers(1, min(most, machines) + 1, (operations, 1))


def _job_shop(rng: Generator, routes: Ints, name: str) -> Shop:
    jobs, machines = routes.shape
    first, durations = np.arange(routes.size + 1), rng.integers(1, 100, routes.size)
    return Shop(np.arange(jobs + 1) * machines, first, routes.ravel(), durations, machines, name)


def _flexible(steps: Ints, eligible: Bools, durations: Ints, name: str) -> Shop:
    kept = np.broadcast_to(durations, eligible.shape)[eligible]
    return Shop(offsets(steps), offsets(eligible.sum(axis=1)), eligible.nonzero()[1], kept, eligible.shape[1], name)
