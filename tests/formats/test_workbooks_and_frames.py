from datetime import date, datetime, time

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

from offshop.formats import check, read, read_plan
from offshop.plan import Plan
from offshop.shop import InputError

START = "2027-03-01 00:00"
HEAD = ["job", "step", "machine", "duration"]
ROW = ["A", 1, "M", 5]
DAY = 1440


@pytest.fixture
def book(tmp_path):
    """Saves each keyword as a sheet. A cell may be a pair of a value and its format."""

    def save(name="plant.xlsx", hidden=(), **sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for title, rows in sheets.items():
            sheet = workbook.create_sheet(title)
            sheet.sheet_state = "hidden" if title in hidden else "visible"
            for top, row in enumerate(rows, 1):
                for left, cell in enumerate(row, 1):
                    made = sheet.cell(top, left, cell[0] if isinstance(cell, tuple) else cell)
                    if isinstance(cell, tuple):
                        made.number_format = cell[1]
        workbook.active = len(sheets) - 1
        workbook.save(tmp_path / name)
        return tmp_path / name

    return save


def ods(path, **sheets):
    """A cell is a value, None where a merged cell covers it, or its attributes with the text that it shows."""
    document = OpenDocumentSpreadsheet()
    for title, rows in sheets.items():
        document.spreadsheet.addElement(table := Table(name=title))
        for cells in rows:
            table.addElement(row := TableRow())
            for cell in cells:
                facts = dict(cell) if isinstance(cell, dict) else {"valuetype": "string", "shown": str(cell)}
                shown = facts.pop("shown", "")
                row.addElement(made := CoveredTableCell() if cell is None else TableCell(**facts))
                if shown and cell is not None:
                    made.addElement(P(text=shown))
    document.save(str(path))
    return path


def test_a_formula_without_a_value_is_refused(book, tmp_path):
    def by_xlsxwriter(**value):
        with xlsxwriter.Workbook(path := tmp_path / "other.xlsx") as workbook:
            sheet = workbook.add_worksheet()
            sheet.write_row(0, 0, HEAD)
            sheet.write_row(1, 0, ROW)
            sheet.write_formula("D2", "=2*3", **value)
        return path

    for path in (
        book(operations=[[*HEAD, "due"], [*ROW, "=2*3"]]),
        by_xlsxwriter(),
        ods(tmp_path / "plant.ods", operations=[[*HEAD, "due"], [*ROW, {"formula": "of:=2*3"}]]),
    ):
        with pytest.raises(InputError, match=r"row 2, column d.*no stored value"):
            read(path)
    assert read(by_xlsxwriter(value=6)).shortest.tolist() == [6]


def test_hidden_and_empty_sheets_are_not_read(book, tmp_path):
    sheets = {"Old": [HEAD, ["Z", 1, "M", 9]], "Sheet1": [HEAD, ROW], "Sheet2": [], "Sheet3": []}
    with pytest.warns(UserWarning, match="hidden sheets are not read: Old"):
        assert read(book("operations.xlsx", hidden=["Old"], **sheets)).labels.jobs == ("A",)
        assert read(tmp_path).labels.jobs == ("A",)


def test_no_sheet_of_a_folders_workbook_is_passed_over(book, folder):
    book("rest.xlsx", orders=[["job", "weight"], ["A", 3]], machines=[["machine", "capacity"], ["M", 2]])
    shop = read(folder(operations="job,step,machine,duration|A,1,M,5"))
    assert (shop.weight.tolist(), shop.machines) == ([3], 2)


def test_a_file_named_for_a_table_holds_it_in_its_first_sheet(book, folder):
    book("orders.xlsx", Sheet1=[["job", "weight"], ["A", 3]], Notes=[["Ask the customer"]])
    with pytest.warns(UserWarning, match=r"not used: orders\.xlsx/Notes"):
        assert read(folder(operations="job,step,machine,duration|A,1,M,5")).weight.tolist() == [3]


def test_a_point_in_a_text_cell_may_group_digits(book):
    with pytest.raises(InputError, match="--decimal"):
        read(book(operations=[HEAD, ["A", 1, "M", "1.250"]]))


def test_a_binary_workbook_in_a_folder_is_not_passed_over(saved, folder):
    saved(b"PK\x03\x04 damaged", "jobs.xlsb")
    with pytest.raises(InputError, match=r"jobs\.xlsb is not a workbook"):
        read(folder(operations="job,step,machine,duration|A,1,M,5"))


def test_a_date_time_at_midnight_is_that_moment(book, tmp_path):
    cells = [datetime(2027, 3, 2), date(2027, 3, 2), (datetime(2027, 3, 2), "dd.mm.yyyy")]
    open_cells = [
        {"valuetype": "date", "datevalue": value, "shown": shown}
        for value, shown in [("2027-03-02", "2.3.27 00:00"), ("2027-03-02", "2.3.27"), ("2027-03-02T00:00:00", "2.3.")]
    ]

    def rows(dues):
        return [[*HEAD, "due"], *([job, 1, "M", 5, due] for job, due in zip("ABC", dues, strict=True))]

    for path in (book(operations=rows(cells)), ods(tmp_path / "plant.ods", operations=rows(open_cells))):
        assert read(path, start=START).due.tolist() == [DAY, 2 * DAY, 2 * DAY]


def test_24_00_is_a_time(book, tmp_path):
    def sheets(day):
        return {"operations": [HEAD, ["A", 1, "M", day]], "shifts": [["day", "from", "to"], ["Mon", "16:00", day]]}

    open_day = {"valuetype": "time", "timevalue": "PT24H00M00S", "shown": "00:00"}
    for path in (book(**sheets((1, "hh:mm"))), ods(tmp_path / "plant.ods", **sheets(open_day))):
        shop = read(path, start=START)
        assert (shop.shortest.tolist(), shop.calendars[0].shifts) == ([DAY], ((960, DAY),))


def test_a_time_cell_may_lack_its_pm(book):
    with pytest.raises(InputError, match="'3:30' could be morning or afternoon"):
        read(book(operations=[HEAD, ROW], shifts=[["day", "from", "to"], ["Mon", time(7), (time(3, 30), "h:mm")]]))


def test_merged_cells_in_ods(tmp_path):
    oven = {"valuetype": "string", "shown": "M", "numberrowsspanned": 2, "numbercolumnsspanned": 1}
    downtime = [["machine", "date"], [oven, "2027-03-02"], [None, "2027-03-04"]]
    shop = read(ods(tmp_path / "plant.ods", operations=[HEAD, ROW, ["A", 2, "N", 5]], downtime=downtime), start=START)
    assert [len(calendar.downtime) for calendar in shop.calendars] == [2, 0]


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_every_kind_of_frame_reads_alike(make):
    def frame(*due):
        durations = np.array([2.3, 0.1], np.float32)
        return make({"job": ["A", "B"], "step": [1, 1], "machine": ["M", "M"], "duration": durations, "due": due})

    shop = read(frame(datetime(2027, 3, 2), datetime(2027, 3, 3)), start=START)
    assert (shop.clock.scale, shop.shortest.tolist(), shop.due.tolist()) == (10, [23, 1], [20 * DAY, 30 * DAY])
    assert read(frame(datetime(2027, 3, 2), datetime(2027, 3, 3, 1)), start=START).due[0] == 10 * DAY


@pytest.mark.parametrize("drop", [False, True])
def test_a_named_index_is_a_column(drop):
    assert read(pd.DataFrame([ROW], columns=HEAD).set_index(["job", "step"], drop=drop)).labels.jobs == ("A",)


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [("A2", "N", "another machine"), ("D2", 1, "other times"), ("B2", "Z", "not in the sheet plan")],
)
def test_a_dispatch_list_must_agree_with_the_plan(tmp_path, cell, value, message):
    shop = read(pd.DataFrame([ROW], columns=HEAD))
    schedule, _ = read_plan(shop, [{"job": "A", "step": 1, "machine": "M", "start": 0, "end": 5}])
    Plan.of(schedule).save(path := tmp_path / "plan.xlsx")
    assert check(shop, path) == []
    workbook = openpyxl.load_workbook(path)
    workbook["dispatch"][cell] = value
    workbook.save(path)
    found = check(shop, path)[0]
    assert found.kind == "dispatch" and "sheet dispatch, row 2" in found.message and message in found.message


def test_a_formula_without_a_value_is_refused_in_the_header(book):
    with pytest.raises(InputError, match="in the header, the formula has no stored value"):
        read(book(operations=[[*HEAD, '="due"'], [*ROW, 50]]))


@pytest.mark.parametrize(
    ("value", "pattern", "minutes"),
    [(1.5, '0.0 "h"', 90), (1.125, r"0.0\ \h", 67.5), (2, 'General" hrs"', 120), (90, '#,##0 "s"', 1.5), (7, "0.0", 7)],
)
def test_a_unit_in_a_cells_format_counts(book, value, pattern, minutes):
    shop = read(book(operations=[HEAD, [*ROW[:3], (value, pattern)]]), start=START)
    assert shop.clock.units(shop.shortest[0]) == minutes


def test_a_percentage_is_a_share_and_no_number_of_pieces(book, tmp_path):
    def rows(share, hours):
        return [[*HEAD, "quantity", "transfer"], [*ROW[:3], hours, 50, share], ["A", 2, "N", 5, 50]]

    share = {"valuetype": "percentage", "value": 0.1, "shown": "10 %"}
    hours = {"valuetype": "float", "value": 1.5, "shown": "1,5 h"}
    for path in (book(operations=rows((0.1, "0%"), 90)), ods(tmp_path / "plant.ods", operations=rows(share, hours))):
        shop = read(path, start=START)
        assert (shop.transfer[0], shop.clock.units(shop.shortest[0])) == (0.1, 90)
