"""What databases, spreadsheets and people leave in a table is read as it was meant, or refused."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from offshop.formats import read
from offshop.shop import NO_DUE, InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
START = "2027-03-01 06:00"
HEAD = "job,step,machine,duration"
TWO = {"job": ["A", "B"], "step": [1, 1], "machine": ["Saw", "Saw"], "duration": [5, 5]}


@pytest.fixture
def plant(folder):
    def make(operations, columns=None, start=START, **tables):
        return read(folder(operations=operations, **tables), start=start, columns=columns)

    return make


def minutes(shop):
    return [shop.clock.units(ticks) for ticks in shop.option_duration]


@pytest.mark.parametrize("line", ["---,----,-------,--------", "=" * 20, "(2 rows affected)", f"\ufeff{HEAD}"])
def test_rules_counts_and_the_header_of_an_appended_file_are_no_work(plant, line):
    assert minutes(plant(f"{HEAD}|A,1,Saw,5|{line}|B,1,Saw,7")) == [5, 7]


@pytest.mark.parametrize(
    ("header", "cell", "expected"),
    [("Hours planned", "2", 120), ("HrsEst", "2", 120), ("Secs total", "120", 2), ("Length (mm:ss)", "02:00", 2)],
)
def test_a_unit_counts_wherever_the_header_names_it(plant, header, cell, expected):
    assert minutes(plant(f"job,step,machine,{header}|A,1,Saw,{cell}", {header: "duration"})) == [expected]


@pytest.mark.parametrize("header", ["Time (ms)", "Time (weeks)", "Dauer (Std)", "Hrs/100", "Hours per 1000"])
@pytest.mark.parametrize("meaning", ["duration", "per piece"])
def test_a_unit_that_is_not_known_does_not_pass_for_minutes(plant, header, meaning):
    with pytest.raises(InputError, match="names a unit that is not read"):
        plant(f"job,step,machine,qty,{header}|A,1,Saw,1,2", {header: meaning})


@pytest.mark.parametrize("above", ["All times in hours", ",,,Hours", ",,,Times (h)"])
def test_a_unit_above_the_header_does_not_pass_for_minutes(plant, above):
    with pytest.raises(InputError, match=r"row 3, column duration: .* names a unit"):
        plant(f"{above}|{HEAD}|A,1,Saw,2")
    assert minutes(plant(f"{above}|{HEAD} (h)|A,1,Saw,2")) == [120]
    assert minutes(plant(f"{above}|{HEAD}|A,1,Saw,2", start=None)) == [2]


@pytest.mark.parametrize("title", ["Open order(s)", "Due in 14 days", "All times in minutes", "Hall H"])
def test_other_titles_change_nothing(plant, title):
    assert minutes(plant(f"{title}|{HEAD}|A,1,Saw,2")) == [2]


@pytest.mark.parametrize(
    ("operations", "message"),
    [
        (f"{HEAD}|A,1,Saw,5|B,1,NULL,5", "row 3, column machine: 'NULL' stands for no name"),
        (f"{HEAD}|A,1,TBD,5", "stands for no name"),
        (f"{HEAD}|A,1,Saw,5|-,2,Saw,5", "row 3, column job: '-' stands for no name"),
        (f'{HEAD}|A,1,Saw,5|"""",2,Mill,5', "repeats the cell above"),
        (f"{HEAD}|1.23457E+11,1,Saw,5|1.23457E+11,2,Mill,5", "cut short"),
        (f"{HEAD}|A,1,Fräse,5|B,1,FrÃ¤se,5", "is nearly"),
        (f"{HEAD},,order,due|A,1,Saw,5,,B,50|B,1,Saw,5,,A,90", "could each be the job column"),
        (f"{HEAD},due,due|A,1,Saw,5,1,2", "rename or delete one"),
        (f"{HEAD},Cancelled|A,1,Saw,5,yes", "column Cancelled"),
        (f"{HEAD},Active|A,1,Saw,5,N", "column Active"),
        (f"{HEAD},Surface Treatment Time|A,1,Saw,5,20 min", "column Surface Treatment Time"),
        (f"{HEAD},Liefertermin|A,1,Saw,5,2027-03-04", "column Liefertermin: it holds dates"),
        (f"{HEAD},|A,1,Saw,5,25.03.2027", "without a header: it holds dates"),
    ],
)
def test_what_would_be_misread_is_refused(plant, operations, message):
    with pytest.raises(InputError, match=message):
        plant(operations)


def test_an_odd_name_counts_once_it_is_listed(plant):
    shop = plant(f"{HEAD}|NULL,1,TBD,5|NA,1,TBD,5", jobs="job|NULL|NA", machines="machine|TBD")
    assert (shop.labels.jobs, shop.labels.machines) == (("NULL", "NA"), ("TBD",))


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("Delivery Address", "1 Mill Lane"),
        ("Surface Finish", "Ra 1.6"),
        ("Finish", "anodised"),
        ("Weight (kg)", "40"),
        ("Net Weight", "40"),
        ("Active", "Y"),
        ("IsDeleted", "0"),
        ("Order Date", "2027-02-04"),
        ("Drawing", "10-12-2027-B"),
    ],
)
def test_columns_that_only_sound_like_known_ones_are_carried(plant, header, cell):
    shop = plant(f"{HEAD},{header}|A,1,Saw,5,{cell}")
    assert (shop.has_due_dates, shop.weight.tolist()) == (False, [1])


def test_other_dates_are_carried_beside_due_dates(plant):
    assert plant(f"{HEAD},Termin|A,1,Saw,5,2027-03-04", jobs="job,due|A,2027-03-05").has_due_dates


def test_a_misspelt_option_is_refused(plant):
    with pytest.raises(InputError, match="names 'Wantd'"):
        plant(f"{HEAD},Wanted|A,1,Saw,5,50", {"Wantd": "due"})


@pytest.mark.parametrize("cell", ["1970-01-01 01:00", "1969-12-31 19:00", "1980-01-01", "01/01/00", "2049-12-31"])
def test_more_placeholders_are_no_date(plant, cell):
    shop = plant(f"{HEAD},release,due|A,1,Saw,5,{cell},{cell}|B,1,Saw,5,,2027-12-31")
    assert (shop.release.tolist(), (shop.due == NO_DUE).tolist()) == ([0, 0], [True, False])


@pytest.mark.parametrize("name", ["orders.prn", "shifts.jsonl", "downtime.xltx", "machines.yaml"])
def test_a_table_in_any_other_format_is_refused(plant, saved, name):
    saved("anything", name)
    with pytest.raises(InputError, match="is named as the"):
        plant(f"{HEAD}|A,1,Saw,5")


@pytest.mark.parametrize("text", ["<html><body><TABLE><tr><td>job", '<?xml version="1.0"?>\n<Workbook><Worksheet>'])
def test_a_web_page_named_as_a_workbook_says_how_to_save_it(plant, saved, text):
    with pytest.raises(InputError, match="is a web page or XML"):
        read(saved(text, "orders.xls"))
    with pytest.raises(InputError, match="is a web page or XML"):
        plant(f"{HEAD}|A,1,Saw,5")


def test_a_frame_may_hold_lists_bytes_and_numpys_lengths():
    lists = pl.DataFrame(TWO | {"machine": [["M1", "M2"], ["M1"]]})
    for frame in (lists, lists.to_pandas(), lists.to_arrow(), TWO | {"machine": [{"M2", "M1"}, b"M1"]}):
        shop = read(frame)
        assert (shop.labels.machines, shop.option_machine.tolist()) == (("M1", "M2"), [0, 1, 0])
    assert minutes(read(TWO | {"duration": np.array([90, 30], "m8[m]").astype("m8[ns]")})) == [90, 30]


@pytest.mark.parametrize("never", [pd.Timestamp.max, pd.Timestamp("9999-12-31 23:59:59")])
def test_a_placeholder_leaves_a_frames_midnights_days(never):
    shop = read(TWO | {"due": [pd.Timestamp("2027-03-01"), never]}, start=START)
    assert shop.due.tolist() == [18 * 60, NO_DUE]
