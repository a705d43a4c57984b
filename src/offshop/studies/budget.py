"""What the runs of a study have in common, and how one condition becomes a run's full settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from offshop.policy.policy import Policy
from offshop.support.errors import require_range

# The default preset's: seconds a run on the compact encoder. The preset `paper` has its own.
SMALL = {"updates": 600, "batch": 128, "shops": 100}
SAMPLED_SHOPS = 5  # of each suite with more than twice as many
VALIDATIONS = 10
UPDATES_PER_ITERATION = 10  # an online iteration plays 20 episodes, and passes over them four times
PAPER_DATA = {"window": 0, "jobs": 10, "machines": 5, "schedules": 100, "validation_shops": 100}


class Condition(NamedTuple):
    """What to train, apart from the seed and the budget."""

    algorithm: str = "cdqac"
    source: str | None = "random"  # None for an algorithm that learns in the simulator
    generator: str = "sd1"
    changes: tuple[tuple[str, Any], ...] = ()  # to the settings

    def changed(self, **changes: Any) -> "Condition":
        return self._replace(changes=(*self.changes, *changes.items()))


@dataclass(frozen=True)
class StudyBudget:
    preset: str
    chosen: Mapping[str, Any]  # settings for every run
    samples: int
    sampled_shops: int | None  # of each suite; None is all
    device: str
    start: Policy | None = None  # what the setting start_from names, since a worker may not have its file

    def __post_init__(self) -> None:
        require_range("samples", self.samples, 1, 10**6)
        require_range("sampled_shops", 1 if self.sampled_shops is None else self.sampled_shops, 1, 10**6)
        self.settings(Condition(), 0)

    def settings(self, condition: Condition, seed: int, rate_factor: float = 1.0) -> dict[str, Any]:
        """Lists every setting of a run, so that a changed default cannot bring back a stale result."""
        from offshop.learn.configuring import configure

        small = self.preset != "paper"
        chosen = PAPER_DATA | (SMALL if small else {}) | dict(self.chosen)
        if condition.source is None:
            chosen.pop("batch", None)
        chosen |= dict(condition.changes) | {
            "algorithm": condition.algorithm,
            "generator": condition.generator,
        }
        settings = configure(chosen | {"preset": self.preset, "seed": seed}, {}).model_dump(mode="json")
        if "updates" in chosen:
            if condition.source is None:
                settings["updates"] = max(settings["updates"] // UPDATES_PER_ITERATION, 1)
            if "validate_every" not in chosen:
                often = max(settings["updates"] // VALIDATIONS, 1)
                settings["validate_every"] = min(settings["validate_every"], often)
        return settings | {name: rate * rate_factor for name, rate in learning_rates(settings).items()}

    def describe(self) -> str:
        return (
            "Preset {preset}, encoder {encoder}, window {window:g}, potential {potential}. Unless a row says "
            "otherwise: {updates:,} updates of batch {batch}, on {shops} shops of {jobs}x{machines}."
        ).format(preset=self.preset, **self.settings(Condition(), 0))


def learning_rates(settings: Mapping[str, Any]) -> dict[str, float]:
    return {name: value for name, value in settings.items() if name.endswith("rate") and name != "target_rate"}
