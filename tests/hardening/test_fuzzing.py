"""Damaged bytes give a result or an InputError, never another exception. FUZZ_ROUNDS sets a longer run."""

import os
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

import offshop

EXAMPLES = Path(__file__).parents[2] / "examples"
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "40"))
SPLICES = '|,|;|"|\n|\0|-|:|.|e999|nan|inf|null|[]|{}|true|99999999999999999999|-1|0|9999-12-31|0001-01-01|24:00|٣|²'

pytestmark = pytest.mark.filterwarnings("ignore")


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        at = at % 200 if rng.random() < 0.2 else at  # headers matter most
        splice = rng.choice([rng.choice(SPLICES.split("|")).encode(), data[other : other + 12], rng.randbytes(1)])
        data = data[:at] + splice + data[at + rng.choice([0, 1, 2, 4, 10, 16, 10**6]) :]
    return data


def refusals(path, use):
    whole, count = path.read_bytes(), 0
    use()
    for seed in range(ROUNDS):
        path.write_bytes(damaged(whole, random.Random(f"{path.name} {seed}")))
        count += 1
        with suppress(offshop.InputError):
            use()
            count -= 1
    return count


@pytest.fixture(scope="module")
def plan():
    return offshop.solve(EXAMPLES / "plant", rule="atc").schedule


@pytest.mark.parametrize("table", sorted(path.name for path in (EXAMPLES / "plant").iterdir()))
def test_a_plants_tables(tmp_path, table):
    folder = shutil.copytree(EXAMPLES / "plant", tmp_path / "plant")
    assert refusals(folder / table, lambda: offshop.solve(folder, rule="atc").schedule.rows())


@pytest.mark.parametrize("suffix", ["csv", "json", "xlsx"])
def test_plans(tmp_path, plan, suffix):
    plan.save(path := tmp_path / f"plan.{suffix}")
    assert refusals(path, lambda: offshop.check(plan.shop, path))


def test_logs(tmp_path):
    (path := tmp_path / "log.csv").write_bytes(b"".join((EXAMPLES / "log.csv").read_bytes().splitlines(True)[:60]))
    assert refusals(path, lambda: offshop.history(path, random=0))
