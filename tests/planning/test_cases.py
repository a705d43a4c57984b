"""Small re-plans with their answers worked out."""

import json
from datetime import datetime

import pytest

import offshop
from offshop import InputError, replan
from offshop.cli import run
from offshop.planning import LateJob, Move

QUICK = {"iterations": 300, "threads": 1}


def table(header, *rows):
    return dict(zip(header.split(), map(list, zip(*rows, strict=True)), strict=True))


def routes(*rows):
    return table("job step machine duration", *rows)


def planned(*rows):
    return table("job step machine start end", *rows)


def times(result):
    return {(r["job"], r["step"]): (r["machine"], r["start"], r["end"]) for r in result.schedule.rows()}


def monday(time):
    return datetime.fromisoformat(f"2027-03-01 {time}")


ONE_STEP = {"operations": routes(("A", 1, "M", 60))}
IN_A_ROW = planned(("A", 1, "M", 0, 10), ("B", 1, "M", 10, 20), ("C", 1, "M", 20, 30))
WITH_RUSH_ORDER = {
    "operations": routes(("R", 1, "M", 5), ("A", 1, "M", 10), ("B", 1, "M", 10), ("C", 1, "M", 10)),
    "jobs": table("job due weight", ("R", 15, 9), ("A", 99, 1), ("B", 99, 1), ("C", 99, 1)),
}


@pytest.mark.parametrize("progress", [None, table("job step machine start", ("A", 1, "M", 0))])
def test_40_minutes_remain_both_times(progress):
    first = replan(ONE_STEP, planned(("A", 1, "M", 0, 60)), now=20, progress=progress, **QUICK)
    second = replan(ONE_STEP, first, now=20, progress=progress, **QUICK)
    assert times(first) == times(second) == {("A", "1"): ("M", 0, 60)}


def test_what_was_reported_to_remain_outlives_the_progress_table():
    progress = table("job step machine start remaining", ("A", 1, "M", 0, 40))
    first = replan(ONE_STEP, planned(("A", 1, "M", 0, 60)), now=50, progress=progress, **QUICK)
    assert first.makespan == replan(ONE_STEP, first, now=50, **QUICK).makespan == 90


def test_steps_that_never_started_come_once_and_not_before_now():
    shop = {"operations": routes(("A", 1, "M", 10), ("A", 2, "N", 10), ("A", 3, "M", 10))}
    old = planned(("A", 1, "M", 0, 10), ("A", 2, "N", 10, 20), ("A", 3, "M", 20, 30))
    result = replan(shop, old, now=1440, progress=planned(("A", 1, "M", 2, 15)), **QUICK)
    assert list(times(result).values()) == [("M", 2, 15), ("N", 1440, 1450), ("M", 1450, 1460)]
    assert result.moved == [Move("A", "2", "N", "N", 10, 1440), Move("A", "3", "M", "M", 20, 1450)]
    assert result.optimal


@pytest.mark.parametrize("now", ["11:30", "12:40", "14:10"])
@pytest.mark.parametrize("reported", [False, True])
def test_running_work_resumes_after_a_breakdown_that_overlaps_a_break(now, reported):
    shop = {
        "operations": routes(("A", 1, "M", 120), ("A", 1, "N", 130), ("A", 2, "N", 30)),
        "shifts": table("day from to", ("daily", "08:00", "12:00"), ("daily", "12:30", "16:00")),
        "downtime": table("machine start end", ("M", monday("11:30"), monday("13:00"))),
    }
    old = planned(("A", 1, "M", monday("11:00"), monday("13:30")), ("A", 2, "N", monday("13:30"), monday("14:00")))
    progress = table("job step machine start", ("A", 1, "M", monday("11:00"))) if reported else None
    result = replan(shop, old, now=monday(now), progress=progress, **QUICK)
    # 30 minutes before the breakdown, and 90 after it.
    assert list(times(result).values()) == [
        ("M", monday("11:00"), monday("14:30")),
        ("N", monday("14:30"), monday("15:00")),
    ]
    assert offshop.check(shop, result.schedule) == []


def test_a_rush_order_goes_first_and_the_rest_keep_their_order():
    result = replan(WITH_RUSH_ORDER, IN_A_ROW, now=5, **QUICK)
    assert times(result)["R", "1"] == ("M", 10, 15)
    # Sending B to the back leaves C in place only if C waits, which would lengthen the plan.
    assert [(move.job, move.start) for move in result.moved] == [("B", 15), ("C", 25)]
    assert (result.tardiness, result.begun, result.added, result.became_late) == (0, 1, 1, [])


def test_frozen_work_stays_ahead_of_a_rush_order():
    result = replan(WITH_RUSH_ORDER, IN_A_ROW, now=5, freeze=10, **QUICK)
    assert (result.frozen, result.moved) == (1, [Move("C", "1", "M", "M", 20, 25)])
    assert result.became_late == [LateJob("R", 15, 25)]
    assert result.tardiness == 9 * 10


def test_a_dropped_order_moves_only_what_gains():
    shop = {"operations": routes(("A", 1, "M", 10), ("C", 1, "M", 10), ("D", 1, "N", 40))}
    rows = [("A", 1, "M", 0, 10), ("B", 1, "M", 10, 20), ("C", 1, "M", 20, 30), ("D", 1, "N", 0, 40)]
    result = replan(shop, planned(*rows), now=5, **QUICK)
    assert (result.dropped, result.moved, result.makespan) == (1, [], 40)
    shop["operations"]["duration"][2], rows[3] = 8, ("D", 1, "N", 0, 8)
    assert replan(shop, planned(*rows), now=5, **QUICK).moved == [Move("C", "1", "M", "M", 20, 10)]


def test_a_setup_under_way_is_not_begun_again():
    shop = {
        "operations": table("job step machine duration family", ("A", 1, "M", 10, "x"), ("B", 1, "M", 10, "y")),
        "setups": table("from to duration", ("x", "y", 20)),
    }
    old = planned(("A", 1, "M", 0, 10), ("B", 1, "M", 30, 40)) | {"setup_start": [0, 10]}
    assert replan(shop, old, now=25, **QUICK).makespan == 40
    assert replan(shop, old, now=25, progress=planned(("A", 1, "M", 0, 10)), **QUICK).makespan == 55


def test_work_on_a_machine_that_is_gone_finds_another():
    result = replan(ONE_STEP, planned(("A", 1, "Old", 10, 70)), now=5, **QUICK)
    assert result.moved == [Move("A", "1", None, "M", 10, 5)]


def test_now_may_lie_before_the_plan_begins():
    old = planned(("A", 1, "M", monday("09:00"), monday("10:00")))
    assert times(replan(ONE_STEP, old, now=monday("08:00"), **QUICK))["A", "1"][1] == monday("08:00")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"now": "soon"}, "--now 'soon'"),
        ({"freeze": "-5"}, "--freeze '-5' is negative"),
        ({"progress": planned(("A", 1, "M", 0, 9))}, r"job A step 1 starts or ends after now \(5\)"),
        ({"plan": planned(("A", 2, "N", 0, 3))}, "job A step 2 has begun, but the plan lacks job A step 1"),
        ({"stability": "firm"}, "unknown stability 'firm'"),
        ({"progress": planned(("A", 1, "M", 0, 3)) | {"pieces": [2]}}, "counts pieces of a step with no quantity"),
        ({"plan": planned(("A", 1, "Old", 7, 16)) | {"pinned": ["yes"]}}, "pinned in the old plan to a machine that"),
        (
            {"progress": table("job step machine start", ("A", 1, "N", 0))},
            "on machine N, where it has no duration",
        ),
        ({"plan": planned(("Z", 1, "M", 0, 9))}, "none of its operations is in the shop"),
        ({"plan": planned(("A", 1, "Old", 0, 9))}, "began on a machine that the shop lacks"),
        ({"plan": planned(("A", 1, "M", 0, 9), ("A", 1, "M", 9, 18))}, "is already in row"),
        ({"method": "magic"}, "unknown method 'magic'"),
    ],
)
def test_bad_input_is_named(options, message):
    shop = {"operations": routes(("A", 1, "M", 9), ("A", 2, "N", 3))}
    with pytest.raises(InputError, match=message):
        replan(shop, **{"plan": planned(("A", 1, "M", 0, 9)), "now": 5, **QUICK, **options})


def test_the_command(tmp_path, capsys):
    shop, old, new = (tmp_path / name for name in ("shop.csv", "old.csv", "new.csv"))
    shop.write_text("job,step,machine,duration,due\nA,1,M,10,99\nB,1,M,10,99\nR,1,M,5,12\n")
    old.write_text("job,step,machine,start,end\nA,1,M,0,10\nB,1,M,10,20\n")
    command = ["replan", str(shop), str(old), "--now", "5", "--iterations", "100", "--threads", "1"]
    assert run([*command, "--out", str(new)]) == 0
    printed = capsys.readouterr().out
    assert "operations that moved: 1" in printed
    assert "jobs that became late: 1" in printed
    assert offshop.check(shop, new) == []
    assert run([*command, "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["became_late"] == [{"job": "R", "due": 12, "end": 15}]
    assert (figures["tardiness"], figures["moved"][0]["start"]) == (3, 15)


def day(time):
    return datetime.fromisoformat(f"2027-03-{time}")


@pytest.mark.filterwarnings("ignore:.*families that no operation has")
@pytest.mark.parametrize("changeovers", [[("black", "white", 90), ("white", "black", 10)], [("*", "*", 90)]])
def test_a_closed_order_leaves_its_setup_through_every_later_plan(changeovers, tmp_path):
    rows = [("A", 1, "Line", 180, "black"), ("B", 1, "Line", 60, "white")]
    shop = {"setups": table("from to duration", *changeovers)}
    shop["operations"] = table("job step machine duration family", *rows[1:])
    old = planned(("A", 1, "Line", 0, 180), ("B", 1, "Line", 400, 460)) | {"family": ["black", "white"]}
    for name in ("first.csv", "second.xlsx", "third.json"):
        assert replan(shop, old, now=180, out=tmp_path / name, **QUICK).makespan == 330
        assert offshop.check(shop, old := tmp_path / name) == []


def test_running_work_takes_its_present_duration():
    old = planned(("A", 1, "M", 0, 30))
    assert replan(ONE_STEP, old, now=10, **QUICK).makespan == 60
    assert replan(ONE_STEP, planned(("A", 1, "M", 0, 600)), now=10, **QUICK).makespan == 60


def test_a_repair_that_ends_early_brings_running_work_forward():
    shop = ONE_STEP | {"downtime": table("machine start end", ("M", 10, 100))}
    assert replan(shop, planned(("A", 1, "M", 0, 5000)), now=20, **QUICK).makespan == 150


def test_freezing_lets_go_of_work_without_material_or_on_a_broken_machine():
    shop = {
        "operations": routes(("A", 1, "M", 60), ("B", 1, "M", 60), ("C", 1, "N", 60), ("C", 1, "O", 60)),
        "jobs": table("job release", ("A", 9000), ("B", 0), ("C", 0)),
        "downtime": table("machine start end", ("N", 0, 9000)),
    }
    old = planned(("A", 1, "M", 30, 90), ("B", 1, "M", 90, 150), ("C", 1, "N", 30, 90))
    for stability in ("normal", "strict"):
        result = replan(shop, old, now=0, freeze=120, stability=stability, **QUICK)
        assert times(result) == {("A", "1"): ("M", 9000, 9060), ("B", "1"): ("M", 0, 60), ("C", "1"): ("O", 0, 60)}
        assert result.frozen == 1


def test_freezing_counts_working_time():
    shop = {"operations": routes(("A", 1, "M", 60), ("B", 1, "M", 120), ("C", 1, "M", 60))}
    shop["shifts"] = table("day from to", ("Mon-Fri", "06:00", "14:00"))
    spans = [("08 06:00", "08 07:00"), ("08 07:00", "08 09:00"), ("08 09:00", "08 10:00")]
    old = planned(*((job, 1, "M", day(start), day(end)) for job, (start, end) in zip("ABC", spans, strict=True)))
    assert replan(shop, old, now=day("05 14:00"), freeze="2h", **QUICK).frozen == 2


def test_a_row_marked_pinned_is_a_pin():
    shop = {"operations": table("job step machine duration due", ("A", 1, "M", 60, 9999), ("R", 1, "M", 240, 240))}
    result = replan(shop, planned(("A", 1, "M", 120, 180)) | {"pinned": ["yes"]}, now=0, **QUICK)
    assert times(result) == {("A", "1"): ("M", 120, 180), ("R", "1"): ("M", 180, 420)}
    assert result.schedule.pinned.tolist() == [3, 0]


@pytest.mark.parametrize(
    ("length", "stability", "first"),
    [(61, "normal", "A"), (61, "none", "B"), (600, "normal", "B"), (600, "strict", "A")],
)
def test_a_sound_plan_stands_unless_another_is_clearly_better(length, stability, first):
    shop = {"operations": table("job step machine duration due", ("A", 1, "M", length, 0), ("B", 1, "M", 60, 0))}
    old = planned(("A", 1, "M", 0, length), ("B", 1, "M", length, length + 60))
    result = replan(shop, old, now=0, stability=stability, **QUICK)
    assert (result.schedule.rows()[0]["job"], len(result.rearranged)) == (first, first == "B")


def test_times_that_merely_shift_rearrange_nothing():
    result = replan(WITH_RUSH_ORDER, IN_A_ROW, now=5, **QUICK)
    assert (len(result.moved), result.rearranged) == (2, [])


TEN_PIECES = {"operations": {"job": ["A"], "step": [1], "machine": ["M"], "quantity": [10], "per piece": [10]}}


@pytest.mark.parametrize(
    ("booked", "end"),
    [
        ([(0, 150, 8)], 220),
        ([(0, 50, 4), (60, 150, 6)], 150),
        ([(0, 30, None), (180, None, None)], 250),
        ([(0, 30, 5), (0, 30, 5), (180, None, None)], 230),  # a repeated row counts once
        ([(0, None, None), (0, 70, None)], 70),  # a later export has closed the booking
        ([(0, None, None)], 220),  # it has overrun
    ],
)
def test_bookings_count_by_their_pieces_or_else_their_time(booked, end):
    progress = table("job step machine start end pieces", *(("A", 1, "M", *row) for row in booked))
    first = replan(TEN_PIECES, planned(("A", 1, "M", 0, 100)), now=200, progress=progress, **QUICK)
    assert first.makespan == end
    for again in (progress, None):
        assert replan(TEN_PIECES, first, now=200, progress=again, **QUICK).makespan == end


def test_a_file_may_hold_only_todays_pieces(tmp_path):
    plan = planned(("A", 1, "M", 0, 100))
    days = [(200, (0, 150, 6), 240), (400, (300, 350, 3), 410), (400, (300, 350, 3), 410), (600, (500, 520, 1), 520)]
    for number, (now, booked, end) in enumerate([*days, days[-1]]):
        progress, out = table("job step machine start end pieces", ("A", 1, "M", *booked)), tmp_path / f"{number}.csv"
        assert times(replan(TEN_PIECES, plan, now=now, progress=progress, out=out, **QUICK))["A", "1"] == ("M", 0, end)
        plan = out


def test_a_later_booking_completes_earlier_steps_and_closed_orders_are_passed_over():
    shop = {"operations": routes(("A", 1, "M", 60), ("A", 2, "N", 60), ("A", 3, "O", 15))}
    old = planned(("A", 1, "M", 0, 60), ("A", 2, "N", 60, 120), ("A", 3, "O", 120, 135))
    progress = planned(("A", 2, "N", 120, 190), ("Z", 1, "Gone", 0, 5))
    result = replan(shop, old, now=240, progress=progress, **QUICK)
    assert [(row["status"], row["end"]) for row in result.schedule.rows()] == [
        ("done", 60),
        ("done", 190),
        ("planned", 255),
    ]
    assert offshop.check(shop, result.schedule) == []


def test_solve_and_check_take_progress():
    shop = {"operations": routes(("A", 1, "M", 60), ("A", 2, "N", 120), ("B", 1, "N", 10))}
    progress = table(
        "job step machine start end remaining", ("A", 1, "M", -300, -200, None), ("A", 2, "N", -90, None, 45)
    )
    result = offshop.solve(shop, progress=progress, **QUICK)
    assert (times(result)["B", "1"], result.optimal) == (("N", 45, 55), True)
    assert offshop.check(shop, result.schedule, progress=progress) == []
    assert offshop.check(shop, planned(("B", 1, "N", 45, 55)), progress=progress) == []
    assert [fault.kind for fault in offshop.check(shop, planned(("B", 1, "N", 0, 10)), progress=progress)] == [
        "overlap"
    ]
    with pytest.raises(InputError, match="give a later --start"):
        offshop.solve(shop, progress=planned(("A", 1, "M", 0, 60)))


def test_running_work_keeps_its_operator_its_load_and_its_wait():
    shop = {
        "operations": table(
            "job step machine duration wait",
            *(("A", 1, "M", 100, 0), ("B", 1, "N", 10, 0), ("C", 1, "Oven", 80, 30), ("C", 2, "P", 5, 0)),
            ("D", 1, "Oven", 50, 0),
        ),
        "machines": {"machine": ["M", "N", "P", "Oven"], "batch size": [None, None, None, 2]},
        "operators": table("operator skills", ("Ann", "M, N")),
    }
    rows = [("A", 1, "M", 0, 60), ("B", 1, "N", 60, 70), ("C", 1, "Oven", 0, 50), ("C", 2, "P", 80, 85)]
    found = times(replan(shop, planned(*rows, ("D", 1, "Oven", 0, 50)), now=20, **QUICK))
    assert [found[job, step][1:] for job, step in ("B1", "D1", "C2")] == [(100, 110), (0, 80), (110, 115)]
