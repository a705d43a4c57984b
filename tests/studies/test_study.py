import csv
import math

import pytest

from offshop.cli import run
from offshop.learn.errors import DivergedError
from offshop.shop import InputError
from offshop.studies import DESIGNS, runs, study, tuning
from offshop.studies.suites import tests_by_generator as suites_by_generator


def test_real_runs_give_gaps_to_the_papers_reference_or_to_the_lower_bound(options):
    table = study("online", **options)["online"]
    for method in ("cdqac", "ppo"):
        for measure in ("greedy gap", "sampled gap"):
            assert table.scores["flexible", method][measure] == pytest.approx([30, 30])  # 11 / 10 and 12 / 8
            assert table.scores["rigid", method][measure] == [0, 0]
    assert "flexible (2 shops; gaps to paper_reference)" in table.markdown()
    assert "rigid (1 shops; gaps to a lower bound)" in table.markdown()


def test_all_studies_share_their_runs_and_write_tables_and_figures(options, performed):
    tables = study("all", **options | {"seeds": 1, "shops": 5, "config": {"schedules": 3}})
    assert list(tables) == list(DESIGNS)
    # The plain run is in five studies, and `reward` shares two more with `methods`.
    assert len(performed) == 24 + 10 + 5 + 12 + 4 - 4 - 2
    for name in DESIGNS:
        assert (options["out"] / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert f"Published: {DESIGNS[name].finding}" in (options["out"] / f"{name}.md").read_text("utf-8")
    assert tables["coverage"].scores["rules", ""]["coverage"] == [1]
    assert tables["methods"].scores["ga", "best other method"] == tables["methods"].scores["ga", "bc"]
    assert {(each.source, each.settings["window"]) for each in performed if each.settings["algorithm"] == "ppo"} == {
        (None, 0)
    }


def test_a_table_has_mean_spread_growth_and_the_published_figure(options, performed):
    table = study("ablation", variants=["no-delay"], sizes=["20x10"], **options)["ablation"]
    assert [(each.settings["jobs"], each.settings["delay"]) for each in performed] == [(20, 4), (20, 1)] * 2
    assert "| 20x10 | no-delay | 15.50 ± 0.71 | 7.75 ± 0.35 | 47.62 ± 6.73 | 112.80 |" in table.markdown()
    with (options["out"] / "ablation.csv").open() as file:
        assert ["20x10", "no-delay", "greedy growth", "2", "47.62", "6.73", "112.80"] in list(csv.reader(file))


def test_the_ablations_published_figures_are_those_of_each_size(options, performed):
    table = study("ablation", **options)["ablation"]
    variants = ("no-delay", "no-dueling", "no-quantiles", "no-cql")
    assert [table.published(("10x5", each), "greedy growth") for each in variants] == [11.7, 4.3, 2.9, 1.9]
    assert [table.published(("20x10", each), "greedy growth") for each in variants] == [112.8, 16.7, 4.7, 0.7]


def test_runs_of_other_code_are_not_reused(options, performed, monkeypatch):
    for source, count in (("old", 1), ("old", 1), ("new", 2)):
        monkeypatch.setattr("offshop.studies.store.source_fingerprint", source.__str__)
        study("data-size", **options | {"sizes": ["5"], "seeds": 1})
        assert len(performed) == count


def test_an_interrupted_study_goes_on_from_its_finished_runs(options, performed):
    def interrupt(task, done, total, remark):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        study("data-size", progress=interrupt, **options)
    assert len(performed) == 3
    table = study("data-size", **options)["data-size"]
    assert len(performed) == 10 and table.scores["500", "cdqac"]["greedy gap"] == [10, 11]


def test_a_change_of_budget_or_of_test_shops_makes_new_runs(options, performed):
    options |= {"sizes": ["5"], "seeds": 1}
    for change in ({}, {"updates": 5}, {"samples": 3}, {"encoder": "dan"}, {"workers": 2}):
        study("data-size", **options | change)
    (options["instances"] / "flexible" / "a.fjs").write_text("1 2 1.5\n2 2 1 5 2 5 1 1 9\n")
    study("data-size", **options)
    assert len(performed) == 5 and (options["out"] / "data-size-dan.md").exists()


def test_every_algorithm_is_tuned_alike_and_without_the_test_suites(options, performed):
    study("methods", sizes=["rules"], **options | {"tune": True, "seeds": 1})
    trials, final = performed[:18], {each.settings["algorithm"]: each.settings for each in performed[18:]}
    assert {(each.tests, each.source, each.settings["seed"]) for each in trials} == {(None, "random", tuning.SEED)}
    assert [each.settings["algorithm"] for each in trials] == [name for name in final for _ in range(3)]
    default = {each.settings["algorithm"]: each.settings for each in trials[::3]}
    assert final["bc"]["actor_rate"] == pytest.approx(default["bc"]["actor_rate"] / 3)
    for name, factor in (("actor_rate", 3), ("critic_rate", 3), ("target_rate", 1)):
        assert final["cdqac"][name] == pytest.approx(factor * default["cdqac"][name])


def test_the_paper_preset_runs_the_published_size_untuned(options, performed):
    study("online", preset="paper", seeds=1, **{name: options[name] for name in ("out", "instances", "workers")})
    sizes = [
        [each.settings[name] for name in ("encoder", "generator", "updates", "batch", "shops")] for each in performed
    ]
    assert sizes == [
        ["dan", generator, *length, 500] for generator in ("sd1", "jsp") for length in ((200_000, 256), (1000, 1024))
    ]
    assert performed[0].settings["actor_rate"] == 2e-5 and performed[0].budget.sampled_shops is None


def test_a_run_that_diverges_is_reported(options, monkeypatch):
    def diverge(*_, **__):
        raise DivergedError("training diverged")

    monkeypatch.setattr(runs, "train", diverge)
    table = study("reward", sizes=["random"], variants=["sign"], **options | {"tune": True})["reward"]
    assert math.isnan(table.ours(("random", "sign"), "greedy gap")[0])
    assert "random, sign: 2 run(s) diverged" in table.markdown()


def test_a_damaged_run_is_named(options, performed):
    study("data-size", sizes=["5"], **options)
    path = next((options["out"] / "runs").iterdir())
    path.write_text(path.read_text()[:50])
    with pytest.raises(InputError, match=f"{path.name}: a damaged run"):
        study("data-size", sizes=["5"], **options)


def test_without_instances_it_tests_on_taillard_and_generated_shops_and_says_so():
    tests = suites_by_generator(None, None)
    assert [suite.name for each in tests.values() for suite in each.suites] == [
        "generated-10x5",
        "generated-20x10",
        "taillard",
    ]
    assert all(each.note.startswith("No instances were given") for each in tests.values())


def test_the_papers_suites_are_preferred_unless_others_are_named(instances):
    (instances / "brandimarte").mkdir()
    (instances / "flexible" / "a.fjs").rename(instances / "brandimarte" / "a.fjs")
    for names, expected in ((None, ["brandimarte", "rigid"]), (["flexible"], ["flexible"])):
        assert [
            suite.name for each in suites_by_generator(instances, names).values() for suite in each.suites
        ] == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "method"}, "unknown study 'method'; choose from methods, ablation"),
        ({"name": []}, "name a study"),
        ({"seeds": 0}, "seeds must be"),
        ({"samples": 0}, "samples must be"),
        ({"updates": 0}, "updates = 0"),
        ({"preset": "huge"}, "unknown preset"),
        ({"variants": ["no-actor"]}, "unknown ablation variant 'no-actor'; choose from full, no-delay"),
        ({"sizes": ["3x3"]}, "unknown ablation size '3x3'; choose from 10x5, 20x10"),
        ({"suites": ["kacem"]}, "unknown suite 'kacem'"),
        ({"instances": "absent"}, "absent"),
    ],
)
def test_bad_options_name_the_cause_before_any_run(options, performed, change, message):
    with pytest.raises(InputError, match=message):
        study(**{"name": "ablation"} | options | change)
    assert not performed


def test_the_command_prints_the_table(options, performed, capsys):
    places = ["--out", str(options["out"]), "--instances", str(options["instances"]), "--workers", "1"]
    assert run(["study", "ablation", "--variants", "no-cql", "--sizes", "10x5", "--no-tune", *places]) == 0
    assert "| 10x5 | no-cql | 11.00 ± 1.00 |" in capsys.readouterr().out
    assert run(["study", "nothing", *places]) == 2
