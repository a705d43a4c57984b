"""One study at one budget: the runs that it needs, and the table that they make."""

from dataclasses import dataclass

from offshop.studies import scoring
from offshop.studies.budget import StudyBudget
from offshop.studies.designs import DATASETS, DESIGNS, Cell
from offshop.studies.runs import Outcome, Run, Survey, Training
from offshop.studies.store import Store
from offshop.studies.suites import Tests
from offshop.studies.tables import StudyTable
from offshop.studies.tuning import Gaps, best_factor, describe_tuning


def table_name(study: str, cells: list[Cell], budget: StudyBudget) -> str:
    """Names a study's files, after its encoder too where that is not the default."""
    encoder = budget.settings(cells[0].condition, 0)["encoder"]
    return study if encoder == "compact" or study == "coverage" else f"{study}-{encoder}"


@dataclass(frozen=True)
class Experiment:
    name: str
    cells: list[Cell]
    seeds: int
    budget: StudyBudget
    tests: dict[str, Tests]  # by the generator of the training shops
    tuning: dict[str, Gaps]  # by algorithm

    def runs(self, seed: int) -> list[Run]:
        return [self._run(cell, seed) for cell in self.cells]

    def _run(self, cell: Cell, seed: int) -> Run:
        condition = cell.condition
        settings = self.budget.settings(condition, seed, best_factor(self.tuning.get(condition.algorithm)))
        if self.name == "coverage":
            return Survey(settings, DATASETS)
        return Training(settings, condition.source, self.budget, self.tests[condition.generator])

    def table(self, store: Store) -> StudyTable:
        design = DESIGNS[self.name]
        outcomes = {cell: [store.outcome(self._run(cell, seed)) for seed in range(self.seeds)] for cell in self.cells}
        notes = [f"Mean ± standard deviation over {self.seeds} seed(s), each with its own training shops."]
        if self.name == "coverage":
            each = self.budget.settings(self.cells[0].condition, 0)
            notes.append("Measured on {shops} {generator} shops of {jobs}x{machines}.".format(**each))
            return StudyTable(self.name, design, scoring.surveyed(outcomes), notes)
        scores = scoring.gaps(outcomes)
        if design.baseline:
            scores = scoring.with_growth(scores, design.baseline)
            notes.append(f"Growth is in percent of the mean gap of `{design.baseline}` in the same group.")
        if self.name == "methods":
            scores = scoring.with_best_other(scores)
        return StudyTable(table_name(self.name, self.cells, self.budget), design, scores, notes + self._notes(outcomes))

    def _notes(self, outcomes: dict[Cell, list[Outcome]]) -> list[str]:
        budget, conditions = self.budget, dict.fromkeys(cell.condition for cell in self.cells)
        notes = [budget.describe()]
        for name, online in {each.algorithm: each for each in conditions if each.source is None}.items():
            notes.append(f"{name} runs {budget.settings(online, 0)['updates']:,} iterations in the simulator.")
        for generator in dict.fromkeys(each.generator for each in conditions):
            notes.append(f"Trained on {generator} shops. {self.tests[generator].note}")
        most = budget.sampled_shops or 0
        some = f"; of a suite with more than {2 * most} shops, it uses {most} spread evenly through it"
        notes.append(
            "Scores are of the checkpoint with the best validation gap. The greedy gap is over whole suites. "
            f"The sampled gap is the best of {budget.samples} samples{some if most else ''}."
        )
        algorithms = dict.fromkeys(each.algorithm for each in conditions)
        notes += [describe_tuning(name, self.tuning[name]) for name in algorithms if name in self.tuning]
        for cell, runs in outcomes.items():
            if diverged := sum("diverged" in run for run in runs):
                notes.append(f"{cell.group}, {cell.series}: {diverged} run(s) diverged, and are left out.")
        return notes
