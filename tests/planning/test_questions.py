"""A planner's questions on small plants, with their answers worked out."""

import json

import openpyxl
import pytest

import offshop
from offshop import InputError
from offshop.cli import run

WORKS = {
    "operations": "job,step,machine,duration,setup,wait,family\n"
    "A,1,Saw,60,,30,\nA,2,Mill,240,20,,\nB,1,Saw,30,,,\nC,1,Mill,10,,,\nP,1,Oven,50,,,x\nQ,1,Oven,80,,,x",
    "jobs": "job,release,due,parent\nA,,2027-03-01 09:00,\nB,2027-03-01 06:10,2027-03-01 07:00,\n"
    "C,,,\nP,,,C\nQ,2027-03-01 06:15,,",
    "machines": "machine,batch size\nSaw,\nMill,\nOven,2",
    "shifts": "day,from,to\ndaily,06:00,10:00\ndaily,10:30,18:00",
    "downtime": "machine,start,end\nMill,2027-03-01 11:00,2027-03-01 11:15",
    "settings": "name,value\nstart,2027-03-01 06:00",
}
PLAN = [
    ("A,1,Saw", "06:00", "07:00"),
    ("A,2,Mill", "07:30", "12:15"),
    ("B,1,Saw", "07:00", "07:30"),
    ("C,1,Mill", "12:20", "12:30"),
    ("P,1,Oven", "06:15", "07:35"),
    ("Q,1,Oven", "06:15", "07:35"),
]


@pytest.fixture
def works(tmp_path):
    (tmp_path / "works").mkdir()
    for name, text in WORKS.items():
        (tmp_path / "works" / f"{name}.csv").write_text(text)
    rows = (f"{name},2027-03-01 {start},2027-03-01 {end}\n" for name, start, end in PLAN)
    (tmp_path / "plan.csv").write_text("job,step,machine,start,end\n" + "".join(rows))
    return str(tmp_path / "works"), str(tmp_path / "plan.csv")


def test_each_wait_has_its_cause(works):
    orders = {order.job: order for order in offshop.explain(*works).orders}
    assert {job: (order.work, set(order.waits)) for job, order in orders.items() if job != "C"} == {
        "A": (300, {("1", "wait", None, 30), ("2", "closed", "Mill", 30), ("2", "down", "Mill", 15)}),
        "B": (30, {("1", "release", None, 10), ("1", "machine", "A", 50)}),
        "P": (50, {("1", "load", "Oven", 45)}),
        "Q": (80, {("1", "release", None, 15)}),
    }
    assert {("1", "component", "P", 95), ("1", "machine", "A", 235), ("1", "held", None, 5)} <= set(orders["C"].waits)
    assert [(orders[job].late, orders[job].unavoidable, orders[job].main_cause) for job in "AB"] == [
        (195, 195, "work"),
        (30, 0, "machine"),
    ]


def test_a_wait_for_an_operator_names_them():
    shop = {
        "operations": {"job": ["A", "B"], "step": [1, 1], "machine": ["M", "N"], "duration": [10, 20], "setup": [0, 5]},
        "operators": {"operator": ["Ann"], "skills": ["M, N"]},
    }
    (order,) = offshop.explain(shop, offshop.solve(shop, rule="spt"), order="B").orders
    assert set(order.waits) == {("1", "operator", "Ann", 10), ("1", "setup", "N", 5)}


def test_explain_prints_sentences_and_json(works, capsys, tmp_path):
    assert run(["explain", *works]) == run(["explain", *works, "--order", "B"]) == 0
    printed = capsys.readouterr().out
    assert "Of 5 orders, 2 are late." in printed
    assert "B ends at Mon 2027-03-01 07:30, 30 min after it is due." in printed
    assert run(["explain", *works, "--order", "B", "--json"]) == 0
    (order,) = json.loads(capsys.readouterr().out)["orders"]
    assert order["waits"][0] == {"step": "1", "cause": "release", "by": None, "minutes": 10}
    assert run(["explain", *works, "--order", "Z"]) == 2
    offshop.Plan.of(offshop.explain(*works).schedule).save(tmp_path / "plan.xlsx")
    assert [row[6] for row in openpyxl.load_workbook(tmp_path / "plan.xlsx")["late orders"].values][1:] == [
        "work",
        "machine",
    ]


@pytest.fixture
def enquiry(tmp_path):
    shop, plan = tmp_path / "shop.csv", tmp_path / "plan.csv"
    shop.write_text("job,step,machine,duration,due\nA,1,M,10,10\nB,1,M,10,99\nR,1,M,5,\nS,1,M,7,\n")
    plan.write_text("job,step,machine,start,end\nA,1,M,0,10\nB,1,M,10,20\n")
    return str(shop), str(plan)


def test_a_promise_uses_slack_and_names_whom_haste_would_hurt(enquiry, capsys):
    found = offshop.promise(*enquiry, order="R", threads=1)
    assert (found.harmless_end, found.fastest_end, found.hurt, found.left_out) == (15, 5, [("A", 10, 15)], ["S"])
    assert offshop.promise(*enquiry, order="R", now=12, threads=1).fastest_end == 25
    assert run(["promise", *enquiry, "--order", "R"]) == 0
    assert "R can be done by 15 without making any order late or later." in capsys.readouterr().out
    assert run(["promise", *enquiry, "--order", "R", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["hurt"] == [{"job": "A", "old_end": 10, "end": 15}]
    with pytest.raises(InputError, match="the plan already has the order A"):
        offshop.promise(*enquiry, order="A")


def test_compare_says_what_a_machine_is_worth(tmp_path, capsys):
    one, two, plan = (tmp_path / name for name in ("one.csv", "two.csv", "plan.csv"))
    one.write_text("job,step,machine,duration,due\nA,1,M,10,10\nB,1,M,20,20\n")
    two.write_text(one.read_text() + "B,1,N,20,20\n")
    plan.write_text("job,step,machine,start,end\nB,1,M,0,20\nA,1,M,20,30\n")
    assert offshop.compare(one, two, threads=1).gains == [("B", 30, 20, -10)]
    assert run(["compare", str(one), str(two)]) == 0
    assert "The change lowers the tardiness by 100.0%." in capsys.readouterr().out
    assert run(["compare", str(one), str(two), "--plan", str(plan), "--now", "5", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["tardiness"] == [20, 20]


@pytest.mark.parametrize(("skills", "dearest"), [(["M", "N"], "machine M"), (["M, N"], "skill M, N")])
def test_an_hour_is_worth_most_where_late_orders_queue(skills, dearest, tmp_path):
    machines = ["M"] * 12 + ["N"] * 6
    operations = {"job": [*map(str, range(18))], "step": [1] * 18, "machine": machines, "duration": [60] * 18}
    shop = {
        "operations": operations | {"due": [200] * 12 + [400] * 6},
        "operators": {
            "operator": ["Ann", "Bob", "Cy"][: 2 * len(skills) - 1],
            "skills": (skills * 2)[: 2 * len(skills) - 1],
        },
    }
    name, worth = next(iter(offshop.inspect(shop)["one_more_hour"].items()))
    assert name == dearest
    assert worth["saves_weighted_hours"] > 1
    offshop.solve(shop, rule="edd", out=tmp_path / "plan.html")
    assert '"worth":[["' + dearest.replace(" ", '","', 1) in (tmp_path / "plan.html").read_text()
