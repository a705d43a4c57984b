import random
import warnings
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

from offshop.formats import read
from offshop.shop import NO_DUE, InputError

EXAMPLE = Path(__file__).parents[2] / "examples/plant"
MONDAY = "2027-03-01 08:00"
HEAD = "job,step,machine,duration"
ONE = f"{HEAD}|A,1,M,60"


@pytest.mark.parametrize(
    "content",
    [
        f"{HEAD}\n007,20,Fräse,2.5\n007,10,Säge,90\n",
        "Week 9, draft\n\nOrder No.;Op;Work Center;Run time\r\n007;20;Fräse;2,5\r\n;;;\r\n007;10;Säge;1,5h".encode(
            "cp1252"
        ),
        "JOB\tStep\tResource\tDuration (s)\n 007 \t20\tFräse\t150\n007\t10\tSäge\t1h30".encode("utf-16"),
        f'\ufeff{HEAD},\n="007",20,"Fräse","2,5",\n{HEAD},\n007,10,Sa\u0308ge,90,',
    ],
)
def test_a_table_as_people_save_it(saved, meaning, content):
    options = meaning(read(saved(content)))["options"]
    assert options == [("job 007 step 10", "Säge", 90, 0, 0), ("job 007 step 20", "Fräse", 2.5, 0, 0)]


def test_steps_are_ordered_as_numbers(folder):
    assert read(folder(operations=f"{HEAD}|A,100,M,1|A,9,M,2")).labels.steps == ("9", "100")


def test_other_headers_are_mapped_and_unused_ones_carried(folder):
    path = folder(operations="job,step,Cell,duration,Drawing|A,1,M,5,x")
    with pytest.raises(InputError, match=r"no column for machine.*'Cell'.*--column"):
        read(path)
    shop = read(path, columns={"cell": "machine"})
    assert (shop.labels.machines, shop.labels.step_columns, shop.warnings) == (("M",), {"Drawing": ("x",)}, ())


def test_groups_and_capacities_become_options(folder):
    machines = "machine,group,capacity|L1,Lathes,|L2,Lathes,2"
    shop = read(folder(operations=f"{HEAD}|A,1,L1,4|A,1,Lathes,5", machines=machines))
    assert shop.labels.machines == ("L1", "L2", "L2")
    assert shop.option_duration.tolist() == [4, 5, 5]


def test_a_dated_shop_begins_at_its_start(folder):
    jobs = "job,release,due,weight|A,2027-03-01 07:00,2027-03-01,2.5|B,2027-03-01 09:00,2027-03-01 07:30,|C,,,"
    path = folder(operations=f"{ONE}|B,1,M,5|C,1,M,5", jobs=jobs)
    shop = read(path, start=MONDAY)
    assert shop.release.tolist() == [0, 60, 0]
    assert shop.due.tolist() == [16 * 60, -30, NO_DUE]  # a date alone is the end of that day
    assert shop.weight.tolist() == [2.5, 1, 1]
    with pytest.raises(InputError, match=r"--start.*settings"):
        read(path)


def test_due_dates_may_be_negative_and_stand_beside_the_operations(folder):
    assert read(folder(operations=f"{HEAD},due|A,1,M,4,-10|B,1,M,3,20|B,2,M,0,")).due.tolist() == [-10, 20]


def test_shifts_and_downtime_count_from_the_start(folder):
    shifts = "machine,day,from,to|,Mon-Tue,08:00,15:00|N,Sun,22:00,09:00"
    downtime = "machine,start,end|,2027-03-02,2027-03-02|M,2027-03-02 23:00,2027-03-03 01:00"
    day, night = read(folder(operations=f"{ONE}|A,2,N,5", shifts=shifts, downtime=downtime), start=MONDAY).calendars
    assert day.shifts == ((0, 420), (1440, 1860))
    assert night.shifts == ((0, 420), (1440, 1860), (10080 - 600, 10080))
    assert (day.downtime, night.downtime) == (((960, 2460),), ((960, 2400),))


def test_machines_with_the_same_setups_share_a_table(folder):
    operations = f"{HEAD},family|A,1,M,1,a|A,2,N,1,b|A,3,O,1,"
    shop = read(folder(operations=operations, setups="machine,from,to,duration|,a,b,5|N,b,a,2"))
    assert shop.setups.tolist() == [[[0, 5], [0, 0]], [[0, 5], [2, 0]]]
    assert (shop.setup_table.tolist(), shop.family.tolist()) == ([0, 1, 0], [0, 1, -1])


def test_a_machine_that_never_works_gets_nothing(folder):
    with pytest.warns(UserWarning, match="never work.*N"):
        shop = read(folder(operations=f"{ONE}|A,1,N,5", machines="machine,capacity|M,1|N,0"))
    assert shop.option_machine.tolist() == [0]


def test_ambiguous_dates_and_numbers_need_their_option(saved):
    path = saved("job;step;machine;duration;due\nA;1;M;1,250;03/04/2027")
    with pytest.raises(InputError, match=r"(?s)--dates day-first.*1250 or 1.25; pass --decimal"):
        read(path, start=MONDAY)
    shop = read(path, start=MONDAY, dates="month-first", decimal="comma")
    assert (shop.clock.units(shop.shortest[0]), shop.clock.text(shop.due[0])) == (1.25, "2027-03-05 00:00")


def test_other_cells_of_a_column_settle_it(saved):
    shop = read(saved("job;step;machine;duration;due\nA;1;M;1.250;03/04/2027\nB;1;M;0,5;13/04/2027"), start=MONDAY)
    assert (shop.clock.units(shop.shortest[0]), shop.clock.text(shop.due[0])) == (1250, "2027-04-04 00:00")


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"operations": f"{ONE}|A,2,M,-3"}, r"operations.csv, row 3, column duration: '-3' is negative"),
        ({"operations": f"{ONE}|A,2,,3|A,3,,3|A,4,,3"}, r"row 3, column machine.*in 2 more rows"),
        ({"operations": HEAD}, "a header but no rows"),
        ({"operations": f"{ONE}|A,2,M,2,5"}, "row 3: 5 cells under 4 headers"),
        ({"operations": f"{ONE}|A,1,M,7"}, "row 3.*another duration on M"),
        ({"operations": f'{ONE}|"A,2,M,7'}, "row 3.*quotes"),
        ({"operations": f"{HEAD},due|A,1,M,1,46449"}, "date saved as a number"),
        ({"operations": f"{HEAD},due|A,1,M,1,5|A,2,M,1,6"}, "row 3, column due: job A was given another"),
        ({"operations": "job,order,step,machine,time,hours|A,B,1,M,1,1"}, "'time' and 'hours' could each"),
        (
            {"operations": f"{ONE}|A,2,N,1", "shifts": "machine,day,from,to|N,Mon,6,14"},
            "job A step 1.*never work: M",
        ),
        ({"operations": ONE, "downtime": "start,end|2027-01-01,9999-12-31"}, "job A step 1.*never work: M"),
        ({"operations": ONE, "shifts": "machine,day,from,to|X,Mon,6,14"}, "'X' is not a machine"),
        ({"jobs": "job|A", "machines": "machine|M"}, "no table is named operations"),
    ],
)
def test_a_fault_is_named(folder, tables, message):
    with pytest.raises(InputError, match=message):
        read(folder(**tables), start=MONDAY)


def test_shifts_need_a_start(folder):
    with pytest.raises(InputError, match="--start"):
        read(folder(operations=ONE, shifts="day,from,to|daily,08:00,15:00"))


def test_all_faults_are_reported_at_once(folder):
    path = folder(operations=f"{HEAD}|A,x,M,1|,2,M,soon", jobs="job,weight|A,-1", shifts="day,from,to|Mun,6,25:00")
    with pytest.raises(InputError, match="6 faults") as error:
        read(path, start=MONDAY)
    for place in (
        "2, column step",
        "3, column job",
        "3, column duration",
        "2, column weight",
        "2, column day",
    ):
        assert place in str(error.value)


def test_a_long_list_of_faults_is_cut(folder):
    with pytest.raises(InputError, match=r"and 75 more$"):
        read(folder(operations=HEAD + "".join(f"|A,{step},M,x{step}" for step in range(100))))


def test_a_workbook_with_typed_cells(tmp_path):
    sheets = {
        "Operations": [
            ["Routings"],
            [],
            HEAD.split(","),
            [7, 10, "M", 1.125],
            [7, 20, "M", timedelta(hours=26)],
        ],
        "Orders": [["job", "release", "due"], ["7", datetime(2027, 3, 1, 8), date(2027, 3, 1)]],
        "Shifts": [["day", "from", "to"], ["Mon", time(8), time(15)]],
    }
    styles = {timedelta: "[h]:mm", datetime: "yyyy-mm-dd hh:mm", date: "yyyy-mm-dd", time: "hh:mm"}
    with xlsxwriter.Workbook(path := tmp_path / "plant.xlsx") as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for at, row in enumerate(rows):
                for column, cell in enumerate(row):
                    sheet.write(
                        at,
                        column,
                        cell,
                        workbook.add_format({"num_format": styles.get(type(cell), "General")}),
                    )
    shop = read(path, start=MONDAY, decimal="comma")
    assert (shop.clock.scale, shop.option_duration.tolist()) == (8, [9, 26 * 60 * 8])
    assert (shop.due[0], shop.calendars[0].shifts) == (16 * 60 * 8, ((0, 420 * 8),))
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="not a workbook"):
        read(path)


def test_a_merged_cell_speaks_for_its_rows(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "plant.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.merge_range("A2:A3", "A")
        for at, row in enumerate([HEAD.split(","), ["A", 1, "M", 5], [None, 2, "M", 6]]):
            sheet.write_row(at, 0, row)
    assert read(path).job_work.tolist() == [11]


def test_numbers_that_may_be_dates_need_a_unit(folder):
    with pytest.raises(InputError, match=r"column due: these may be dates.*'due \(min\)'"):
        read(folder(operations=f"{HEAD},due|A,1,M,1,46449"))
    assert read(folder(operations=f"{HEAD},due (min)|A,1,M,1,46449")).due.tolist() == [46449]


def test_without_dates_a_duration_is_never_rounded(folder):
    with pytest.raises(InputError, match="too many decimals"):
        read(folder(operations=f"{ONE}|A,2,M,0.123456789"))


def test_a_failed_formula_is_not_an_empty_cell(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "plant.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, [*HEAD.split(","), "due"])
        sheet.write_row(1, 0, ["A", 1, "M", 5])
        sheet.write_formula("E2", "=NA()", value="#N/A")
    with pytest.raises(InputError, match="row 2, column due: '#N/A'"):
        read(path)


def test_frames_give_the_same_shop_as_files(meaning):
    frames = {path.stem: pd.read_csv(path) for path in EXAMPLE.glob("*.csv")}
    frames["jobs"] = pd.read_csv(EXAMPLE / "jobs.csv", parse_dates=["release", "due"], index_col="job")
    frames["machines"] = frames["machines"].to_dict("list")
    assert meaning(read(frames)) == meaning(read(EXAMPLE))
    assert read(frames["operations"]).operations == 155


@pytest.mark.parametrize("example", [EXAMPLE, EXAMPLE.with_name("works")])
def test_random_cells_give_a_shop_or_an_input_error(example):
    rng = random.Random(0)
    odd = ["", "-1", "0", "1e99", "9" * 40, "1,234", "0.0001", "99999999999", "25:00", "24:00",
           "²", "٣", "Turning", "9999-12-31", "9999-12-31 24:00", "0001-01-01", "1/2/27",
           "Sun", "1.h", ",h", None, float("inf"),
           "none", "10", "50%", "unlimited", "complete", "2027-03-06", "no"]  # fmt: skip
    tables = {path.stem: pd.read_csv(path, dtype=str).to_dict("list") for path in example.glob("*.csv")}
    for _ in range(200):
        damaged = {name: {header: list(cells) for header, cells in tables[name].items()} for name in sorted(tables)}
        for _ in range(2):
            cells = rng.choice(list(rng.choice(list(damaged.values())).values()))
            cells[rng.randrange(len(cells))] = rng.choice(odd)
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            read(damaged)
