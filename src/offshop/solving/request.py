"""What a method is asked to do, and what it hands back."""

from dataclasses import dataclass, field

from offshop.policy.policy import Policy
from offshop.shop import Criterion, Objective, Schedule, Shop


@dataclass(frozen=True)
class Request:
    shop: Shop
    objective: Objective
    seed: int = 0
    policy: Policy | None = None
    samples: int = 1
    rule: str | None = None
    initial: Schedule | None = None

    @property
    def criterion(self) -> Criterion:
        return self.objective.criterion(self.shop)


@dataclass
class Outcome:
    """Values are in ticks."""

    schedule: Schedule
    bound: float
    stages: dict[str, float] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()  # the stages for which the limit left no room
