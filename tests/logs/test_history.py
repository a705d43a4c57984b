from collections import Counter
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from histories import routes, table

import offshop
from offshop.cli import run
from offshop.dispatch.timing import timed
from offshop.logs.eligibility import without_machine
from offshop.shop import InputError, violations

TWO_ORDERS = ("A,Cut,Saw,@1 08:00,@1 09:00", "B,Cut,Saw,@1 09:00,@1 09:30")


def replay(history, episode=0):
    log = history.dataset.logs[episode]
    return timed(log.shop, log.decisions[0])


def machine_orders(schedule):
    shop, orders = schedule.shop, {}
    for operation in schedule.order():
        orders.setdefault(shop.machine_name(schedule.machine[operation]), []).append(shop.operation_name(operation))
    return orders


@pytest.mark.parametrize("seed", range(3))
def test_a_plan_comes_back_from_its_split_and_shuffled_bookings(seed, tmp_path):
    rng, shop = np.random.default_rng(seed), offshop.generate("sd1", jobs=12, machines=5, seed=seed)[0]
    plan = offshop.solve(shop, method="rule", rule="random", seed=seed).schedule
    rows = []
    for row in plan.rows():
        cuts = np.unique([row["start"], row["end"], *rng.integers(row["start"], row["end"], 3)])
        times = [datetime(2027, 3, 1) + timedelta(minutes=int(cut)) for cut in cuts]
        rows += [row | {"start": start, "end": end} for start, end in pairwise(times)]
    rng.shuffle(rows)
    history = offshop.history(rows, out=tmp_path, random=0)

    assert machine_orders(replay(history)) == machine_orders(plan)
    assert offshop.read(tmp_path).option_duration.tolist() == (plan.end - plan.start).tolist()


def test_consecutive_bookings_merge_and_every_row_is_accounted_for(log_file, tmp_path):
    log = log_file(
        "007,Cut,Saw,@1 08:00,@1 09:00",
        "007,Cut,Saw,@2 08:00,@2 08:30",
        "007,Cut,Saw,@2 08:00,@2 08:30",
        "007,Check,Bench,@2 08:20,@2 08:20",
        "007,Cut,Saw,@2 10:00,@2 10:05",
        "=1+1,Cut,Saw,@2 11:00,@2 11:45",
        "=1+1,Check,Bench,@2 12:00,",
        ",Repair,Saw,@2 13:00,@2 14:00",
    )
    with pytest.warns(UserWarning, match="row 8: rows without .* left out: 2"):
        offshop.history(log, out=tmp_path / "out")
    expected = {"007": [("Saw", 90), ("Bench", 0), ("Saw", 5)], "=1+1": [("Saw", 45)]}
    assert routes(offshop.read(tmp_path / "out")) == expected
    assert [
        (row["row"], row["job"], row["outcome"], row["step"], row["note"])
        for row in table(tmp_path / "out/audit/rows.csv")
    ] == [
        ("2", "007", "operation", "1", ""),
        ("3", "007", "merged", "1", ""),
        ("4", "007", "repeat", "", ""),
        ("5", "007", "operation", "2", "zero length"),
        ("6", "007", "operation", "3", ""),
        ("7", "'=1+1", "operation", "1", ""),
        ("8", "'=1+1", "incomplete", "", "no start or no end"),
        ("9", "", "incomplete", "", "no order"),
    ]


def test_usual_overlap_is_capacity_and_a_slip_is_serialised(log_file):
    history = offshop.history(
        log_file(
            "A,Cut,Saw,@1 08:00,@1 10:05",
            "B,Cut,Saw,@1 10:00,@1 12:00",
            "A,Bake,Oven,@1 13:00,@1 16:00",
            "B,Bake,Oven,@1 13:30,@1 16:30",
            "A,Wash,Tank,@1 17:00,@1 18:00",
            "A,Wash,Tank,@1 17:10,@1 18:00",  # one order cannot show a second station
        )
    )
    assert history.audit["capacities"] == {"Oven": 2}
    assert replay(history).start.tolist() == [0, 125, 305, 125, 245]


def test_placeholders_keep_their_work_and_give_no_order(log_file):
    history = offshop.history(
        log_file(
            "A,Cut,Saw,@1 08:00,@1 09:00",
            "B,Cut,Saw,@1 09:00,@1 10:00",
            "B,Pack,Dock,@1 00:00,@1 01:00",
            "A,Pack,Dock,@3 00:00,@3 01:00",
        )
    )
    assert history.audit["placeholders"] == 2
    assert routes(history.shop)["B"] == [("Saw", 60), ("Dock", 60)]
    assert machine_orders(replay(history))["Dock"] == ["job A step 2", "job B step 2"]


def test_a_night_shift_booked_from_midnight_is_no_placeholder(log_file):
    nights = [f"A,Cut,Saw,@{day} 00:00,@{day} 08:00" for day in (2, 3)]
    evenings = [f"A,Cut,Saw,@{day} 16:00,@{day + 1} 00:00" for day in (1, 2)]
    assert offshop.history(log_file(*nights, *evenings)).audit["placeholders"] == 0


def test_an_episode_waits_for_the_work_under_way(log_file):
    later = [f"C{number},Wash,Tank,@2 1{number}:00,@2 1{number}:30" for number in range(8)]
    rows = "A,Cut,Saw,@1 08:00,@1 10:00", "B,Drill,Press,@1 09:30,@1 09:40", "A,Drill,Press,@1 11:00,@1 11:20"
    shop = offshop.history(log_file(*rows, "B,Cut,Saw,@1 12:00,@1 12:10", *later)).dataset.shops[1]
    assert shop.clock.origin == datetime(2027, 3, 1, 9, 30)
    assert routes(shop)["A"] == [("Press", 20)]
    assert (shop.release[0], shop.due[0]) == (30, -90)
    assert shop.available[shop.labels.machines.index("Saw")] == 30


@pytest.mark.parametrize(
    ("activity", "machine", "task"),
    [
        ("Turning - Lathe 4", "Lathe 4 - CNC", "Turning"),
        ("Milling on M1", "M1", "Milling"),
        ("Turning - Lathe 41", "Lathe 4", "Turning - Lathe 41"),
        ("Packing", "Packing", "Packing"),
        ("Op 1", "1", "Op 1"),
    ],
)
def test_an_activity_loses_its_machines_name(activity, machine, task):
    assert without_machine(activity, machine) == task


def test_eligibility_is_what_was_seen_for_the_part_unless_a_routing_says(log_file):
    log = log_file(
        "A,Pin,Turn - L1,L1,@1 08:00,@1 09:00",
        "B,Pin,Turn - L2,L2,@1 08:10,@1 08:40",
        "C,Nut,Turn - L2,L2,@1 09:00,@1 09:10",
        header="order,part,activity,resource,start,end",
    )
    seen = offshop.history(log)
    assert routes(seen.shop) == {"A": [("L1|L2", 60)], "B": [("L1|L2", 30)], "C": [("L2", 10)]}
    assert seen.audit["eligibility"] == {"inferred": 3}
    with pytest.warns(UserWarning, match="stay on their logged machine: 2"):
        routed = offshop.history(log, routing={"part": ["Nut"], "activity": ["Turn"], "machine": ["L9"]})
    assert routes(routed.shop) == {"A": [("L1", 60)], "B": [("L2", 30)], "C": [("L2|L9", 10)]}


def test_orders_are_due_at_their_release_unless_a_jobs_table_says(log_file):
    log = log_file(*TWO_ORDERS)
    assert replay(offshop.history(log)).tardiness == 60 + 30
    jobs = {"order": ["B", "A"], "due date": ["2027-03-01 09:10", "2027-03-01"], "weight": [3, 1]}
    history = offshop.history(log, jobs=jobs)
    assert (replay(history).tardiness, history.audit["measure"]) == (3 * 20, "weighted tardiness")


@pytest.mark.parametrize(
    ("header", "times"),
    [
        (
            "case:concept:name,concept:name,org:resource,start_timestamp,time:timestamp",
            "@1T{}:00+01:00,@{}T{}:00+01:00",
        ),
        ("Work Order,Operation,Work Center,Start Date,Start Time,End Date,End Time", "@1,{},@{},{}"),
        ("Order No,Op No,Machine,Date,Clock In,Clock Out", "@1,{0},{2}"),
    ],
)
def test_usual_headers_and_split_times(log_file, header, times):
    rows = "A,10,Saw," + times.format("08:00", 1, "09:00"), "B,10,Saw," + times.format("23:00", 2, "01:30")
    assert routes(offshop.history(log_file(*rows, header=header)).shop) == {
        "A": [("Saw", 60)],
        "B": [("Saw", 150)],
    }


def test_plain_numbers_are_kept_exactly(log_file, tmp_path):
    offshop.history(log_file("A,Cut,Saw,0,2.5", "B,Cut,Saw,2.5,4"), out=tmp_path / "out")
    assert routes(offshop.read(tmp_path / "out")) == {"A": [("Saw", 2.5)], "B": [("Saw", 1.5)]}


def test_a_workbook_and_a_frame_read_as_the_csv_does(log_file, tmp_path):
    frame = pd.read_csv(log_file(*TWO_ORDERS), parse_dates=["start", "end"]).rename(columns={"resource": "Cell"})
    frame.to_excel(tmp_path / "log.xlsx", index=False)
    for source in (frame, tmp_path / "log.xlsx"):
        shop = offshop.history(source, columns={"Cell": "machine"}).shop
        assert routes(shop) == {"A": [("Saw", 60)], "B": [("Saw", 30)]}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            ["A,Cut,Saw,@1 00:00,@1 01:00", "B,Cut,Saw,@2,@2"],
            "row 2: every booking starts at midnight.*time of day",
        ),
        (
            [*TWO_ORDERS, "C,Cut,Saw,@1 11:00,@1 10:00"],
            "row 4, column end: .* before the booking's start; correct",
        ),
        (["A,Cut,Saw,03/04/2027 08:00,03/04/2027 09:00"], "row 2, column start: .*--dates day-first"),
        ([",Cut,Saw,@1 08:00,@1 09:00"], "row 2: no row has an order.*export all four"),
        (["A,Cut,Saw,@1 08:00,"], 'no column holds the end.*--column "YOUR HEADER=end"'),
        ([], "a header but no rows"),
    ],
)
def test_an_unusable_log_gets_the_row_and_the_remedy(log_file, rows, message):
    with pytest.raises(InputError, match=message):
        offshop.history(log_file(*rows))


def test_the_users_own_tables_are_not_overwritten(log_file, tmp_path):
    jobs = log_file("A,@2", header="job,due", name="jobs.csv")
    with pytest.raises(InputError, match=r"jobs\.csv: it would replace the input"):
        offshop.history(log_file(*TWO_ORDERS), jobs=jobs, out=tmp_path)


@pytest.mark.filterwarnings("error")
def test_the_example_shows_the_plant_that_made_it(imported):
    folder, history = imported
    assert history.audit["capacities"] == {"Inspection": 2}
    week = [
        (row["day"], row["from"], row["to"]) for row in table(folder / "shifts.csv") if row["machine"] == "Grinder 5"
    ]
    assert week == [(day, "07:00", "15:00") for day in ("Mon", "Tue", "Wed", "Thu", "Sun")]
    assert routes(offshop.read(folder)) == routes(history.shop)
    assert offshop.solve(folder, method="rule").objective == "tardiness"
    dataset = offshop.Dataset.load(folder / "dataset.parquet")
    assert {log.sources for log in dataset.logs} == {("plant", "random", "random")}
    assert not any(violations(timed(log.shop, log.decisions[0])) for log in dataset.logs)


def test_orders_cut_off_by_the_export_are_reported(imported):
    orders = table(imported[0] / "audit/orders.csv")
    marks = {order["job"]: (order["near_first_day"], order["near_last_day"]) for order in orders}
    assert [marks[job] for job in ("00706", "00750", max(marks))] == [
        ("yes", "no"),
        ("no", "no"),
        ("no", "yes"),
    ]


def test_the_command_reports_the_rows(log_file, tmp_path, capsys):
    assert run(["history", str(log_file(*TWO_ORDERS)), "--out", str(tmp_path / "out"), "--random", "0"]) == 0
    assert capsys.readouterr().out.startswith("2 rows: 2 begin an operation, 0 continue one")


@pytest.mark.filterwarnings("ignore:.*left open")
def test_the_real_log(shared, tmp_path):
    history = offshop.history(shared / "plant/machining-log.csv", out=tmp_path, random=0)
    outcomes = Counter(row["outcome"] for row in table(tmp_path / "audit/rows.csv"))
    assert (outcomes.total(), outcomes["repeat"], history.shop.jobs) == (2982, 32, 158)
    assert list(history.audit["capacities"]) == ["Quality Check 1"]
    assert not any(violations(replay(history, episode)) for episode in range(len(history.dataset.logs)))
