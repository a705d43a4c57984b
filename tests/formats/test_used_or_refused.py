"""Whatever would change a plan is used or refused."""

import json
from datetime import datetime, timedelta

import pytest

from offshop import inspect
from offshop.formats import check, read, read_progress
from offshop.formats.instances import dialects, matrices
from offshop.formats.plant import sources
from offshop.shop import NO_DUE, InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
START = "2027-03-01 06:00"
HEAD = "job,step,machine,duration"
ONE = f"{HEAD}|A,10,Mill,60"
FAMILIES = f"{HEAD},family|A,1,Line,10,P1|B,1,Line,10,P2|C,1,Line,10,P3"
WEEKDAYS = "day,from,to|Mon-Fri,06:00,14:00"


@pytest.fixture
def plant(folder):
    return lambda operations=ONE, **tables: read(folder(operations=operations, **tables), start=START)


def machines_of(shop, operation=0):
    options = range(shop.first_option[operation], shop.first_option[operation + 1])
    return [shop.machine_name(shop.option_machine[option]) for option in options]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_multiplication_sign_survives(saved, encoding):
    name = "M6\u00d712"
    assert read(saved(f"{HEAD},family\nA,1,M,5,{name}".encode(encoding))).labels.families == (name,)


@pytest.mark.parametrize(
    ("written", "order"),
    [
        ("1.1 1.2 1.9 1.10", "1.1 1.2 1.9 1.10"),
        ("1.10 1.2 2", "1.2 1.10 2"),
        ("1.2 1.1.2 1.1.1", "1.1.1 1.1.2 1.2"),
        ("10 10.25 10.5", "10 10.25 10.5"),
        ("10.50 10.25 9.00", "9.00 10.25 10.50"),
    ],
)
def test_dotted_steps(plant, written, order):
    assert plant(HEAD + "".join(f"|A,{step},M,1" for step in written.split())).labels.steps == tuple(order.split())


def test_a_plan_tells_dotted_steps_apart(saved):
    shop = read(saved(f"{HEAD}\nA,1.1,M,1\nA,1.10,M,2"))
    assert check(shop, saved("job,step,machine,start,end\nA,1.10,M,1,3\nA,1.1,M,0,1", "plan.csv")) == []


def test_a_job_may_be_named_once_and_totals_are_no_work(plant):
    shop = plant(f"{HEAD}|A,10,Saw,20|,20,Mill,30|A Total,,,50|B,10,Saw,5|,20,Mill,5|,,Total,10|Grand total,,,60")
    assert (shop.labels.jobs, shop.job_work.tolist()) == (("A", "B"), [50, 10])


@pytest.mark.parametrize("cell", ['"M1, M2"', "M1;M2", "M1/M2", "M1 or M2", '"M1,M2,"'])
def test_a_machine_cell_may_hold_a_list(plant, cell):
    assert machines_of(plant(f"{HEAD}|A,10,{cell},60")) == ["M1", "M2"]


def test_semicolons_keep_names_whole(plant):
    assert machines_of(plant(f'{HEAD}|A,10,"Drill, radial; Mill/Turn",60')) == ["Drill, radial", "Mill/Turn"]


def test_lookalike_families_without_setups_are_a_warning(plant):
    assert "'oak' and 'Oak'" in plant(f"{HEAD},family|A,1,M,1,oak|A,2,M,1,Oak").warnings[0]


def test_a_plan_may_group_the_digits_of_a_step(saved):
    shop = read(saved(f"{HEAD}\nA,1020,M,1"))
    assert check(shop, saved('job,step,machine,start,end\nA,"1,020",M,0,1', "plan.csv")) == []


def test_other_tables_may_list_machines_too(plant):
    shop = plant(f"{HEAD}|A,1,Saw,1|A,2,Mill,1|A,3,Oven,1", downtime='machine,date|"Saw, Oven",2027-03-02')
    assert [bool(calendar.downtime) for calendar in shop.calendars] == [True, False, True]


def test_the_machines_table_settles_unusual_names(plant):
    operations = f'{HEAD}|A,1,"Drill, radial",1|A,2,Mill 1,1|A,3,Mill-1,1|A,4,Mill/Turn,1'
    assert plant(operations, machines='machine|"Drill, radial"|Mill 1|Mill-1').machines == 4


@pytest.mark.parametrize("header", ["Machine,Work Center", "Resource,Work centre no"])
def test_a_work_center_beside_a_machine_is_its_group(plant, header):
    shop = plant("job,step,work center,duration|A,10,VMC,60", machines=f"{header}|VMC-1,VMC|VMC-2,VMC")
    assert machines_of(shop) == ["VMC-1", "VMC-2"]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"operations": f"{HEAD},description|A,0,Booth,60,Weld|A,0,Bench,10,Pack"}, "row 3.*row 2 has the same job"),
        ({"operations": f"{ONE}|A,10,Mill,60"}, "row 3.*already has a row for Mill, in row 2"),
        ({"operations": f"{ONE}|A,10,Mill;Saw,60"}, "already has a row for Mill"),
        ({"operations": f"{HEAD}|A,1.9,M,1|A,1.11,M,1"}, "1.11 could come before or after 1.9"),
        ({"operations": f"{ONE}|A,20,Saw,1|,30,Saw,1"}, "row 4, column job: the cell is empty"),
        ({"operations": f"{ONE}|,20,Saw,1|,10,Saw,1"}, "column job: the cell is empty"),
        ({"operations": f"{ONE}|Total,10,,5"}, "column machine: the cell is empty"),
        ({"operations": f"{HEAD}|A,1,Mill 1,1|B,1,Mill-1,1"}, "'Mill-1' is nearly 'Mill 1'"),
        ({"operations": ONE, "machines": "machine|MILL"}, "'Mill' is nearly 'MILL'"),
        ({"operations": f"{ONE}|a,20,Mill,1"}, "'a' is nearly 'A'"),
        ({"operations": f"{HEAD}|7,1,M,1", "jobs": "job,weight|007,2"}, "'007' is nearly '7'"),
        ({"jobs": "job,weight|B,2"}, "names none of the jobs"),
        ({"operations": f'{HEAD}|A,1,"Drill, radial",1'}, "one machine or several"),
        ({"operations": f"{ONE}|A,20,Saw,1|A,30,Saw+Mill,1"}, "several machines at once"),
        ({"operations": f"{ONE}|A,20,#N/A,1"}, "'#N/A' is a formula's error"),
        ({"downtime": "Asset,Start,End|Mill,2027-03-01,2027-03-05"}, "column Asset: it holds names of machines"),
        ({"shifts": "Where,day,from,to|mill,Mon,06:00,14:00"}, "column Where: it holds names of machines"),
        ({"machines": "Machine,Cell|VMC-1,Mill"}, "column Cell.*name it group"),
        ({"operations": f"{HEAD},Queue (min)|A,1,M,1,5"}, r'--column "operations.Queue \(min\)=ignore"'),
        ({"operations": f"{HEAD},ScrapQty|A,1,M,1,5"}, "column ScrapQty.*looks like"),
        ({"operations": f"{HEAD},Relase|A,1,M,1,5"}, "column Relase: it looks like release"),
        ({"operations": f"{HEAD},Run Time|A,1,M,1,5"}, "could each be the duration"),
        ({"jobs": "job,Customer Due Dt|A,2027-03-05"}, "it looks like due"),
        ({"jobs": "job,Priority|A,1"}, "it looks like weight"),
        ({"jobs": "job,family|A,steel"}, "column family.*not read"),
        ({"machines": "machine,Speed|Mill,2"}, "column Speed: it looks like efficiency"),
        ({"bom": "part,component|P,Q"}, "bom.csv.*not read"),
        ({"shifts_2027": WEEKDAYS}, "looks like the shifts table"),
        ({"repairs": "machine,start,end|Mill,2027-03-01,2027-03-02"}, "looks like the downtime table"),
        ({"operations (1)": ONE}, "add its rows to operations.csv"),
        ({"operations": FAMILIES, "setups": "from,to,duration|P1,P2,90"}, "no changeover of Line names 'P3'"),
        ({"operations": f"{FAMILIES}|D,1,Line,1,", "setups": "from,to,duration|*,*,9"}, "row 5.*needs a family"),
        ({"setups": "from,to,duration|P1,P2,90"}, "needs a family"),
        ({"operations": f"{FAMILIES}|D,1,Line,1,p1", "setups": "from,to,duration|*,*,9"}, "'p1' is nearly 'P1'"),
        ({"operations": FAMILIES, "setups": "from,to,duration|P1,*,9|*,P2,5"}, "changeovers from P1 to P2"),
        ({"operations": f"{HEAD},release|A,1,M,1,27-03-15"}, "'27-03-15'.*--dates year-first"),
        ({"operations": f"{HEAD},release|A,1,M,1,270315"}, "date saved as a number"),
        ({"operations": f"{HEAD},release,due|A,1,M,1,03/25/2027,26/03/2027"}, "not a month-first date"),
        ({"operations": f"{HEAD}|A,1,M,1 day", "shifts": WEEKDAYS}, "'1 day' is in days"),
        ({"operations": f"{HEAD} (days)|A,1,M,2", "shifts": WEEKDAYS}, "'2' is in days"),
        ({"operations": f"{HEAD} (s)|A,1,M,01:30"}, "or minutes and seconds"),
        ({"shifts": "day,from,to|Mon-Fri,7:00,3:30"}, "'3:30' could be morning or afternoon"),
        ({"shifts": "day,from,to|Mon,8,12|Mon,1,5"}, "'1' could be morning or afternoon"),
        ({"shifts": "day,from,to|Mon,7.3,15"}, "'7.3' could be hours and minutes"),
        ({"holidays": "date|2027-03-02 10:00"}, "needs an end column"),
        ({"downtime": "start,end|2027-03-02 00:00,2027-03-02 00:00"}, "also the downtime's start"),
        ({"settings": "name,value|strat,now"}, "row 2, column name: unknown setting 'strat'"),
        ({"settings": "name,value|zone,Mars"}, "row 2, column value: unknown time zone"),
    ],
)
def test_what_is_unclear_is_refused(plant, tables, message):
    with pytest.raises(InputError, match=message):
        plant(**tables)


def test_what_cannot_change_the_plan_is_a_warning_of_the_shop(plant):
    shop = plant(
        f"{HEAD},Operation,Work Center,Part description,Customer,Qty|A,10,Mill,60,Face,Milling,Flange,Acme,",
        machines="machine,Maker|Mill,Acme",
        notes="remember|the milk",
        plan="job,step,machine,start,end|A,10,Mill,0,60",
        _shifts=WEEKDAYS,
    )
    tables, columns = shop.warnings
    assert "not used: notes.csv " in tables and "Maker" in columns and not shop.has_calendars


def test_a_column_can_be_ignored_everywhere_or_in_one_table(folder):
    path = folder(operations=f"{HEAD},family,Note|A,1,M,1,oak,x|A,1,N,2,oak,y", jobs="job,Family|A,ash")
    shop = read(path, columns={"note": "ignore", "jobs.Family": "ignore"})
    assert (machines_of(shop), shop.labels.families, shop.warnings) == (["M", "N"], ("oak",), ())


def test_a_table_in_a_format_that_is_not_read_is_refused(plant, saved):
    saved("[]", "shifts.json")
    with pytest.raises(InputError, match=r"shifts\.json is named as the shifts table"):
        plant()


def test_an_unknown_end_in_progress_is_not_taken_for_running_work(plant):
    progress = {"job": ["A"], "step": [10], "machine": ["Mill"], "start": [0], "Completed on": [60]}
    with pytest.raises(InputError, match="looks like end"):
        read_progress(plant(), progress)


def test_a_star_stands_for_any_other_family(plant):
    shop = plant(f"{FAMILIES}|D,1,Line,1,*|D,2,Pack,1,", setups="from,to,duration|*,*,30|P1,*,10|P1,P2,5")
    assert shop.setups.tolist() == [[[0, 5, 10], [30, 0, 30], [30, 30, 0]]]
    assert shop.family.tolist() == [0, 1, 2, -1, -1]


@pytest.mark.parametrize(
    ("release", "due", "expected"),
    [
        ("20270302", "20270315", ("2027-03-02 00:00", "2027-03-16 00:00")),
        ("02/03/2027", "25/03/2027", ("2027-03-02 00:00", "2027-03-26 00:00")),
        ("02.03.27", "25.03.27", ("2027-03-02 00:00", "2027-03-26 00:00")),
        ("2027-03-02 08:00:00.123456", "202703151200", ("2027-03-02 08:00:01", "2027-03-15 12:00")),
    ],
)
def test_dates_are_settled_for_the_whole_plant(plant, release, due, expected):
    shop = plant(f"{HEAD},release|A,1,M,1,{release}", jobs=f"job,due|A,{due}")
    assert (shop.clock.text(shop.release[0]), shop.clock.text(shop.due[0])) == expected


@pytest.mark.parametrize("none", ["1900-01-01", "30.12.1899", "1/1/1753", "0000-00-00", "9999-12-31", "99991231"])
def test_a_placeholder_is_no_date(plant, none):
    shop = plant(f"{HEAD},release,due|A,1,M,1,{none},{none}")
    assert (shop.release[0], shop.due[0]) == (0, NO_DUE)


@pytest.mark.parametrize(
    ("header", "cell", "seconds"),
    [
        ("Duration (minutes)", "07:30", 450),
        ("Duration (minutes)", "1:00:00", 3600),
        ("Duration (h)", "07:30", 27_000),
        ("duration", "192.1621621621622", 11_530),
        ("duration", "33.333333", 2000),
        ("duration", "1 day", 86_400),
    ],
)
def test_lengths(plant, header, cell, seconds):
    shop = plant(f"job,step,machine,{header}|A,1,M,{cell}", shifts="day,from,to|Mon-Fri,00:00,24:00")
    assert shop.shortest[0] * 60 == seconds * shop.clock.scale


@pytest.mark.parametrize(
    ("rows", "hours"),
    [
        (",Mon-Fri,7.5,12.0|,Mon-Fri,12.5,16.0", 40),
        (",Mon-Fri,7.30,15.45", 41.25),
        (",Mon-Fri,7:00,3:30 pm", 42.5),
        (",Mon-Fri,22:00,6:00", 40),
        (",Mon-Fri,06:00,14:00|Mill,Sat,06:00,12:00", 46),
        (",Mon-Fri,06:00,14:00|Mill,Fri-Sat,06:00,12:00", 12),
    ],
)
def test_weekly_hours(plant, rows, hours):
    assert inspect(plant(shifts=f"machine,day,from,to|{rows}"))["weekly_hours"] == {"Mill": hours}


def test_holidays_may_be_one_column(plant):
    assert plant(holidays="Date,Description|2027-03-02,Founding day").calendars[0].downtime == ((1080, 2520),)


def test_settings_lie_beside_the_tables_and_options_override_them(folder):
    settings = "Name,Value|start,02/03/2027 07:00|column,Cell=machine|dates,day-first|Time zone,Asia/Bangkok"
    path = folder(operations="job,step,Cell,duration|A,10,Mill,60", settings=settings)
    assert (read(path).clock.origin, read(path).clock.zone) == (datetime(2027, 3, 2, 7), "Asia/Bangkok")
    assert read(path, dates="month-first").clock.origin == datetime(2027, 2, 3, 7)
    assert read(path, start=START).clock.origin == datetime(2027, 3, 1, 6)
    early = {"job": ["A"], "step": [10], "Cell": ["Mill"], "start": ["02/03/2027 06:00"], "end": ["02/03/2027 07:00"]}
    assert "release" in {found.kind for found in check(path, early)}


def test_the_start_may_be_now(folder):
    path = folder(operations=ONE, settings="name,value|start,now")
    assert abs(read(path).clock.origin - datetime.now()) < timedelta(hours=2)
    old = {"job": ["A"], "step": [10], "machine": ["Mill"], "start": ["2020-03-02 06:00"], "end": ["2020-03-02 07:00"]}
    assert check(path, old) == []


def test_dates_in_a_json_instance(saved):
    def shop(**more):
        return read(saved(json.dumps({"duration_matrix": [[4, 3], [2]], "machines_matrix": [[0, 1], [1]], **more})))

    dated = shop(release_dates_matrix=[[100, 0], [0.5]], due_dates_matrix=[[None, 110], [None]], deadlines_matrix=[])
    assert (dated.clock.scale, dated.release.tolist(), dated.due.tolist()) == (2, [200, 1], [220, NO_DUE])
    for name in ("release_dates_matrix", "due_dates_matrix", "deadlines_matrix"):
        with pytest.raises(InputError, match=name):
            shop(**{name: [[1, 50], [None]]})


def test_too_many_operations_are_refused_by_counting(saved, monkeypatch):
    for module in (sources, dialects, matrices):
        monkeypatch.setattr(module, "MAX_OPERATIONS", 2)
    for source in (
        saved(f"{HEAD}\nA,1,M,x\n,2,M,x\nB,1,M,x", "table"),
        {"job": ["A"] * 3, "step": [1, 2, 3]},
        saved("1 3\n0 1 1 1 2 1", "jsp"),
        saved("1 3 1\n3 1 1 1 1 2 1 1 3 1", "fjs"),
        saved('{"duration_matrix": [[1, 1, 1]], "machines_matrix": [[]]}', "json"),
    ):
        with pytest.raises(InputError, match=r"more than (the limit of )?2( operations|$)"):
            read(source)
    assert read(saved(f"{HEAD}\nA,1,M,1\nA,1,N,1\nA,2,M,1")).options == 3
