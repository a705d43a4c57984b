import csv
import json
import random
from contextlib import suppress
from pathlib import Path

import pytest

from offshop.formats import read, read_all
from offshop.formats.taillard import BEST_KNOWN, taillard
from offshop.shop import InputError

PUBLISHED = Path(__file__).parents[3] / "shared"
needs_published = pytest.mark.skipif(not PUBLISHED.is_dir(), reason="the published instances are not here")

# One shop in every dialect, with the number that each gives its first machine.
DIALECTS = {
    "jsp": ("# a comment\n2 3\n0 5 1 6 2 7\n2 8 0 9 1 4\n", 0),
    "jsp from 1": ("2\t3\r\n1 5 2 6 3 7\r\n3 8 1 9 2 4", 1),
    "jsp closed": ("2 3\r0 5 1 6 2 7 -1 -1\r2 8 0 9 1 4 -1 -1\r", 0),
    "fjs": ("2 3 1.0\n3 1 1 5 1 2 6 1 3 7\n3 1 3 8 1 1 9 1 2 4\n\n", 1),
    "fjs from 0": ("2 3\n3 1 0 5 1 1 6 1 2 7\n3 1 2 8 1 0 9 1 1 4\n", 0),
    "matrices": ("2 3\n5 6 7\n8 9 4\n1 2 3\n3 1 2\n", 1),
    "taillard": (
        "Jobs, machines, seeds, bounds\n2 3 1 1 30 20\nTimes\n5 6 7\n8 9 4\nMachines\n1 2 3\n3 1 2",
        1,
    ),
    "json": (
        json.dumps({"duration_matrix": [[5, 6, 7], [8, 9, 4]], "machines_matrix": [[0, 1, 2], [2, 0, 1]]}),
        0,
    ),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_is_known_by_its_content(saved, dialect, encoding):
    text, first = DIALECTS[dialect]
    shop = read(saved(text.encode(encoding), "small.csv"))
    assert (shop.name, shop.jobs) == ("small", 2)
    assert shop.option_machine.tolist() == [0, 1, 2, 2, 0, 1]
    assert shop.option_duration.tolist() == [5, 6, 7, 8, 9, 4]
    assert shop.labels.machines == tuple(str(first + machine) for machine in range(3))


def test_a_file_that_fits_two_formats_needs_the_option(saved):
    path = saved("1 2\n1 1 1 5\n")
    with pytest.raises(InputError, match="--format fjs or --format jsp"):
        read(path)
    assert read(path, format="fjs").option_duration.tolist() == [5]
    assert read(path, format="jsp").option_duration.tolist() == [1, 5]


def test_one_of_several_instances_is_chosen_by_name_or_number(saved):
    path = saved("From\n12-19.\n+++\ninstance a\n+++\nSmall\n1 1\n0 3\n+++\ninstance b\n+++\n1 1\n0 4\n+++")
    with pytest.raises(InputError, match=r"--instance.*a, b"):
        read(path)
    assert [read(path, instance=key).shortest[0] for key in ("a", "b", 2, "1")] == [3, 4, 4, 3]
    assert [shop.name for shop in read_all(path)] == ["a", "b"]


def test_decimal_durations_are_exact(saved):
    shop = read(saved("1 2\n0 2.5 1 0.07\n"))
    assert (shop.clock.scale, shop.option_duration.tolist()) == (100, [250, 7])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: the file is empty"),
        ("words", "line 1: found no instance"),
        (bytes(range(256)), "line 1: this is not text"),
        ("3 2\n0 5 1 6\n1 7 0 8\n", "line 3: the instance ends after 2 of its 3 rows"),
        ("2 2\n0 5 1 6\n1 7\n", "line 3: the last job seems cut short"),
        ("2 2\n0 5 1 6\n1 7 0\n", "line 3: expected pairs"),
        ("1 2\n0 5 1 6\n1 7 0 8\n", "line 3: more rows"),
        ("2 2\n0 5 1 6\n1 -7 0 8\n", "line 3: the duration -7 is negative"),
        ("2 2\n0 5 1 6\n9 7 0 8\n", "line 3: machine 9 is not one of 0 to 1"),
        ("2 2\n0 5 1 x\n1 7 0 8\n", "line 2: 'x' is not a number"),
        ("1 2\n0 5 1 1e30\n", "line 2: the duration 1e.30 is not within"),
        ("1 2\n0 5 1 nan\n", "line 2: the duration nan"),
        ("99999999999 2\n0 5\n", "line 1: the number of jobs"),
        ("1 2 1\n999999999999 1 1 5\n", "line 2: the line ends within operation 2"),
        ("1 2 1\n1 2 1 5 1 6\n", "line 2: an operation lists machine 1 twice"),
        ("1 2 1\n2 1 1 5 1 2 6\n\n0 3\n3 0\n", "line 4: setup matrices"),
        ('{"duration_matrix":\n[[1', "line 2: damaged JSON"),
        ('{"duration_matrix": [[1, 2]], "machines_matrix": [[0]]}', "job 1 of shop: expected a duration"),
    ],
)
def test_a_damaged_file_is_refused_at_its_line(saved, content, message):
    with pytest.raises(InputError, match=f"shop, {message}"):
        read(saved(content))


def test_a_huge_file_is_refused_unread(saved):
    with (path := saved("")).open("wb") as file:
        file.truncate(2**30)
    with pytest.raises(InputError, match="larger than the limit"):
        read(path)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_random_damage_gives_a_shop_or_an_input_error(saved, dialect):
    rng = random.Random(dialect)
    pieces = [
        "",
        "",
        "-",
        "0",
        "9",
        " ",
        "\n",
        ".",
        ",",
        "1e99",
        "nan",
        "inf",
        "x",
        "[",
        "]",
        "\0",
        "٣",
        "9" * 30,
    ]
    for _ in range(120):
        text = list(DIALECTS[dialect][0])
        for _ in range(rng.randint(1, 3)):
            text[rng.randrange(len(text))] = rng.choice(pieces)
        with suppress(InputError):
            read(saved("".join(text[: rng.choice([None, None, rng.randrange(len(text))])])))


def test_taillard_instances_open_by_name():
    shop = read("ta01")
    assert shop.option_duration[:3].tolist() == [94, 66, 10]
    assert shop.option_machine[:3].tolist() == [6, 12, 4]
    assert (shop.job_work.sum(), BEST_KNOWN["ta01"], len(BEST_KNOWN)) == (11671, 1231, 80)
    assert read(shop) is shop


@needs_published
def test_regenerated_instances_equal_the_published_ones(meaning):
    for name in list(BEST_KNOWN)[::9]:
        assert meaning(taillard(name)) == meaning(read(PUBLISHED / f"instances/taillard/{name}.jsp"))


@needs_published
def test_published_instances_have_their_published_sizes():
    with (PUBLISHED / "instances/bounds.csv").open() as file:
        for row in list(csv.DictReader(file))[::5]:
            shop = read(next((PUBLISHED / "instances" / row["suite"]).glob(f"{row['name']}.*")))
            assert [shop.jobs, shop.machines, shop.operations] == [
                int(row[n]) for n in ("jobs", "machines", "operations")
            ]


@needs_published
def test_published_dialects_have_their_known_outcomes():
    with (PUBLISHED / "formats/index.csv").open() as file:
        for row in csv.DictReader(file):
            path = PUBLISHED / "formats" / row["file"]
            if row["expected"].startswith("refused"):
                with pytest.raises(InputError, match=r"line \d+"):
                    read(path)
            else:
                shop = read_all(path)[0]
                assert (shop.operations, shop.job_work.sum()) == (
                    int(row["operations"]),
                    int(row["sum_of_min_durations"]),
                )
