"""Figures of results. They use no pyplot, so they need no display and change nothing global."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from offshop.support.files import PathLike, replacing

# Okabe and Ito's, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999999", "#f0e442")


class Series(NamedTuple):
    """A value for each place on the x axis. NaN leaves a place empty."""

    values: Sequence[float]
    spreads: Sequence[float] | None = None  # drawn above and below each value
    marks: Sequence[float] | None = None  # values from elsewhere, to compare with


def panels(title: str, count: int = 1, width: float = 6.5) -> tuple[Figure, list[Axes]]:
    """Makes a figure with `count` panels side by side, each `width` inches wide."""
    figure = Figure(figsize=(width * count, 4.4), layout="constrained")
    figure.suptitle(title)
    axes = [figure.add_subplot(1, count, index + 1) for index in range(count)]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(axis="y", color="#e4e4e4")
        panel.set_axisbelow(True)
    return figure, axes


def grouped_bars(
    panel: Axes, groups: Sequence[str], series: Mapping[str, Series], label: str, marks: str = "published"
) -> None:
    """Draws, in each group, a bar for each series. `label` names the y axis."""
    width = 0.8 / len(series)
    for index, (name, each) in enumerate(series.items()):
        places = np.arange(len(groups)) + (index + 0.5) * width - 0.4
        panel.bar(places, each.values, 0.92 * width, color=_colour(index), label=name)
        _annotate(panel, places, each, "#333333", marks)
    panel.set_xticks(range(len(groups)), groups)
    panel.set_ylabel(label)


def log_lines(
    panel: Axes, x: Sequence[float], series: Mapping[str, Series], label: str, marks: str = "published"
) -> None:
    """Draws a line for each series, over a logarithmic x axis. `label` names the y axis."""
    for index, (name, each) in enumerate(series.items()):
        panel.plot(x, each.values, "o-", color=_colour(index), label=name)
        _annotate(panel, np.array(x), each, _colour(index), marks)
    panel.set_xscale("log")
    panel.set_xticks(x, [f"{value:g}" for value in x])
    panel.xaxis.set_minor_locator(NullLocator())
    panel.set_ylabel(label)


def save_figure(figure: Figure, path: PathLike) -> None:
    """Adds one legend for all panels. The suffix picks the format."""
    entries = {
        name: handle for panel in figure.axes for handle, name in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    if len(entries) > 1 and not figure.legends:
        columns = min(len(entries), int(figure.get_figwidth() // 1.5))
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns, frameon=False)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=110)


def _colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def _annotate(panel: Axes, places: np.ndarray, series: Series, colour: str, marks: str) -> None:
    if series.spreads is not None:
        panel.errorbar(places, series.values, series.spreads, fmt="none", ecolor=colour, capsize=2, lw=1)
    if series.marks is not None and np.isfinite(series.marks).any():
        panel.plot(places, series.marks, "D", color="black", mfc="white", label=marks, zorder=3)
