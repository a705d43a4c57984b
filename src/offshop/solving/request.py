"""What a method is asked to do, and what it hands back."""

from dataclasses import dataclass, field

from offshop.policy.policy import Policy
from offshop.shop import Objective, Schedule, Shop


@dataclass(frozen=True)
class Request:
    shop: Shop
    objective: Objective
    seed: int = 0
    policy: Policy | None = None
    samples: int = 1
    rule: str | None = None
    initial: Schedule | None = None


@dataclass
class Outcome:
    """In ticks."""

    schedule: Schedule
    bound: float
    stages: dict[str, float] = field(default_factory=dict)
