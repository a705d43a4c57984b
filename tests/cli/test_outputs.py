"""No command or call loses a file, or changes a plant by what it saves beside it."""

import errno
import os
import shlex
from pathlib import Path, PureWindowsPath

import openpyxl
import pytest

import offshop
from offshop import InputError
from offshop.cli import run
from offshop.formats import write_csv, write_json, write_tables
from offshop.plan import WRITERS
from offshop.support import files

OPERATIONS = "job,step,machine,duration\nA,10,Mill,60\n"
PLAN = "job,step,machine,start,end\nA,10,Mill,0,60\n"
LOG = """job,activity,machine,start,end
A,Cut,Saw,2027-03-01 08:00,2027-03-01 09:00
A,Face,Mill,2027-03-01 09:00,2027-03-01 09:30
B,Cut,Saw,2027-03-01 09:00,2027-03-01 10:00
"""
SOLVE = "solve shop --rule spt"
HISTORY = "history log.csv --random 0 --out made"


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("shop/routings.csv", OPERATIONS)
    write("shop/orders.csv", "job,due\nA,500\n")
    write("plan.csv", PLAN)
    write("log.csv", LOG)
    offshop.Policy.load("plant").save("policy")


@pytest.fixture
def refusal(capsys):
    """Runs a command that must be refused and must change nothing, and returns its message."""

    def refused(line):
        before = everything()
        assert run(shlex.split(line)) == 2
        assert everything() == before
        return capsys.readouterr().err

    return refused


def succeeds(line):
    assert run(shlex.split(line)) == 0


@pytest.fixture
def no_search(monkeypatch):
    monkeypatch.setattr("offshop.support.budget.Budget.__init__", lambda *_: pytest.fail("the search began"))


@pytest.mark.parametrize(
    "line",
    [
        "solve shop --out shop/orders.csv",
        "solve shop --out shop/../shop/routings.csv",
        "solve shop --initial plan.csv --out plan.csv",
        "replan shop plan.csv --now 0 --out plan.csv",
        "replan shop other.csv --progress plan.csv --now 0 --out plan.csv",
        "collect shop --plan plan.csv --out plan.csv",
        "train --start-from policy --out policy",
        "train --set start_from=policy --out policy",
    ],
)
def test_no_output_replaces_an_input(refusal, no_search, line):
    assert "would replace the input" in refusal(line)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_known_through_a_link(refusal, link):
    link(Path("plan.csv").resolve(), "shop/downtime.csv")
    assert "would replace the input" in refusal("solve shop --out plan.csv")


@pytest.mark.parametrize(
    "name", ["jobs.csv", "Work Centers.xlsx", "HOLIDAYS.CSV", "settings.csv", "operators.xlsx", "pins.csv"]
)
@pytest.mark.parametrize("line", ["solve shop", "solve ta01", "solve shop/routings.csv", "collect --count 2"])
def test_no_output_becomes_a_table_of_a_plant(refusal, line, name):
    assert "table of the plant in shop" in refusal(f"{line} --out 'shop/{name}'")


def test_a_plan_may_lie_in_the_plants_folder_and_a_tables_name_is_free_elsewhere():
    for _ in range(2):
        succeeds(f"{SOLVE} --out shop/plan.csv --out shop/jobs.html --out elsewhere/operations.csv")


def test_an_output_does_not_spoil_a_folder_of_one_table():
    write("lone/export.csv", OPERATIONS)
    run(["solve", "lone", "--rule", "spt", "--out", "lone/monday.csv"])
    assert offshop.read("lone").operations == 1


@pytest.mark.parametrize(
    ("line", "name", "text"),
    [
        ("collect --count 2 --schedules 2 --out plan.csv", "plan.csv", PLAN),
        ("collect --count 2 --out policy", "other", ""),
        ("train --out plan.csv", "plan.csv", PLAN),
        ("train --out new", "new.jsonl", '{"mine": 1}'),
        ("train --out new", "new.checkpoint", "mine"),
        (f"{SOLVE} --out log.csv", "log.csv", LOG),
        (f"{SOLVE} --out other.csv", "other.csv", OPERATIONS),
        (f"{SOLVE} --out begun.csv", "begun.csv", PLAN + "B,10,Mill,60,\n"),
        (f"{SOLVE} --out progress.csv", "progress.csv", PLAN),
        (f"{SOLVE} --out shop.json", "shop.json", '{"jobs": []}'),
        (f"{SOLVE} --out index.html", "index.html", "<!doctype html><p>Mine"),
        (f"{SOLVE} --out book.xlsx", "book.xlsx", "no workbook"),
        ("study coverage --out .", "coverage.md", "# My notes"),
        ("study coverage --out .", "coverage.csv", PLAN),
        ("study reward --encoder dan --out .", "reward-dan.png", "a picture"),
        ("backtest made --out .", "results.csv", PLAN),
        ("backtest made --out .", "results.png", "a picture"),
        ("backtest made --out .", "policy.safetensors", "another model"),
    ],
)
def test_no_output_replaces_a_file_of_another_kind(refusal, no_search, line, name, text):
    write(name, text)
    assert "the file there is not" in refusal(line)


@pytest.mark.parametrize("out", ["shop", "shop/studies"])
def test_a_study_does_not_write_among_its_instances(refusal, out):
    assert "would be read as instances" in refusal(f"study coverage --instances shop --out {out}")


def test_each_save_method_replaces_its_own_kind_and_no_other():
    plan = offshop.solve("shop", rule="spt").schedule
    saved = {"p": offshop.Policy.load("plant"), "d": offshop.collect("shop", schedules=1)}
    saved |= {f"saved{suffix}": plan for suffix in WRITERS}
    for name, thing in [*saved.items()] * 2:
        thing.save(name)
    for name, thing in saved.items():
        Path(name).write_bytes(Path("p" if name == "d" else "log.csv").read_bytes() if name != "p" else b"PAR1")
        with pytest.raises(InputError, match="the file there is not"):
            thing.save(name)


def test_a_plan_that_a_spreadsheet_saved_again_is_replaced_unless_it_gained_a_sheet(refusal):
    Path("plan.csv").write_text(PLAN.replace(",", ";"), "utf-8-sig")
    succeeds(f"{SOLVE} --out plan.csv --out plan.xlsx")
    book = openpyxl.load_workbook("plan.xlsx")
    book.save("plan.xlsx")
    succeeds(f"{SOLVE} --out plan.xlsx")
    del book["dispatch"]  # as `check` advises after an edit
    book.save("plan.xlsx")
    succeeds(f"{SOLVE} --out plan.xlsx")
    book.create_sheet("My notes")
    book.save("plan.xlsx")
    assert "not a plan with no other sheets" in refusal(f"{SOLVE} --out plan.xlsx")


@pytest.mark.parametrize("name", ["Progress week 9.csv", "actuals.csv", "ShopLog.csv"])
def test_a_record_with_the_columns_of_a_plan_is_kept(refusal, name):
    write(name, PLAN)
    assert "not a plan" in refusal(f"{SOLVE} --out '{name}'")


@pytest.mark.parametrize("writer", [write_csv, write_json])
def test_the_writers_of_single_formats_keep_other_files(writer):
    plan, before = offshop.solve("shop", rule="spt").schedule, everything()
    for name in ("log.csv", "shop/orders.csv", "shop/shifts.csv"):
        with pytest.raises(InputError, match="cannot write"):
            writer(plan, name)
    assert everything() == before


def test_an_output_in_a_plants_folder_leaves_it_readable(refusal):
    assert "shifts table" in refusal(f"{SOLVE} --out shop/shifts.json")
    assert "jobs table" in refusal("collect shop --out shop/jobs.parquet")
    succeeds(f"{SOLVE} --out shop/parts.csv")
    succeeds(SOLVE)


def test_a_read_only_file_is_kept(refusal, no_search):
    Path("plan.csv").chmod(0o444)
    assert "read-only" in refusal(f"{SOLVE} --out plan.csv")


@pytest.mark.parametrize("mark", ["~$plan.csv", ".~lock.plan.csv#"])
def test_a_file_marked_as_open_is_found_before_the_search(refusal, no_search, mark):
    write(mark, "somebody")
    assert f"delete {mark}" in refusal(f"{SOLVE} --out new.html --out plan.csv")


def test_a_file_locked_as_on_windows_is_found_before_the_search(refusal, no_search, monkeypatch):
    def locking(path, mode="r", *more, real=Path.open, **named):
        if path.name == "plan.csv" and "+" in mode:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, mode, *more, **named)

    monkeypatch.setattr(Path, "open", locking)
    assert "open in another program" in refusal(f"{SOLVE} --out plan.csv")


def test_a_missing_drive_is_named(refusal, monkeypatch):
    class Unplugged(PureWindowsPath):
        def exists(self):
            return False

    monkeypatch.setattr(files, "real_path", Unplugged)
    assert "the drive Z:" in refusal(f"{SOLVE} --out Z:/plans/plan.csv")


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("line", [SOLVE, "replan shop old.csv --now 0 --rule spt"])
def test_outputs_change_together_or_not_at_all(refusal, monkeypatch, line, has_links):
    def failing(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    real = Path.replace
    monkeypatch.setattr(Path, "replace", lambda path, to: (failing if to.suffix == ".html" else real)(path, to))
    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", failing)
    write("old.csv", PLAN)
    write("plan.csv", PLAN.replace("0,60", "5,65"))
    assert "last.html: Permission denied" in refusal(f"{line} --out plan.csv --out new.json --out last.html")


@pytest.mark.parametrize(
    "name",
    ["machines.csv", "downtime.csv", "holidays.xlsx", "pins.csv", "dataset.parquet", "audit/resources.csv"],
)
def test_history_runs_again_until_a_file_is_changed_or_a_table_added(refusal, name):
    succeeds(HISTORY)
    write("made/notes.md", "mine")
    succeeds(HISTORY)
    with Path("made", name).open("a") as file:
        file.write("Lathe,\n")
    assert name in refusal(HISTORY)
    Path("made", name).unlink()
    succeeds(HISTORY)
    assert Path("made/notes.md").read_text() == "mine"


def test_history_keeps_its_own_table_when_that_is_an_input(refusal):
    succeeds(HISTORY)
    assert "would replace the input" in refusal(f"{HISTORY} --jobs made/jobs.csv")


def test_write_tables_replaces_only_what_it_wrote():
    shop, before = offshop.read("shop"), everything()
    with pytest.raises(InputError, match=r"orders\.csv, routings\.csv"):
        write_tables(shop, "shop")
    assert everything() == before


def test_a_folder_named_like_a_policy_is_read_as_a_plant(refusal):
    write("plant/operations.csv", OPERATIONS.replace("60", "-5"))
    assert "negative" in refusal("inspect plant")
    assert offshop.Policy.load("plant") is offshop.Policy.shipped("plant")


def test_a_policy_file_named_like_a_shipped_one_is_used_when_named_and_only_then():
    offshop.Policy.shipped("plant").save("offline")
    assert offshop.Policy.load("offline").objective == "tardiness"
    assert (
        offshop.solve("ta01", method="policy").makespan
        == offshop.solve("ta01", method="policy", policy=offshop.Policy.shipped("offline")).makespan
    )
