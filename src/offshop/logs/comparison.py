"""Rules and policies beside the plant's own sequences, on the same episodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from offshop.formats.cells.writing import write_rows
from offshop.logs.episodes import LoggedEpisode
from offshop.logs.intervals import Change, change, independent_episodes
from offshop.policy.policy import Policy
from offshop.solving import solve
from offshop.support.arrays import Floats

RULES = ("fifo", "edd", "atc", "spt", "lwkr", "lor", "mwkr", "mor")
PLANT, CLONING, SHIPPED, LEARNED = "plant", "cloning", "shipped", "learned"


@dataclass(frozen=True)
class Comparison:
    measure: str
    costs: dict[str, Floats]  # by method, for each episode: the measure per order, in the log's unit
    independent: float  # how many episodes without shared operations these are worth
    really: float  # per order by the log's own times, which shows how well the replay fits

    @property
    def best_rule(self) -> str:
        """The rule that did best. It is chosen with hindsight, which favours the rules."""
        return min(RULES, key=lambda rule: self.costs[rule].sum())

    def change(self, method: str, reference: str) -> Change | None:
        return change(self.costs[method], self.costs[reference], self.independent)

    def episodes_ahead(self, method: str) -> int:
        return int((self.costs[method] < self.costs[PLANT]).sum())

    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for method, costs in self.costs.items():
            row: dict[str, Any] = {"method": method, "per_order": round(float(costs.mean()), 2)}
            for name, reference in (("plant", PLANT), ("best_rule", self.best_rule)):
                figures = self.change(method, reference) or (None, None)
                for column, value in zip(("percent", "margin"), figures, strict=True):
                    row[f"{column}_to_{name}"] = value and round(value, 2)
            rows.append(row | {"episodes_ahead_of_plant": self.episodes_ahead(method)})
        return rows

    def verdict(self) -> list[str]:
        rivals = {
            PLANT: "the plant's own sequences",
            self.best_rule: f"the best rule, {self.best_rule}",
            SHIPPED: "the shipped policy",
        }
        return [_judgement(self.change(LEARNED, rival), words) for rival, words in rivals.items()]

    def save(self, folder: Path) -> None:
        from offshop.report.figures import Series, grouped_bars, panels, save_figure

        rows = self.rows()
        write_rows(folder / "results.csv", list(rows[0]), [list(row.values()) for row in rows])
        rivals = [row for row in rows if row["method"] != PLANT]
        figures = np.array([[row["percent_to_plant"], row["margin_to_plant"]] for row in rivals], float)
        figure, (panel,) = panels(f"{self.measure.capitalize()} on the later weeks, with 95% intervals", width=8)
        label = "% against the plant's own sequences (lower is better)"
        grouped_bars(panel, [row["method"] for row in rivals], {"": Series(*figures.T.tolist())}, label)
        panel.axhline(0, color="black", linewidth=0.8)
        panel.set_ylim(bottom=max(panel.get_ylim()[0], -100))  # no cost falls below nothing
        save_figure(figure, folder / "results.png")


def compare(episodes: Sequence[LoggedEpisode], policies: Mapping[str, Policy], measure: str) -> Comparison:
    """Costs the plant's own sequences beside one schedule of each episode by each method, with no search."""
    plans = [episode.plant for episode in episodes]
    methods: dict[str, dict[str, Any]] = {rule: {"method": "rule", "rule": rule} for rule in RULES}
    methods |= {name: {"method": "policy", "policy": policy} for name, policy in policies.items()}
    totals = {PLANT: [plan.shop.clock.units(plan.tardiness) for plan in plans]} | {
        name: [solve(plan.shop, objective="tardiness", threads=1, **how).tardiness for plan in plans]
        for name, how in methods.items()
    }
    orders = np.mean([plan.shop.jobs for plan in plans])
    return Comparison(
        measure,
        {name: np.array(costs) / orders for name, costs in totals.items()},
        independent_episodes([episode.operations for episode in episodes]),
        plans[0].shop.clock.units(float(np.mean([episode.really for episode in episodes]) / orders)),
    )


def _judgement(found: Change | None, rival: str) -> str:
    if found is None:
        return f"The learned policy is no better than {rival}, under which no order is late."
    if found.percent >= 0:
        return f"The learned policy is no better than {rival} ({found})."
    if found.margin is None or found.percent + found.margin >= 0:
        return f"The learned policy is not shown to be better than {rival} ({found}): the gain may be chance."
    return f"The learned policy is better than {rival} ({found})."
