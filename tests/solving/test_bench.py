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


def test_taillard_needs_no_files():
    (row,) = offshop.bench("taillard", method="mwkr", every=80)
    assert row.gap == pytest.approx(100 * (offshop.solve("ta01", rule="mwkr").makespan / 1231 - 1))
