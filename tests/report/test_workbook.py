from dataclasses import replace
from datetime import datetime

import numpy as np
import openpyxl
import pytest

from offshop.formats import check, read, read_plan
from offshop.formats.plans import plan_rows
from offshop.report import workbook
from offshop.shop import Clock, InputError, Labels, Status


@pytest.fixture
def saved(tmp_path):
    def save(plan):
        plan.save(tmp_path / "plan.xlsx")
        return openpyxl.load_workbook(tmp_path / "plan.xlsx")

    return save


def monday(hour, minute=0):
    return datetime(2027, 3, 29, hour, minute)


def tuesday(hour, minute=0):
    return datetime(2027, 3, 30, hour, minute)


def page_breaks(sheet):
    return [mark.id for mark in sheet.row_breaks.brk]


def test_the_first_sheet_is_the_plan(plant, saved):
    book = saved(plant)
    header, rows = plan_rows(plant)
    assert book.sheetnames == ["plan", "dispatch", "late orders", "finish and slack"]
    assert list(book["plan"].values) == [tuple(header), *((*row[:-1], row[-1] or None) for row in rows)]
    assert {sheet.freeze_panes for sheet in book} == {"A2"}
    assert book["plan"].column_dimensions["D"].width > len("2027-03-29 08:00")


def test_a_saved_workbook_reads_back_as_the_same_plan(plant, tmp_path):
    plant.save(tmp_path / "plan.xlsx")
    schedule, *_ = read_plan(plant.shop, tmp_path / "plan.xlsx")
    for name in ("machine", "setup_start", "start", "end"):
        assert getattr(schedule, name).tolist() == getattr(plant, name).tolist()


def test_each_station_gets_a_printed_page_of_its_work_in_order(plant, saved):
    sheet = saved(plant)["dispatch"]
    assert list(sheet.values) == [
        ("machine", "job", "step", "family", "setup from", "start", "end", "next machine", "due"),
        ("Saw", "A", "10", "oak", None, monday(8), monday(10), "Mill #1", monday(13)),
        ("Saw", "B", "10", "ash", monday(10), monday(10, 30), tuesday(9, 30), "Mill #2", tuesday(0)),
        ("Mill #1", "A", "20", None, None, monday(10), monday(14), None, monday(13)),
        ("Mill #2", "C", "10", None, None, monday(12), monday(12), None, None),
        ("Mill #2", "B", "20", None, None, tuesday(9, 30), tuesday(10, 30), None, tuesday(0)),
    ]
    assert page_breaks(sheet) == [3, 4]


def test_late_orders_come_costliest_first(plant, saved):
    assert list(saved(plant)["late orders"].values) == [
        ("job", "due", "end", "late by (hours)", "weight", "weighted (hours)", "main cause"),
        ("A", monday(13), monday(14), 1, 20, 20, "work"),
        ("B", tuesday(0), tuesday(10, 30), 10.5, 0.5, 5.25, "machine"),
    ]


def test_every_order_has_its_finish_and_slack(works, saved):
    assert list(saved(works)["finish and slack"].values) == [
        ("job", "start", "end", "due", "slack (hours)", "flow time (hours)", "weight", "Customer"),
        ("A", monday(8, 10), monday(12), None, None, 4, 1, "=Acme"),
        ("B", monday(10), monday(13), monday(12), -1, 5, 1, "<b>"),
        ("C", monday(11), monday(14), monday(16), 2, 6, 1, None),
    ]


def test_dispatch_lists_show_loads_operators_and_where_the_work_goes(works, saved):
    header, *rows = saved(works)["dispatch"].values
    assert header == (
        "machine",
        "job",
        "step",
        "load",
        "setup from",
        "start",
        "end",
        "operators",
        "next machine",
        "due",
        "Customer",
    )
    assert rows[0] == ("Mill", "A", "1", None, monday(8), monday(8, 10), monday(10), "Ann, Bob", "Oven", None, "=Acme")
    assert [(row[1], row[3], row[8]) for row in rows if row[0] == "Oven"] == [("A", 1, "Plater"), ("B", 1, "Plater")]
    assert [row[8] for row in rows if row[0] == "Plater"] == ["Mill", None, None]  # A is a component of C


def test_each_operator_gets_a_printed_page(works, saved):
    sheet = saved(works)["dispatch by operator"]
    assert [row[:7] for row in sheet.values] == [
        ("operator", "start", "end", "work", "machine", "job", "step"),
        ("Ann", monday(8), monday(9), "set up and run", "Mill", "A", "1"),
        ("Bob", monday(9, 30), monday(10), "run", "Mill", "A", "1"),
        ("Bob", monday(12), monday(13), "run", "Mill", "C", "1"),
    ]
    assert page_breaks(sheet) == [2]


@pytest.mark.parametrize("done", [1, 7])
def test_lists_show_only_open_work(works, saved, tmp_path, done):
    book = saved(replace(works, status=(np.arange(7) < done) * Status.DONE))
    assert (book["dispatch"].max_row, book["dispatch by operator"].max_row) == (8 - done, 1 + (done == 1))
    assert check(works.shop, tmp_path / "plan.xlsx") == []


def test_another_operator_in_a_dispatch_list_is_a_violation(works, saved, tmp_path):
    book = saved(works)
    book["dispatch"]["H3"] = "Ann"
    book.save(tmp_path / "plan.xlsx")
    (found,) = check(works.shop, tmp_path / "plan.xlsx")
    assert "job C step 1 has other operators" in found.message


def test_a_workbook_of_any_name_may_lie_in_a_plants_folder(works, tmp_path):
    (tmp_path / "operations.csv").write_text("job,step,machine,duration\nA,1,M,5")
    works.save(tmp_path / "week 13.xlsx")
    assert read(tmp_path).warnings == ()


def test_a_plain_shop_gets_numbers_and_no_needless_columns(in_turn, saved):
    book = saved(in_turn(2, duration=25, clock=Clock(10)))
    assert list(book["dispatch"].values) == [
        ("machine", "job", "step", "start", "end", "next machine"),
        ("1", "1", "1", 0, 2.5, None),
        ("1", "2", "1", 2.5, 5, None),
    ]
    assert list(book["late orders"].values) == [("job", "due", "end", "late by", "weight", "weighted", "main cause")]


def test_seconds_are_shown_where_there_are_some(in_turn, saved):
    end = saved(in_turn(1, duration=25, clock=Clock(10, monday(8))))["plan"]["E2"]
    assert (end.value, end.number_format) == (datetime(2027, 3, 29, 8, 2, 30), "yyyy-mm-dd hh:mm:ss")


def test_a_date_too_early_for_a_spreadsheet_is_text(in_turn, saved):
    book = saved(in_turn(1, clock=Clock(1, datetime(1850, 1, 1))))
    assert book["plan"]["E2"].value == "1850-01-01 00:10:00"


def test_names_stay_text(in_turn, saved, awkward_names):
    count = len(awkward_names)
    labels = Labels(jobs=awkward_names, machines=awkward_names)
    book = saved(in_turn(count, count, due=np.zeros(count), labels=labels))
    for sheet in book:
        cells = [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"][1:]]
        assert cells == [(name, "s", None) for name in awkward_names]


def test_more_machines_than_a_sheet_has_page_breaks_go_on_to_another(in_turn, saved):
    book = saved(in_turn(1026, 1026))
    assert page_breaks(book["dispatch"]) == list(range(2, 1025))
    assert [cell.value for cell in book["dispatch 2"]["A"]] == ["machine", "1025", "1026"]
    assert page_breaks(book["dispatch 2"]) == [2]


def test_more_rows_than_a_sheet_holds_are_refused(in_turn, saved):
    with pytest.raises(InputError, match=r"holds 1,048,575 operations, not 1,048,576; use \.csv"):
        saved(in_turn(workbook.MAX_ROWS + 1))


def test_a_name_is_not_cut_short(in_turn, saved):
    with pytest.raises(InputError, match="longer than a cell's 32,767 characters"):
        saved(in_turn(1, labels=Labels(jobs=("x" * 40_000,))))
