"""A study's result, as Markdown, CSV and a figure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, stdev

from offshop.formats.cells.writing import write_rows
from offshop.formats.kinds import Kind, figure_of, opening_with
from offshop.formats.outputs import require_output
from offshop.studies.designs import GREEDY, GROWTH, SAMPLED, Design
from offshop.support.files import replacing, replacing_together

Scores = dict[tuple[str, str], dict[str, list[float]]]  # by group and series, then by measure; one per seed

COLUMNS = ("group", "series", "measure", "seeds", "mean", "deviation", "published")
AS_CSV = Kind("the table of a study", opening_with(rb"group\Wseries\Wmeasure\W"))
AS_MARKDOWN = Kind("the table of a study", opening_with(rb"# [^\n]*\s+Published: "))


@dataclass(frozen=True)
class StudyTable:
    name: str
    design: Design = field(repr=False)
    scores: Scores = field(repr=False)
    notes: Sequence[str] = field(repr=False)

    @property
    def measures(self) -> list[str]:
        return list(dict.fromkeys(measure for row in self.scores.values() for measure in row))

    def ours(self, row: tuple[str, str], measure: str) -> tuple[float, float]:
        """Returns the mean over seeds and their standard deviation, or NaN."""
        return summary(self.scores.get(row, {}).get(measure, []))

    def published(self, row: tuple[str, str], measure: str) -> float:
        return self.design.published.get(row, {}).get(measure, math.nan)

    def rows(self) -> list[dict[str, object]]:
        """Lists a record for each measure of each row, as in the CSV file."""
        cells = (
            (*row, measure, len(values), *map(_text, (*summary(values), self.published(row, measure))))
            for row, measures in self.scores.items()
            for measure, values in measures.items()
        )
        return [dict(zip(COLUMNS, row, strict=True)) for row in cells]

    def markdown(self) -> str:
        rows = list(self.scores)
        columns = {
            heading: [row[index] for row in rows] for index, heading in enumerate(self.design.headings) if heading
        }
        for measure in self.measures:
            unit = "" if measure in ("coverage", "quality") else ", %"
            columns[measure + unit] = [_text(*self.ours(row, measure)) for row in rows]
            if any(published := [_text(self.published(row, measure)) for row in rows]):
                columns[f"published {measure}{unit}"] = published
        lines = [list(columns), ["---"] * len(columns), *zip(*columns.values(), strict=True)]
        table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        notes = "\n".join(f"- {note}" for note in self.notes)
        return f"# {self.design.title}\n\nPublished: {self.design.finding}\n\n{table}\n\n{notes}\n"

    def save(self, folder: Path) -> None:
        """Writes the name with the suffixes .md, .csv and .png."""
        require_table_files(folder, self.name)
        with replacing_together():
            with replacing(folder / f"{self.name}.md") as scratch:
                scratch.write_text(self.markdown(), "utf-8")
            write_rows(folder / f"{self.name}.csv", COLUMNS, (list(row.values()) for row in self.rows()))
            self._draw(folder / f"{self.name}.png")

    def _draw(self, path: Path) -> None:
        from offshop.report.figures import Series, grouped_bars, log_lines, panels, save_figure

        groups, names = (list(dict.fromkeys(row[index] for row in self.scores)) for index in (0, 1))
        shown = [each for each in self.measures if each in (GREEDY, SAMPLED, GROWTH)] or self.measures[:2]
        figure, axes = panels(self.design.title, len(shown), max(4.5, 1.2 * len(groups), 0.9 * len(names)))
        for panel, measure in zip(axes, shown, strict=True):
            series = {}
            for name in names:
                means, spreads = zip(*(self.ours((group, name), measure) for group in groups), strict=True)
                marks = [self.published((group, name), measure) for group in groups]
                series[name or "ours"] = Series(means, spreads, marks)
            label = f"{measure}, %" if measure in (GREEDY, SAMPLED, GROWTH) else measure
            if self.design.headings[0] == "shops":
                log_lines(panel, [int(group) for group in groups], series, label)
            else:
                grouped_bars(panel, groups, series, label)
            panel.set_xlabel(self.design.headings[0])
        save_figure(figure, path)


def require_table_files(folder: Path, name: str) -> None:
    """Refuses a folder in which a table of this name cannot be saved."""
    require_output(folder / f"{name}.md", AS_MARKDOWN)
    require_output(folder / f"{name}.csv", AS_CSV)
    require_output(folder / f"{name}.png", figure_of(folder / f"{name}.csv"))


def summary(values: Sequence[float]) -> tuple[float, float]:
    return fmean(values) if values else math.nan, stdev(values) if len(values) > 1 else math.nan


def _text(*numbers: float) -> str:
    return " ± ".join(f"{number:.2f}" for number in numbers if not math.isnan(number))
