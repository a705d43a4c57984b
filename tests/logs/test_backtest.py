import json

import numpy as np
import pandas as pd
import pytest

import offshop
from offshop.cli import run
from offshop.logs.backtesting import split_weeks
from offshop.logs.comparison import RULES, Comparison
from offshop.logs.intervals import change, independent_episodes
from offshop.shop import InputError

SPLIT = "2027-02-08"


@pytest.mark.filterwarnings("ignore:.*left open")
def test_later_rows_change_nothing_that_training_sees(example, imported, tmp_path):
    log = pd.read_csv(example, dtype=str)
    later = log[log["Start"] >= SPLIT]
    ends = pd.to_datetime(later["End"]) + pd.Timedelta("3 days 7 s")
    # These would change durations, the tick, shifts, capacities, eligibility and the numbering of names.
    changed = later.assign(End=ends.astype(str), Resource=later["Resource"].replace({"Mill 4": "A"}))
    added = later.assign(Order="0", Activity="Sawing", Resource="Grinder 5")
    offshop.history(pd.concat([changed, added, log.drop(later.index)]), out=tmp_path, random=0)

    weeks = [split_weeks(folder, SPLIT) for folder in (imported[0], tmp_path)]
    for name, each in zip("ab", weeks, strict=True):
        each.earlier.save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert weeks[0].later[0].plant.tardiness != weeks[1].later[0].plant.tardiness
    assert min(episode.plant.shop.clock.origin for episode in weeks[0].later) == pd.Timestamp(SPLIT)


def test_the_command_writes_a_table_a_figure_and_a_policy(imported, tmp_path, capsys):
    pytest.importorskip("torch")
    options = "--updates", "8", "--random", "1", "--start-from", "plant", "--out", str(tmp_path), "--json"
    assert run(["backtest", str(imported[0]), *options]) == 0
    figures = json.loads(capsys.readouterr().out)
    table = pd.read_csv(tmp_path / "results.csv", index_col="method")

    assert list(table.index) == ["plant", *RULES, "cloning", "shipped", "learned"]
    plans = [episode.plant for episode in split_weeks(imported[0]).later]
    per_order = sum(plan.tardiness for plan in plans) / sum(plan.shop.jobs for plan in plans)
    assert table["per_order"]["plant"] == pytest.approx(per_order, abs=0.01)
    assert figures["best_rule"] == table["per_order"][list(RULES)].idxmin()
    assert (tmp_path / "results.png").read_bytes().startswith(b"\x89PNG")
    origin = offshop.Policy.load(tmp_path / "policy.safetensors").training["data"]["origin"]
    assert origin["sources"] == {"plant": 1, "random": 1}


@pytest.mark.parametrize(("split", "side"), [("2026-01-01", "before"), ("2028-01-01", "after")])
def test_a_split_outside_the_log_is_refused(imported, split, side):
    with pytest.raises(InputError, match=f"too few orders lie {side} {split}.*--split"):
        split_weeks(imported[0], split)


def test_the_replay_is_set_beside_the_logs_own_times(log_file, tmp_path):
    rows = [f"{job},Cut,Saw,@{day} 08:00,@{day} 09:00" for day, job in enumerate("ABC", 1)]
    offshop.history(log_file(*rows, "C,Drill,Press,@3 11:00,@3 11:30"), out=tmp_path, random=0)
    (episode,) = split_weeks(tmp_path, "2027-03-03").later
    assert (episode.plant.tardiness, episode.really) == (60 + 30, 60 + 120 + 30)


def test_a_folder_without_a_history_is_refused(tmp_path):
    with pytest.raises(InputError, match="offshop history LOG"):
        split_weeks(tmp_path)


def test_separate_episodes_get_students_interval():
    found = change(np.array([80.0, 90, 100, 90, 90]), np.full(5, 100.0), independent=5)
    assert found == pytest.approx((-10, 2.776 * np.sqrt(50 / 5)))


def test_intervals_keep_their_level_where_episodes_overlap():
    rng, windows = np.random.default_rng(0), [np.arange(first, first + 50) for first in range(0, 251, 5)]
    independent = independent_episodes(windows)
    assert independent == 6
    draws = (rng.normal(1, 0.5, 300)[windows].sum(axis=1) for _ in range(400))
    changes = [change(costs, np.full(len(windows), 50.0), independent) for costs in draws]
    assert 0.9 < np.mean([abs(percent) <= margin for percent, margin in changes]) < 0.99


@pytest.mark.parametrize(
    ("learned", "independent", "words"),
    [
        ([100, 104, 100], 3, "is no better than"),
        ([60, 120, 100], 3, "is not shown to be better than"),
        ([80, 81, 80], 1.5, "is not shown to be better than"),
        ([80, 81, 80], 3, "is better than"),
    ],
)
def test_the_verdict_claims_no_more_than_was_shown(learned, independent, words):
    costs = dict.fromkeys(("plant", "shipped", *RULES), np.full(3, 100.0)) | {"learned": np.array(learned)}
    assert all(words in sentence for sentence in Comparison("flow time", costs, independent, 100).verdict())
