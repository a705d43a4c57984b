import json
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from offshop.cli import run
from offshop.formats import check, parse_moment, read, read_plan, write_tables
from offshop.plan import Plan
from offshop.report.page import page_data
from offshop.shop import InputError, Schedule

BERLIN = "Europe/Berlin"


def tables(*releases):
    count = len(releases)
    return {"job": range(count), "step": [1] * count, "machine": ["M"] * count, "duration": [30] * count} | {
        "release": releases
    }


def in_turn(shop):
    start = np.arange(shop.operations) * 30
    return Plan.of(Schedule(shop, start * 0, start, start + 30, start, start // 30))


def test_times_are_converted_to_the_zone():
    shop = read(tables("2027-03-01T06:00:00Z", "2027-03-01 08:00"), start="2027-03-01 06:00", zone="Asia/Bangkok")
    assert shop.release.tolist() == [7 * 60, 2 * 60]
    assert parse_moment(shop.clock, "2027-03-01 01:00+01:00") == 60


def test_lengths_are_true_across_a_clock_change():
    shop = read(tables("2027-03-28 07:00", "2027-03-29"), start="2027-03-27 22:00", zone=BERLIN)
    assert shop.release.tolist() == [8 * 60, 25 * 60]


@pytest.mark.parametrize(
    ("releases", "start", "zone", "message"),
    [
        (["2027-03-01T06:00Z"], "2027-03-01 06:00", None, "--zone"),
        (["2027-03-01 06:00"], "2027-03-01 06:00Z", None, "--zone"),
        (["2027-03-01 06:00+01:00", "2027-04-01 06:00+02:00"], "2027-03-01 06:00+01:00", None, "--zone"),
        (["2027-03-28 02:30"], "2027-03-01", BERLIN, "does not exist"),
        (["2027-10-31 02:30"], "2027-03-01", BERLIN, r"add \+02:00 or \+01:00"),
    ],
)
def test_unclear_times_are_refused(releases, start, zone, message):
    with pytest.raises(InputError, match=message):
        read(tables(*releases), start=start, zone=zone)


def test_one_offset_throughout_needs_no_zone(tmp_path):
    source = tables("2027-03-01 06:00+01:00")
    shop = read(source, start="2027-03-01 06:00+01:00")
    assert parse_moment(shop.clock, "2027-03-01 07:00+01:00") == 60
    in_turn(shop).save(tmp_path / "plan.csv")
    assert check(source, tmp_path / "plan.csv") == []


@pytest.mark.parametrize("start", ["2027-10-31 01:00", "2027-10-31 02:30+01:00", "2027-03-28 01:00"])
@pytest.mark.parametrize("name", ["plan.csv", "plan.json", "plan.xlsx", None])
def test_a_plan_reads_back_across_a_clock_change(tmp_path, start, name):
    source = tables(*[""] * 8)
    plan = in_turn(shop := read(source, start=start, zone=BERLIN))
    if name:
        plan.save(tmp_path / name)
    saved = tmp_path / name if name else plan.rows()
    assert read_plan(shop, saved)[0].start.tolist() == plan.start.tolist()
    assert check(source, saved, zone=BERLIN) == []


def test_written_tables_keep_the_zone(tmp_path):
    write_tables(read(tables("2027-10-31 02:30+01:00"), start="2027-10-31 02:15+02:00", zone=BERLIN), tmp_path)
    assert (read(tmp_path).clock.zone, read(tmp_path).release.tolist()) == (BERLIN, [75])


def test_the_page_knows_the_clock_changes():
    assert (60, 60) in page_data(in_turn(read(tables(""), start="2027-03-28 01:00", zone=BERLIN)))["clockChanges"]


def test_warnings_reach_the_files(tmp_path):
    plan = in_turn(replace(read(tables("")), warnings=("columns that are not used: Colour",)))
    plan.save_all([tmp_path / f"plan.{suffix}" for suffix in ("json", "xlsx", "html")])
    assert json.loads((tmp_path / "plan.json").read_text())["warnings"] == ["columns that are not used: Colour"]
    assert "Colour" in openpyxl.load_workbook(tmp_path / "plan.xlsx")["warnings"]["A2"].value
    assert "Colour" in (tmp_path / "plan.html").read_text()


@pytest.mark.filterwarnings("always")
def test_solve_prints_the_start_and_keeps_the_warnings(folder, capsys):
    path = folder(operations="job,step,machine,duration|A,10,Kiln,8h", machines="machine,Colour|Kiln,red")
    command = ["solve", str(path), "--start", "2027-03-27T22:00", "--zone", BERLIN, "--rule", "spt"]
    assert run(command) == 0
    printed = capsys.readouterr().out
    assert "starting 2027-03-27 22:00 Europe/Berlin" in printed and "ending 2027-03-28 07:00" in printed
    assert run([*command, "--json"]) == 0
    assert "Colour" in json.loads(capsys.readouterr().out)["warnings"][0]
