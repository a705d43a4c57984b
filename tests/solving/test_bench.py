import pytest

import offshop


@pytest.fixture
def suites(tmp_path):
    for suite in ("easy", "hard"):
        (tmp_path / suite).mkdir()
        (tmp_path / suite / "one.jsp").write_text("2 1\n0 4\n0 6\n")
    (tmp_path / "bounds.csv").write_text("suite,name,best_known,paper\neasy,one,10,5\nhard,one,8,\n")
    return tmp_path


def test_each_suite_is_measured_against_its_own_bounds(suites):
    rows = offshop.bench(suites, method="spt,policy:2")
    assert [(row.suite, row.method, row.gap) for row in rows] == [
        ("easy", "spt", 0),
        ("easy", "policy:2", 0),
        ("hard", "spt", 25),
        ("hard", "policy:2", 25),
    ]


def test_a_suite_without_a_reference_says_that_it_uses_the_lower_bound(suites):
    rows = offshop.bench([suites / "easy", suites / "hard"], method="spt", reference="paper")
    assert [(row.gap, row.against) for row in rows] == [(100, "paper"), (0, "lower bound")]


@pytest.fixture
def plants(tmp_path):
    """By due date, B runs first, and A ends at 10. That is 2 late in `tight`, and on time in `slack`."""
    (tmp_path / "due" / "tight").mkdir(parents=True)
    operations = "job,step,machine,duration,due\nA,1,M,4,{}\nB,1,M,6,6\n"
    (tmp_path / "due" / "tight" / "operations.csv").write_text(operations.format(8))
    (tmp_path / "due" / "slack.csv").write_text(operations.format(10))
    (tmp_path / "due" / "results.csv").write_text("name,seconds\nslack,1\n")
    offshop.solve(
        tmp_path / "due" / "slack.csv", rule="edd", out=[tmp_path / "due" / f"old.{to}" for to in ("csv", "xlsx")]
    )
    return tmp_path


def test_plants_are_measured_by_their_own_objective_and_a_best_value_may_be_0(plants):
    (plants / "bounds.csv").write_text("name,best_known\ntight,2\nslack,0\n")
    best, worse = offshop.bench(plants, method="edd,spt")
    assert (best.suite, best.instances, best.objective, best.gap, best.sum_gap) == ("due", 2, "tardiness", 0, 0)
    assert (worse.gap, worse.sum_gap) == (100, 300)
    (alone,) = offshop.bench(plants / "due" / "tight", method="spt")
    assert (alone.suite, alone.gap, alone.against) == ("tight", 100, "best_known")


def test_the_bounds_name_the_objective_and_do_not_count_for_another(plants):
    (plants / "bounds.csv").write_text("name,objective,best_known\ntight,makespan,8\nslack,makespan,8\n")
    (row,) = offshop.bench(plants / "due", method="edd")
    assert (row.objective, row.gap, row.against) == ("makespan", 25, "best_known")
    (row,) = offshop.bench(plants / "due", method="edd", objective="flow-time")
    assert (row.objective, row.against) == ("flow-time", "lower bound")


def test_taillard_needs_no_files():
    (row,) = offshop.bench("taillard", method="mwkr", every=80)
    assert row.gap == pytest.approx(100 * (offshop.solve("ta01", rule="mwkr").makespan / 1231 - 1))
