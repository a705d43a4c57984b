"""The six studies: what each compares, and what van Remmerden, Bukhsh and Zhang (2026) found."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from offshop.studies.budget import Condition

GREEDY, SAMPLED, GROWTH, SAMPLED_GROWTH = "greedy gap", "sampled gap", "greedy growth", "sampled growth"
DATASETS = ("random", "rules+ga", "rules", "ga")
BEST_OTHER = "best other method"


class Cell(NamedTuple):
    """A row of the table."""

    group: str
    series: str
    condition: Condition
    suite: str | None = None  # None is the mean over suites


Suites = dict[str, list[str]]  # their names, by the generator of the training shops; the main one first


class Design(NamedTuple):
    title: str
    finding: str  # as published
    headings: tuple[str, str]  # of groups and of series
    cells: Callable[[Suites], Iterator[Cell]]
    published: dict[tuple[str, str], dict[str, float]]  # by group and series, then by measure
    baseline: str | None = None  # the series from whose gap growth is measured


def _plain(suites: Suites) -> Condition:
    return Condition(generator=next(iter(suites)))


def methods(suites: Suites) -> Iterator[Cell]:
    for source in DATASETS:
        for name in ("cdqac", "bc", "iql", "td3-awr", "offline-ld-qrdqn", "offline-ld-sac"):
            yield Cell(source, name, _plain(suites)._replace(algorithm=name, source=source))


def ablation(suites: Suites) -> Iterator[Cell]:
    for jobs, machines in ((10, 5), (20, 10)):
        size, full = f"{jobs}x{machines}", _plain(suites).changed(jobs=jobs, machines=machines)
        yield Cell(size, "full", full)
        yield Cell(size, "no-delay", full.changed(delay=1))
        yield Cell(size, "no-dueling", full.changed(dueling=False))
        yield Cell(size, "no-quantiles", full.changed(quantiles=1))
        yield Cell(size, "no-cql", full.changed(conservatism=0))


def data_size(suites: Suites) -> Iterator[Cell]:
    for shops in (5, 10, 25, 100, 500):
        yield Cell(str(shops), "cdqac", _plain(suites).changed(shops=shops))


def coverage(suites: Suites) -> Iterator[Cell]:
    for source in DATASETS:
        yield Cell(source, "", _plain(suites)._replace(source=source))


def reward(suites: Suites) -> Iterator[Cell]:
    for source in ("random", "rules", "ga"):
        for variant in ("dense", "final", "sign", "early-endings"):
            yield Cell(source, variant, _plain(suites)._replace(source=source).changed(reward=variant))


def online(suites: Suites) -> Iterator[Cell]:
    for generator, names in suites.items():
        for name in names:
            yield Cell(name, "cdqac", Condition(generator=generator), name)
            yield Cell(name, "ppo", Condition("ppo", None, generator), name)


def _gaps(series: str, by_group: dict[str, tuple[float, ...]]) -> dict[tuple[str, str], dict[str, float]]:
    """Labels each group's published greedy gap, and its sampled one if there is one."""
    return {(group, series): dict(zip((GREEDY, SAMPLED), gaps, strict=False)) for group, gaps in by_group.items()}


DESIGNS = {
    "methods": Design(
        "Offline methods on four datasets",
        "CDQAC beats every other offline method on each dataset, and learns best from random schedules.",
        ("dataset", "method"),
        methods,
        _gaps(
            "cdqac",
            {"random": (10.68, 5.86), "rules+ga": (11.31, 5.87), "rules": (12.34, 6.57), "ga": (13.06, 6.43)},
        )
        | _gaps(BEST_OTHER, {"random": (14.72,), "rules+ga": (15.29,), "rules": (18.63,), "ga": (13.91,)}),
    ),
    "ablation": Design(
        "CDQAC without each of its parts",
        "As a mean over training on 10x5, 15x10 and 20x10, the gap grows by 54.3% without the delay, 8.9% without "
        "dueling, 4.2% without quantiles and 2.5% without CQL.",
        ("trained on", "variant"),
        ablation,
        {
            (size, variant): {GROWTH: growth}
            for size, growths in {
                "10x5": {"no-delay": 11.7, "no-dueling": 4.3, "no-quantiles": 2.9, "no-cql": 1.9},
                "20x10": {"no-delay": 112.8, "no-dueling": 16.7, "no-quantiles": 4.7, "no-cql": 0.7},
            }.items()
            for variant, growth in growths.items()
        },
        baseline="full",
    ),
    "data-size": Design(
        "CDQAC by the number of training shops",
        "From 5 to 500 shops the sampled gap stays near 6%; 10 to 25 shops are enough.",
        ("shops", "method"),
        data_size,
        {},
    ),
    "coverage": Design(
        "Coverage and quality of the datasets",
        "Random schedules cover the most: 7.70 times as many action prefixes as the rules do.",
        ("dataset", ""),
        coverage,
        {
            (source, ""): {"coverage": value}
            for source, value in {"random": 7.70, "rules+ga": 3.96, "ga": 2.96, "rules": 1.0}.items()
        },
    ),
    "reward": Design(
        "CDQAC with poorer rewards",
        "Each hurts random data most: the whole reward paid at the last step (final), every negative reward "
        "replaced by -1 (sign), and episodes ended with probability 0.1 a step (early-endings).",
        ("dataset", "reward"),
        reward,
        {},
        baseline="dense",
    ),
    "online": Design(
        "CDQAC on random schedules against PPO in the simulator",
        "CDQAC on random data beats DANIEL, which is PPO on DAN, on the JSP and FJSP benchmarks.",
        ("suite", "method"),
        online,
        _gaps(
            "cdqac",
            {
                "taillard": (15.2, 11.7),
                "demirkol": (26.4, 22.1),
                "brandimarte": (13.8, 8.7),
                "hurink-edata": (14.5, 9.5),
                "hurink-rdata": (10.4, 5.3),
                "hurink-vdata": (3.1, 0.7),
                "sd1-10x5": (11.2, 5.9),
            },
        )
        | _gaps(
            "ppo",
            {
                "taillard": (18.2, 14.4),
                "brandimarte": (13.6, 9.5),
                "hurink-edata": (16.3, 9.1),
                "hurink-rdata": (11.4, 5.0),
                "hurink-vdata": (3.3, 0.7),
                "sd1-10x5": (10.9, 5.6),
            },
        ),
    ),
}
