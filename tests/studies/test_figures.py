import pytest

from offshop.report.figures import Series, grouped_bars, log_lines, panels, save_figure


def test_bars_and_lines_show_their_values_under_one_legend(tmp_path):
    figure, (bars, lines) = panels("title", 2)
    series = {"a": Series([1, 2], [0.1, 0.2], [float("nan"), 3]), "b": Series([4, 5])}
    grouped_bars(bars, ["x", "y"], series, "gap")
    log_lines(lines, [5, 500], series, "gap")
    save_figure(figure, tmp_path / "figure.svg")
    assert [bar.get_height() for bar in bars.patches] == [1, 2, 4, 5]
    assert [bar.get_center()[0] for bar in bars.patches] == pytest.approx([-0.2, 0.8, 0.2, 1.2])
    assert lines.get_xscale() == "log" and list(lines.lines[0].get_ydata()) == [1, 2]
    assert {text.get_text() for text in figure.legends[0].texts} == {"a", "b", "published"}
    assert "<svg" in (tmp_path / "figure.svg").read_text() and figure.canvas.manager is None
