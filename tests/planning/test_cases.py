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
        ({"progress": planned(("A", 2, "N", 0, 3))}, "job A step 2 has begun, but step 1 before it has not"),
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
