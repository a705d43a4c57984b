"""`backtest`: learn from a log's earlier weeks, and compare on its later ones."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from offshop.data.dataset import Dataset
from offshop.formats import parse_moment
from offshop.formats.cells.dates import instant
from offshop.formats.cells.numbers import GRAINS
from offshop.formats.kinds import POLICY, Kind, figure_of, opening_with
from offshop.formats.outputs import require_output
from offshop.formats.plant.calendars import WEEK
from offshop.learn.train import train
from offshop.logs.bookings import Bookings
from offshop.logs.comparison import CLONING, LEARNED, SHIPPED, Comparison, compare
from offshop.logs.datasets import RANDOM, own_schedules, with_random
from offshop.logs.episodes import TESTING, LoggedEpisode, episodes
from offshop.logs.importing import BOOKINGS
from offshop.logs.model import infer_model
from offshop.policy.policy import Policy
from offshop.shop import InputError
from offshop.support.errors import require_extra, require_range
from offshop.support.files import PathLike, replacing_together
from offshop.support.progress import Progress, silent

EARLIER_SHARE = 0.6  # of the bookings, by default
UPDATES = 3000
CLONING_SHARE = 0.25  # of the updates: with no critic to wait for, its actor is updated four times as often
RESULTS = Kind("the table of a back-test", opening_with(rb"method\Wper_order\W"))


class Weeks(NamedTuple):
    split: str
    earlier: Dataset
    later: list[LoggedEpisode]
    measure: str


@dataclass(frozen=True)
class Backtest:
    split: str  # where the later weeks begin
    comparison: Comparison
    policy: Policy  # learned from the earlier weeks alone
    out: Path

    def figures(self) -> dict[str, Any]:
        """Returns the results as plain data, ready for JSON."""
        found = self.comparison
        return {
            "split": self.split,
            "measure": found.measure,
            "episodes": len(found.costs[LEARNED]),
            "independent_episodes": round(found.independent, 1),
            "per_order_as_logged": round(found.really, 2),
            "best_rule": found.best_rule,
            "rows": found.rows(),
            "verdict": found.verdict(),
        }


def backtest(
    folder: PathLike,
    *,
    split: str | date | float | None = None,
    random: int = RANDOM,
    start_from: str | None = None,
    updates: int = UPDATES,
    seed: int = 0,
    out: PathLike | None = None,
    progress: Progress = silent,
) -> Backtest:
    """Compares a newly learned policy with the plant's sequences, rules, cloning and the shipped policy.

    Args:
        folder: what `history` wrote.
        split: where the later weeks begin; by default, the Monday nearest to 60% of the bookings.
        random: how many random schedules stand beside each of the plant's; 0 learns from the history alone.
        start_from: a policy to train further, such as plant.
        out: the folder for the table, the figure and the policy; by default, backtest within `folder`.
    """
    require_extra("torch", "train", "a back-test")
    require_range("random", random, 0, 1000)
    target = Path(folder) / "backtest" if out is None else Path(out)
    require_output(target / "results.csv", RESULTS)
    require_output(target / "results.png", figure_of(target / "results.csv"))
    require_output(target / "policy.safetensors", POLICY, [start_from])
    weeks = split_weeks(folder, split)
    data = with_random(weeks.earlier, random, seed, progress)
    learned = learn(data, updates, seed, progress, start_from=start_from)
    policies = {CLONING: clone(weeks.earlier, updates, seed, progress), SHIPPED: Policy.shipped("plant")}
    comparison = compare(weeks.later, policies | {LEARNED: learned}, weeks.measure)
    with replacing_together():
        comparison.save(target)
        learned.save(target / "policy.safetensors")
    return Backtest(weeks.split, comparison, learned, target)


def learn(data: Dataset, updates: int, seed: int, progress: Progress = silent, **settings: Any) -> Policy:
    """Trains a policy with next to no validation, since the last actor is kept anyway."""
    quick: dict[str, Any] = {"validation_shops": 1, "validate_every": max(updates, 1), "device": "cpu"}
    return train(data, updates=updates, seed=seed, progress=progress, **quick | settings)


def clone(own: Dataset, updates: int, seed: int, progress: Progress = silent) -> Policy:
    return learn(own, max(int(updates * CLONING_SHARE), 1), seed, progress, algorithm="bc")


def split_weeks(folder: PathLike, split: str | date | float | None = None) -> Weeks:
    """Splits a history in two. The earlier weeks are modelled from their own rows, as if exported at the split."""
    if not (Path(folder) / BOOKINGS).is_file():
        raise InputError(f"{folder} holds no history; make one with `offshop history LOG --out {folder}`")
    log = Bookings.load(Path(folder) / BOOKINGS)
    whole = infer_model(log)
    clock = whole.shop.clock
    zero, tick = instant(clock.origin) if clock.origin else 0, GRAINS // clock.scale
    now = (_default_split(log) - zero) // tick if split is None else parse_moment(clock, split)
    earlier, later = log.before(zero + now * tick), episodes(whole, TESTING, since=now)
    if len(earlier.job.texts) < 2 or not later:
        span = f"{clock.text(whole.start.min())} to {clock.text(whole.start.max())}"
        raise InputError(
            f"too few orders lie {'before' if later else 'after'} {clock.text(now)}; "
            f"choose a --split well within {span}, or use a longer log"
        )
    return Weeks(clock.text(now), own_schedules(infer_model(earlier)), later, whole.measure)


def _default_split(log: Bookings) -> int:
    starts = np.sort(log.start[log.complete])
    moment = int(starts[int(EARLIER_SHARE * len(starts))])
    is_long = log.dated and starts[-1] - starts[0] > 3 * WEEK
    return (moment + WEEK // 2) // WEEK * WEEK if is_long else moment
