"""What makes one schedule better than another."""

import math
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from offshop.shop.model import Shop
from offshop.shop.moves import MoveCosts
from offshop.shop.schedule import Schedule
from offshop.support.arrays import Floats, Ints
from offshop.support.errors import InputError, unknown_name

# What a policy or a dataset is made for. Every objective is served by the policies of one of the two.
Criterion = Literal["makespan", "tardiness"]
TERMS = ("makespan", "tardiness", "late-orders", "flow-time", "setups")
MINUTES_PER_DAY = 24 * 60


@dataclass(frozen=True)
class Objective:
    """Weights on what a schedule costs. The value is in ticks, and a job's own weight scales its three terms."""

    makespan: float = 0.0
    tardiness: float = 0.0
    late_orders: float = 0.0  # a late job counts as one of the shop's units of time
    flow_time: float = 0.0  # from a job's release to its end
    setups: float = 0.0
    margin: int = 0  # ticks. Among equal plans, jobs should end this long before they are due
    moves: MoveCosts | None = None  # for departing from an old plan

    @classmethod
    def of(cls, shop: Shop, asked: "str | Objective | None" = None, margin: int | None = None) -> "Objective":
        """Reads a term, or a mix such as `tardiness=1,late-orders=480`. The default is the shop's own."""
        if isinstance(asked, Objective):
            objective = asked if margin is None else replace(asked, margin=margin)
        else:
            day = MINUTES_PER_DAY * shop.clock.scale if shop.clock.origin else 0
            usual = day if shop.margin is None else shop.margin
            weights = _weights(asked or shop.objective or criterion_of(shop))
            objective = cls(**weights, margin=usual if margin is None else margin, moves=None)
        if (objective.tardiness or objective.late_orders) and not shop.has_due_dates:
            raise InputError(f"{shop.name or 'the shop'} has no due dates, so {objective} cannot be its objective")
        return objective

    @property
    def terms(self) -> dict[str, float]:
        """The weights above 0, by the names that users write."""
        return {term: weight for term in TERMS if (weight := getattr(self, term.replace("-", "_")))}

    def __str__(self) -> str:
        terms = self.terms
        if list(terms.values()) == [1]:
            return next(iter(terms))
        return ",".join(f"{term}={weight:.15g}" for term, weight in terms.items())

    def is_only(self, term: str) -> bool:
        return list(self.terms) == [term]

    def criterion(self, shop: Shop) -> Criterion:
        """Says whose policies and rules suit this objective best."""
        return "tardiness" if shop.has_due_dates and not self.is_only("makespan") else "makespan"

    def job_costs(self, shop: Shop, completion: Ints) -> Floats:
        """Computes what each job costs if it ends then."""
        late = np.maximum(completion - shop.due, 0)
        by_date = self.tardiness * late + self.late_orders * shop.clock.scale * (late > 0)
        return shop.weight * (by_date + self.flow_time * (completion - shop.release))

    def value(self, schedule: Schedule) -> float:
        value = self.makespan * schedule.makespan + (self.setups and self.setups * schedule.setup_time)
        if self.tardiness or self.late_orders or self.flow_time:
            value += float(self.job_costs(schedule.shop, schedule.completion).sum())
        return value + self.moves.cost(schedule, value) if self.moves else value

    def key(self, schedule: Schedule) -> tuple[float, ...]:
        """Ranks a schedule; smaller is better. Ties go by tardiness, the margin, setup time and the finish."""
        shop, by_dates = schedule.shop, (0.0, 0.0)
        if shop.has_due_dates:
            early = float((shop.weight * np.maximum(schedule.completion - shop.due + self.margin, 0)).sum())
            by_dates = (_rounded(schedule.tardiness), _rounded(early))
        return (_rounded(self.value(schedule)), *by_dates, schedule.setup_time, schedule.makespan)


def criterion_of(shop: Shop, asked: str | None = None) -> Criterion:
    """Returns the criterion asked for; by default, tardiness where there are due dates."""
    if asked is not None and asked not in get_args(Criterion):
        raise unknown_name("objective", asked, get_args(Criterion))
    if asked == "tardiness" and not shop.has_due_dates:
        raise InputError(f"{shop.name or 'the shop'} has no due dates, so tardiness cannot be its objective")
    return "tardiness" if shop.has_due_dates and asked != "makespan" else "makespan"


def _weights(text: str) -> dict[str, float]:
    weights: dict[str, float] = {}
    for part in text.split(","):
        term, has_weight, number = (piece.strip() for piece in part.partition("="))
        term = term.lower().replace("_", "-")
        if term not in TERMS:
            raise unknown_name("objective", term, TERMS)
        try:
            weight = float(number) if has_weight else 1.0
        except ValueError:
            weight = math.nan
        if not 0 <= weight <= 1e9:
            raise InputError(f"the weight of {term} must be a number from 0 to 1e9, not {number!r}")
        if (name := term.replace("-", "_")) in weights:
            raise InputError(f"the objective names {term} twice")
        weights[name] = weight
    if not any(weights.values()):
        raise InputError("the objective needs a weight above 0")
    return weights


def _rounded(cost: float) -> float:
    """Drops the last digits, so that adding up the same costs in another order is no gain."""
    return cost if float(cost).is_integer() else float(f"{cost:.14g}")
