"""What `solve` returns."""

from dataclasses import dataclass, field
from typing import Any

from offshop.plan import Plan
from offshop.shop import Objective


@dataclass(frozen=True)
class Result:
    """Figures are in the shop's own units: minutes, where it has dates."""

    schedule: Plan
    aim: Objective  # the weights and the margin
    lower_bound: float  # on the objective
    method: str
    seconds: float
    stages: dict[str, float] = field(default_factory=dict)  # the objective that each stage reached on its own
    policy: str | None = None
    iterations: int = 0
    interrupted: bool = False  # Ctrl-C ended the search early
    left_out: tuple[str, ...] = ()  # the stages, policy or search, for which the limit left no room

    @property
    def objective(self) -> str:
        return str(self.aim)

    @property
    def makespan(self) -> float:
        return self.schedule.shop.clock.units(self.schedule.makespan)

    @property
    def tardiness(self) -> float:
        return self.schedule.shop.clock.units(self.schedule.tardiness)

    @property
    def late_jobs(self) -> int:
        return int((self.schedule.lateness > 0).sum())

    @property
    def value(self) -> float:
        return self.schedule.shop.clock.units(self.aim.value(self.schedule))

    @property
    def optimal(self) -> bool:
        return self.value <= self.lower_bound * (1 + 1e-12 * (self.objective != "makespan"))

    @property
    def warnings(self) -> tuple[str, ...]:
        """What reading the shop passed over."""
        return self.schedule.shop.warnings

    def figures(self) -> dict[str, Any]:
        """Everything but the schedule, ready for JSON."""
        values = "objective value makespan tardiness late_jobs lower_bound optimal"
        names = f"{values} method policy stages iterations seconds interrupted left_out warnings"
        return {"shop": self.schedule.shop.name} | {name: getattr(self, name) for name in names.split()}
