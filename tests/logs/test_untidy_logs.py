import gzip
import random

import pandas as pd
import pyarrow.parquet as pq
import pytest
from histories import routes, table

import offshop
from offshop.cli import run
from offshop.logs.bookings import Bookings
from offshop.shop import InputError

EVENTS = "case:concept:name,concept:name,org:resource,lifecycle:transition,time:timestamp"
TWO_ORDERS = ("A,Cut,Saw,@1 08:00,@1 09:00", "B,Cut,Saw,@1 09:00,@1 09:30")
TYPED = "order,activity,resource,start,end,Report Type"


def work(log, **options):
    return routes(offshop.history(log, random=0, **options).shop)


def weekdays(machine="Saw"):
    """Three weeks from 1 March, with four bookings between 08:00 and 16:00 on each weekday."""
    return [
        f"{machine}{day:%d}-{hour},Cut,{machine},{day:%F} {hour:02}:00,{day:%F} {hour + 2:02}:00"
        for day in pd.bdate_range("2027-03-01", periods=15)
        for hour in range(8, 16, 2)
    ]


@pytest.mark.parametrize(
    ("spans", "minutes"),
    [
        (["08:00-10:00", "08:30-09:45"], 120),
        (["08:00-10:00", "08:00-09:00"], 120),
        (["08:00-09:00", "08:30-10:00", "09:45-10:30", "11:00-11:10"], 160),
    ],
)
def test_people_who_share_a_step_do_not_lengthen_it(log_file, spans, minutes):
    rows = [f"A,Weld,Booth,@1 {span[:5]},@1 {span[6:]}" for span in spans]
    assert work(log_file(*rows)) == {"A": [("Booth", minutes)]}


def test_a_second_person_who_joins_after_the_next_step_began_is_no_revisit(log_file):
    rows = "A,Weld,Booth,@1 08:00,@1 10:00", "A,Check,Bench,@1 08:15,@1 08:20", "A,Weld,Booth,@1 08:30,@1 10:10"
    assert work(log_file(*rows)) == {"A": [("Booth", 130), ("Bench", 5)]}


@pytest.mark.parametrize(
    ("header", "words", "time"),
    [
        (EVENTS, ("start", "complete"), "@1 {}"),
        ("Order,Operation,Machine,Event,Timestamp", ("BEGIN", "End"), "@1 {}"),
        ("Order,Operation,Machine,Status,Date,Time", ("Started", "Finished"), "@1,{}"),
        ("Order,Operation,Machine,Lifecycle,Start,End", ("start", "complete"), "@1 {0},@1 {0}"),
    ],
)
def test_rows_for_start_and_completion_are_paired_in_any_order(log_file, header, words, time):
    spans = [("A,Cut,Saw", "08:00", "09:00"), ("A,Face,Mill", "09:10", "09:40"), ("A,Cut,Saw", "09:40", "09:50")]
    spans += [("B,Cut,Saw", "10:00", "10:30"), ("B,Cut,Saw", "10:30", "10:45"), ("B,Check,Bench", "11:00", "11:00")]
    rows = [f"{step},{word},{time.format(at)}" for step, *times in spans for word, at in zip(words, times, strict=True)]
    random.Random(0).shuffle(rows)
    expected = {"A": [("Saw", 60), ("Mill", 30), ("Saw", 10)], "B": [("Saw", 45), ("Bench", 0)]}
    assert work(log_file(*rows, header=header)) == expected


def test_pauses_are_no_work_and_events_without_a_partner_are_reported(log_file, tmp_path):
    rows = ["A,Cut,,schedule,@1 06:00", "A,Cut,Saw,start,@1 07:00", "A,Cut,Saw,start,@1 08:00"]
    rows += ["A,Cut,,suspend,@1 08:30", "A,Cut,Saw,resume,@1 10:00", "A,Cut,Saw,complete,@1 10:15"]
    with pytest.warns(UserWarning, match="row 3: rows without .* left out: 2"):
        found = work(log_file(*rows, "B,Cut,Saw,complete,@1 11:00", header=EVENTS), out=tmp_path / "out")
    assert found == {"A": [("Saw", 45)]}
    outcomes = [row["outcome"] for row in table(tmp_path / "out/audit/rows.csv")]
    assert outcomes == ["skipped", "incomplete", "operation", "merged", "merged", "merged", "incomplete"]


def test_an_unknown_event_is_refused_until_it_is_left_out(log_file):
    log = log_file("A,Cut,Saw,start,@1 08:00", "A,Cut,Saw,jam,@1 08:10", "A,Cut,Saw,complete,@1 09:00", header=EVENTS)
    with pytest.raises(InputError, match=r'row 3, .*--leave-out "lifecycle:transition=jam"'):
        work(log)
    assert work(log, leave_out={"lifecycle:transition": "jam"}) == {"A": [("Saw", 60)]}


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        (EVENTS, ["A,Cut,Saw,complete,@1 08:00", "B,Cut,Saw,complete,@1 09:00"], "no column holds the start"),
        (TYPED, ["A,Cut,Saw,@1 08:00,@1 08:00,", "B,Cut,Saw,@1 09:00,@1 09:00,"], "every booking ends as it starts"),
        (TYPED, [*TWO_ORDERS, "C,Cut,Saw,2017-03-01 10:00,@1 11:00"], "row 4, column end: .* over a year"),
        (TYPED, [*TWO_ORDERS, "C,Cut,SAW,@1 10:00,@1 11:00"], "row 4, .*'SAW' looks like 'Saw'"),
        (TYPED, [*TWO_ORDERS, "a,Face,Mill,@1 10:00,@1 11:00"], "row 4, .*'a' looks like 'A'"),
        (TYPED, [*TWO_ORDERS, '"""",Face,Mill,@1 10:00,@1 11:00'], "row 4, .*repeats the cell above"),
        (TYPED, ["1.23457E+11,Cut,Saw,@1 10:00,@1 11:00"], "cut short"),
        ("job,machine,date,start,end", ["A,Saw,@1,11:00,1:30"], "'1:30' could be that afternoon"),
        (TYPED, ["A,Cut,Saw,1803888000,1803891600"], "dates saved as numbers"),
        (TYPED, ["A,Cut,Saw,@1 08:00,@2"], "the ends have no time of day"),
        ("job,machine,date,start,end", ["A,Saw,@1,8.30,9.15"], "'8.30' has no time of day"),
        (TYPED, ["A,Cut,Saw,46447.25,46447.5", "B,Cut,Saw,46447.5,46447.75"], "dates saved as numbers"),
        (TYPED, ["A,Cut,Saw,2027-03-28T01:30+01:00,2027-03-28T03:30+02:00"], "--zone"),
        ("job,machine,start,end,due", ["A,Saw,0,5,10", "A,Mill,5,9,20"], "row 3, column due: .*--jobs"),
    ],
)
def test_a_log_that_would_be_misread_is_refused(log_file, header, rows, message):
    with pytest.raises(InputError, match=message):
        work(log_file(*rows, header=header))


@pytest.mark.parametrize(
    "row",
    [
        *(f"Saw,@1 10:00,{end}" for end in ("9999-12-31 00:00", "1900-01-01", "0000-00-00 00:00:00", "2049-12-31")),
        "Saw,1899-12-30 00:00,@1 11:00",
        "NULL,@1 10:00,@1 11:00",
    ],
)
def test_a_booking_that_was_never_closed_or_filled_in_is_left_out(log_file, row):
    with pytest.warns(UserWarning, match="row 4: rows without .* left out: 1"):
        assert work(log_file(*TWO_ORDERS, f"C,Cut,{row}")) == {"A": [("Saw", 60)], "B": [("Saw", 30)]}


@pytest.mark.parametrize(
    ("machine", "span", "minutes"),
    [
        ("Saw", "@5 14:00,@8 10:00", 240),
        ("Drill", "@5 14:00,@8 10:00", 240),  # its only booking
        ("Saw", "@2 15:00,@3 08:30", 90),
        ("Saw", "@1 08:00,2027-03-12 16:00", 4800),
        ("Saw", "@5 16:00,@8 08:00", 120),  # no working time at all, so the usual length
    ],
)
def test_a_booking_left_open_counts_its_working_time(log_file, tmp_path, machine, span, minutes):
    with pytest.warns(UserWarning, match="row 2: bookings left open"):
        history = offshop.history(log_file(f"X,Open,{machine},{span}", *weekdays()), out=tmp_path / "out", random=0)
    assert routes(history.shop)["X"] == [(machine, minutes)]
    assert (history.audit["left_open"], history.audit["capacities"]) == (1, {})
    shifts = {(row["day"], row["from"], row["to"]) for row in table(tmp_path / "out/shifts.csv")}
    assert shifts == {(day, "08:00", "16:00") for day in ("Mon", "Tue", "Wed", "Thu", "Fri")}
    audited = table(tmp_path / "out/audit/rows.csv")[0]
    assert (audited["note"], audited["counted"]) == ("outlier: left open", str(minutes))


@pytest.mark.filterwarnings("error")
def test_a_furnace_that_usually_runs_overnight_and_a_long_day_keep_their_time(log_file):
    loads = [f"F{day},Bake,Oven,@{day} 12:00,@{day + 1} 08:00" for day in (1, 3, 5)]
    found = work(log_file(*loads, "X,Cut,Saw,@6 06:00,@6 19:00", *weekdays()))
    assert (found["F5"], found["X"]) == ([("Oven", 1200)], [("Saw", 780)])


def test_a_night_shift_in_a_short_log_keeps_its_time(log_file):
    assert work(log_file(*weekdays()[:8], "X,Cut,Saw,@2 18:00,@3 07:00"))["X"] == [("Saw", 780)]


def test_names_are_matched_across_tables_whatever_their_case(log_file):
    log = log_file("A,Cut,Saw,@1 08:00,@1 09:00", "A,CUT,Saw,@1 09:00,@1 09:30")
    history = offshop.history(
        log, routing={"activity": ["cut"], "machine": ["Laser"]}, jobs={"job": ["a"], "weight": [3]}
    )
    assert (routes(history.shop), history.shop.weight.tolist()) == ({"A": [("Laser|Saw", 90)]}, [3])
    with pytest.raises(InputError, match="'Saw' looks like 'SAW'"):
        work(log, routing={"activity": ["Cut"], "machine": ["SAW"]})
    assert work(log, routing={"activity": ["Cut"] * 2, "machine": ["SAW", "Saw"]}) == {"A": [("SAW|Saw", 90)]}


def test_a_long_booking_with_no_hours_to_judge_it_by_is_kept_and_flagged(log_file):
    with pytest.warns(UserWarning, match="row 4: unusually long"):
        assert work(log_file(*TWO_ORDERS, "C,Cut,Saw,@1 10:00,@2 16:00"))["C"] == [("Saw", 1800)]


def test_rows_are_left_out_by_type_whatever_else_they_hold(log_file, tmp_path, capsys):
    rows = [f"{row},Run" for row in TWO_ORDERS] + [
        "A,Cut,Saw,@1 10:00,@1 15:00,Breakdown",
        "B,Fix,SAW,@2 09:00,soon,PM",
    ]
    command = ["history", str(log_file(*rows, header=TYPED)), "--out", str(tmp_path / "out"), "--random", "0"]
    assert run([*command, "--leave-out", "report type=breakdown", "--leave-out", "Activity=Fix"]) == 0
    assert "0 are incomplete, 2 are skipped" in capsys.readouterr().out
    assert routes(offshop.read(tmp_path / "out")) == {"A": [("Saw", 60)], "B": [("Saw", 30)]}
    for slip, message in (("Report Type=Brakedown", "choose among 'Run'"), ("Kind=PM", "Kind"), ("PM", "HEADER=VALUE")):
        assert run([*command, "--leave-out", slip]) == 2
        assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("spans", "minutes"),
    [
        (["2027-03-28T01:30:00+01:00,2027-03-28T03:30:00+02:00"], 60),
        (["2027-03-28 01:30,2027-03-28 03:30"], 60),
        (["2027-10-31T00:45Z,2027-10-31T01:15Z"], 30),
        (["2027-10-31T01:30+02:00,2027-10-31T02:30+01:00", "2027-10-31T02:30+01:00,2027-10-31T04:00+01:00"], 210),
    ],
)
def test_lengths_are_true_across_a_clock_change(log_file, tmp_path, spans, minutes):
    work(log_file(*(f"A,Cut,Saw,{span}" for span in spans)), zone="Europe/Berlin", out=tmp_path / "out")
    assert routes(offshop.read(tmp_path / "out")) == {"A": [("Saw", minutes)]}


@pytest.mark.parametrize("times", [("2345,15", "800,930"), ("234500,1500", "080000,093000")])
def test_times_of_day_without_colons_may_have_lost_their_zeros(log_file, times):
    log = log_file(f"A,Saw,20270301,{times[0]}", f"B,Saw,20270301,{times[1]}", header="job,machine,date,start,end")
    assert work(log) == {"A": [("Saw", 30)], "B": [("Saw", 90)]}


def test_the_tables_keep_the_start_and_the_zone(log_file, tmp_path):
    rows = "A,Cut,Saw,2027-10-29 08:00,2027-10-29 09:00", "B,Cut,Saw,2027-11-01T07:00Z,2027-11-01T08:00Z"
    work(log_file(*rows), zone="Europe/Berlin", out=tmp_path / "out")
    settings = {row["name"]: row["value"] for row in table(tmp_path / "out/settings.csv")}
    assert settings == {"start": "2027-10-25 00:00", "zone": "Europe/Berlin"}
    assert [row["release"] for row in table(tmp_path / "out/jobs.csv")] == ["2027-10-29 08:00", "2027-11-01 08:00"]


def test_a_column_that_looks_like_a_due_date_is_used_or_ignored_on_request(log_file):
    log = log_file("A,Saw,0,5,4", header="job,machine,start,end,Customer Due")
    with pytest.raises(InputError, match="Customer Due: it looks like due"):
        work(log)
    for meaning, measure in (("due", "tardiness"), ("ignore", "flow time")):
        assert offshop.history(log, columns={"Customer Due": meaning}, random=0).audit["measure"] == measure


def test_machines_whose_names_hold_separators_come_back_from_the_tables(log_file, tmp_path):
    log = log_file('A,Cut,"Saw, large",@1 08:00,@1 09:00', "A,Face,Mill / Drill; 2,@1 09:00,@1 09:30")
    work(log, out=tmp_path / "out")
    assert routes(offshop.read(tmp_path / "out")) == {"A": [("Saw, large", 60), ("Mill / Drill; 2", 30)]}


def test_one_date_settles_the_order_of_day_and_month_for_all_columns(log_file):
    log = log_file("A,Cut,Saw,03/04/2027 08:00,03/04/2027 09:00")
    shop = offshop.history(log, jobs={"job": ["A"], "due": ["15/04/2027"]}, random=0).shop
    assert shop.clock.text(shop.release[0]) == "2027-04-03 08:00"


@pytest.mark.parametrize("name", ["log.xes", "log.xes.gz"])
def test_an_xes_file_is_read(tmp_path, name):
    events = "".join(
        '<event><string key="concept:name" value="Cut"/><string key="org:resource" value="Säge"/>'
        f'<string key="lifecycle:transition" value="{word}"/>'
        f'<date key="time:timestamp" value="2027-03-01T{time}:00.000+01:00"/></event>'
        for word, time in (("start", "08:00"), ("complete", "08:45"))
    )
    trace = f'<trace><string key="concept:name" value="A"/>{events}</trace>'
    data = f'<?xml version="1.0"?><log xmlns="http://www.xes-standard.org/">{trace}</log>'.encode()
    data = gzip.compress(data) if name.endswith("gz") else data
    (tmp_path / name).write_bytes(data)
    assert work(tmp_path / name) == {"A": [("Säge", 45)]}
    (tmp_path / name).write_bytes(data[:-20])
    with pytest.raises(InputError, match=r"cannot be read as XES.*as CSV"):
        work(tmp_path / name)


def test_bookings_saved_by_the_first_version_still_open(imported, tmp_path):
    saved = imported[0] / "audit/bookings.parquet"
    pq.write_table(pq.read_table(saved).drop_columns(["role", "offset"]), tmp_path / "old.parquet")
    old, new = Bookings.load(tmp_path / "old.parquet"), Bookings.load(saved)
    assert (old.real_start.tolist(), old.role.tolist()) == (new.start.tolist(), new.role.tolist())
