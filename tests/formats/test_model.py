"""What each column of a real plant becomes in the shop, and what is refused."""

import tracemalloc

import pytest

from offshop.formats import read, write_tables
from offshop.formats.plant import work
from offshop.shop import InputError, Objective, Trait

START = "2027-03-01 06:00"
HEAD = "job,step,machine,duration"
ONE = f"{HEAD}|A,10,Mill,60"
TWO = f"{ONE}|A,20,Saw,30"
ROUTING = "part,step,machine,per piece|P,10,Mill,2|P,20,Saw,1"
ORDER = "job,part,qty|A,P,10"
WEEKDAYS = "day,from,to|Mon-Fri,06:00,14:00"
NAMED = "calendar,day,from,to|early,Mon,06:00,14:00|late,Mon,14:00,22:00"
CREW = "operator,skills|OP-1,Mill"


@pytest.fixture
def plant(folder):
    return lambda operations=ONE, **tables: read(folder(operations=operations, **tables), start=START)


def minutes(shop, ticks):
    return [shop.clock.units(tick) for tick in ticks]


def names(shop):
    return [f"{shop.job_name(job)}{shop.step_name(op)}" for op, job in enumerate(shop.operation_job)]


def arcs(shop):
    return {f"{names(shop)[before]}>{names(shop)[after]}" for before, after in shop.precedence.arcs}


def test_an_order_follows_its_part_unless_it_has_rows_of_its_own(plant):
    operations = (
        "Order,Item No,Op,Work Center,Setup (min),Run Time (min),Note|,P,10,Mill,30,2,x|,P,20,Saw,,0.5,|B,P,5,Saw,,1,"
    )
    shop = plant(operations, orders="Order,Item No,Qty,Customer,Note|A,P,100,Stock,|B,P,7,,y|C,P,1,,")
    assert names(shop) == ["A10", "A20", "B5", "C10", "C20"]
    assert minutes(shop, shop.option_duration) == [200, 50, 7, 2, 0.5]
    assert minutes(shop, shop.option_setup) == [30, 0, 0, 30, 0]
    assert shop.quantity.tolist() == [100, 100, 7, 1, 1]
    assert shop.labels.job_columns == {
        "part": ("P", "P", "P"), "quantity": ("100", "7", "1"), "Customer": ("Stock", "", ""), "Note": ("", "y", "")
    }  # fmt: skip
    assert (shop.labels.step_columns, shop.warnings) == ({"Note (step)": ("x", "", "", "x", "")}, ())


@pytest.mark.parametrize(
    ("headers", "cells", "run", "fixed"),
    [
        ("Time per Piece", "2", 60, 0),
        ("Run Time (s/pc)", "0.5", 0.25, 0),
        ("Min/Pc", "0.1", 3, 0),
        ("Hours per unit", "0.01", 18, 0),
        ("RunTimePerPiece", "0.666666666666667", 20, 0),
        ("Cycle Time (sec)", "0.35", 11 / 60, 0),  # 10.5 s
        ("Run Hrs", "0.1", 180, 0),
        ("Fixed Time (h),Run Time (min)", "1,2", 120, 60),
        ("Duration,Run Time", "5,2", 65, 5),
        ("Duration", "5", 5, 0),
    ],
)
def test_times_of_a_routing_for_thirty_pieces(plant, headers, cells, run, fixed):
    shop = plant(f"part,step,machine,{headers}|P,10,Mill,{cells}", jobs="job,part,qty|A,P,30")
    assert minutes(shop, [*shop.option_duration, *shop.option_fixed]) == [run, fixed]


def test_decimals_multiply_exactly(plant):
    shop = plant("job,step,machine,qty,per piece|A,1,M,30,0.1|A,2,M,,20.2|B,1,M,1.1,50|B,2,M,3,1")
    assert (shop.clock.scale, shop.option_duration.tolist()) == (1, [3, 606, 55, 3])


def test_the_user_settles_a_run_time(folder):
    path = folder(operations="job,step,machine,Qty,Run Time|A,1,M,500,2")
    assert [read(path, columns={"Run Time": name}).shortest[0] for name in ("per piece", "duration")] == [1000, 2]


@pytest.mark.parametrize(
    ("cell", "run"),
    [("50%", 120), ("0.5", 120), ("50", 120), ("100", 60), ("1.0", 60), ("120 %", 50), ("", 60), ("70%", 5143 / 60)],
)
def test_efficiency_scales_the_run_but_not_the_setup(plant, cell, run):
    shop = plant(f"{HEAD},setup|A,1,Mill,60,10", machines=f"machine,Efficiency (%)|Mill,{cell}")
    assert minutes(shop, [*shop.option_duration, *shop.option_setup]) == [run, 10]


def test_without_dates_a_computed_time_is_rounded_up_to_a_thousandth(folder):
    shop = read(folder(operations=ONE, machines="machine,efficiency|Mill,70%"))
    assert minutes(shop, shop.option_duration) == [85.715]


def test_what_the_machines_table_says(plant):
    machines = "machine,capacity,batch size,attendance,current family|Mill,2,,25%,|Out,Unlimited,,none,|Oven,,4,50,hot"
    shop = plant(machines=machines)
    assert shop.unlimited.tolist() == [False, False, True, False]
    assert (shop.batch_size.tolist(), shop.attendance.tolist()) == ([0, 0, 0, 4], [0.25, 0.25, 0, 0.5])
    assert shop.labels.families[shop.first_family[3]] == "hot"


def test_what_a_step_says(plant):
    shop = plant(
        f"{HEAD},qty,wait,transfer,pause,release|A,1,M,10,8,1d,1,no,2027-03-01 07:00"
        "|A,2,M,4,,,50%,yes,2027-03-02|A,3,M,4,,,8,,"
    )
    assert (minutes(shop, shop.wait), shop.transfer.tolist()) == ([1440, 0, 0], [0.125, 0.5, 0])
    assert shop.unbroken.tolist() == [True, False, False]
    assert (minutes(shop, shop.release), minutes(shop, shop.step_release)) == ([60], [0, 1080, 0])
    assert shop.clock.scale == 4  # the first piece takes 1.25 minutes


def test_a_move_adds_to_the_wait(plant):
    assert plant(f"{HEAD},Wait (h),Move Time (min),Length (m)|A,1,M,1,2,15,6").wait.tolist() == [135]


def test_a_release_on_every_row_is_the_jobs(plant):
    shop = plant(f"{HEAD},release|A,1,M,1,2027-03-02|A,2,M,1,2027-03-02")
    assert (shop.release.tolist(), shop.traits) == ([1080], frozenset())


@pytest.mark.parametrize("cell", ['"20, 30"', "20;30", "20 30", '"020,030"', "20 and 30"])
def test_branches(plant, cell):
    shop = plant(f"{HEAD},Predecessors|A,10,M,1,-|A,20,M,1,|A,30,M,1,10|A,40,M,1,{cell}|A,50,M,1,None")
    assert arcs(shop) == {"A10>A20", "A10>A30", "A20>A40", "A30>A40"}


def test_components_go_into_first_steps_or_the_parent_step(plant):
    operations = f"{HEAD},after|T,1,M,1,|T,2,M,1,none|U/1,1,M,1,|U/1,2,M,1,|C,1,M,1,|C,2,M,1,none|D,1,M,1,|D,2,M,1,"
    shop = plant(operations, jobs='job,parent,parent step|T,,|U/1,,|C,T,|D,"T, U/1","1, 2"')
    assert arcs(shop) == {"U/11>U/12", "D1>D2", "C1>T1", "C1>T2", "C2>T1", "C2>T2", "D2>T1", "D2>U/12"}


def test_complete_work_leaves_and_precedence_is_bridged(plant):
    operations = (
        f"{HEAD},status|T,1,,,Completed|T,2,M,1,|T,3,M,1,done|T,4,M,1,CNF|T,5,M,1,Open|C,1,M,1,|C,2,M,1,closed|D,1,M,1,"
    )
    jobs = "job,parent,Done|T,,no|C,T,|D,T,yes|Old,,x"
    shop = plant(operations, jobs=jobs, pins="job,step,machine|T,3,M|Old,1,M")
    assert (names(shop), arcs(shop), shop.pinned.any()) == (["T2", "T5", "C1"], {"T2>T5", "C1>T2"}, False)


def test_named_calendars_overtime_and_absences(plant):
    shop = plant(
        TWO,
        machines='machine,calendar|Mill,"early, late"|Saw,',
        operators="Employee,Shift,Skills|OP-1,late,Mill|OP-1,,Saw|OP-2,,all|OP-3,early,none",
        shifts=f"{NAMED}|,Tue,06:00,07:00|late,02.03.2027,22:00,02:00|,13.03.2027,06:00,07:00",
        downtime="operator,machine,date|OP-2,,2027-03-02|,,2027-03-04|,Saw,2027-03-06",
    )
    night, saturday, holiday = ((2400, 2640),), ((17280, 17340),), (3960, 5400)
    assert [(one.shifts, one.overtime, one.downtime) for one in shop.calendars + shop.operator_calendars] == [
        (((0, 960),), night, (holiday,)),
        (((1440, 1500),), saturday, (holiday, (6840, 8280))),
        (((480, 960),), night, (holiday,)),
        (((1440, 1500),), saturday, ((1080, 2520), holiday)),
        (((0, 480),), (), (holiday,)),
    ]
    assert shop.skills.tolist() == [[True, True], [True, True], [False, False]]


def test_a_shifts_name_is_no_calendar_unless_someone_follows_it(plant):
    assert plant(shifts=NAMED.replace("calendar", "Shift")).calendars[0].shifts == ((0, 960),)


def test_overtime_follows_the_wall_clock(folder):
    path = folder(operations=ONE, shifts=f"{WEEKDAYS}|2027-03-28,00:00,06:00")
    assert read(path, start="2027-03-27 00:00", zone="Europe/Berlin").calendars[0].overtime == ((1440, 1740),)


def test_pins(plant):
    operations = f"{HEAD}|A,10,M1;M2,5|A,20,M1;M2,5|A,30,M1;M2,5"
    shop = plant(operations, pins="job,step,machine,start|A,010,M2,|A,20,,2027-03-01 08:00")
    assert (shop.option_machine.tolist(), shop.pin.tolist()) == ([1, 0, 1, 0, 1], [-1, 120, -1])
    assert shop.pinned.tolist() == [True, False, False]
    assert shop.labels.pins[1].endswith("pins.csv, row 3")


def test_a_machine_that_is_never_open_long_enough_loses_its_option(plant):
    with pytest.warns(UserWarning, match="kept to their other machines.*M1"):
        shop = plant(f"{HEAD},pause|A,1,M1;M2,9h,no", shifts="machine,day,from,to|M1,Mon,6,14|M2,Mon,6,22")
    assert shop.option_machine.tolist() == [1]


def group(count, column="", cells=()):
    cells = [*cells, *[""] * count]
    return f"machine,group,{column}" + "".join(f"|M{number},G,{cells[number]}" for number in range(count))


@pytest.mark.parametrize(
    ("tables", "options", "twins"),
    [
        ({"machines": group(8)}, 8, 0),
        ({"machines": group(9)}, 1, 8),
        ({"machines": "machine,capacity|G,50"}, 1, 49),
        ({"machines": "machine,capacity,batch size|G,9,2"}, 9, 0),
        ({"machines": group(12, "efficiency", ["50%"])}, 2, 10),
        ({"machines": group(12), "downtime": "machine,date|M3,2027-03-02"}, 2, 10),
        ({"machines": group(12), "operators": "operator,skills|OP-1,G|OP-2,M3"}, 2, 10),
        ({"machines": group(12), "pins": "job,step,machine|A,1,M3"}, 1, 10),
        ({"machines": group(12), "operations": f"{HEAD}|A,1,G,5|A,1,M3,4"}, 2, 10),
    ],
)
def test_many_identical_stations_are_twins(plant, tables, options, twins):
    shop = plant(**{"operations": f"{HEAD}|A,1,G,5"} | tables)
    assert (shop.options, (shop.twin_of >= 0).sum()) == (options, twins)


def test_twins_never_get_options_of_their_own():
    tracemalloc.start()
    operations = [{"job": job, "step": 1, "machine": "G", "duration": 5} for job in range(2000)]
    shop = read({"operations": operations, "machines": [{"machine": f"M{at}", "group": "G"} for at in range(500)]})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert Trait.TWINS in shop.traits and peak < 2000 * 500 * 8


def test_orders_times_routings_are_counted_before_they_are_made(plant, monkeypatch):
    monkeypatch.setattr(work, "MAX_OPERATIONS", 3)
    with pytest.raises(InputError, match="4 operations, more than the limit"):
        plant(ROUTING, jobs=f"{ORDER}|B,P,1")


def test_settings_hold_the_objective_and_the_margin(plant, tmp_path):
    shop = plant(f"{HEAD},due|A,1,M,5,2027-03-02", settings="name,value|objective,late-orders|margin,2h")
    assert Objective.of(shop) == Objective(late_orders=1, margin=120)
    assert Objective.of(shop.refined(2), "makespan") == Objective(makespan=1, margin=240)
    write_tables(shop, tmp_path / "copy")
    assert Objective.of(read(tmp_path / "copy")) == Objective.of(shop)


def test_a_total_or_a_code_fence_is_no_order_and_no_machine(plant):
    shop = plant(jobs="job,weight|A,2|Total:,2", machines="```|machine,capacity|Mill,2|Total,2|```")
    assert (shop.labels.machines, shop.warnings) == (("Mill", "Mill"), ())


def test_tables_may_be_lists_of_rows():
    routing = [{"part": "P", "step": 10, "machine": "Mill", "per piece": 0.1}]
    shop = read({"routings": routing, "orders": [{"job": "A", "part": "P", "quantity": 30}]})
    assert shop.option_duration.tolist() == [3]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (
            {"operations": f"{ONE}|B,1,Mill,1", "jobs": "job,parent|A,B|B,A"},
            r"jobs.csv, row \d, column parent.*circular",
        ),
        ({"jobs": "job,parent|A,A"}, "row 2, column parent.*A goes into A"),
        ({"jobs": "job,parent|A,Z"}, "row 2, column parent: 'Z' is not an order"),
        ({"operations": f"{ONE}|B,1,Mill,1", "jobs": "job,parent,parent step|A,B,2|B,,"}, "job B has no step '2'"),
        ({"jobs": "job,parent step|A,2"}, "has no parent beside it"),
        ({"operations": ROUTING, "jobs": f"{ORDER}|B,Q,1"}, "jobs.csv, row 3, column part: 'Q' has no routing"),
        ({"operations": ROUTING, "jobs": f"{ORDER}|B,p,1"}, "'p' has no routing, but is nearly 'P'"),
        ({"operations": ROUTING, "jobs": f"{ORDER}|B,,1"}, "row 3.*has no part and no operations"),
        ({"operations": ROUTING, "jobs": f"{ORDER}|B,P,"}, "column per piece.*has no quantity"),
        ({"operations": ROUTING, "jobs": f"{ORDER}|B,P,999999999999"}, "too long to be planned"),
        ({"operations": ROUTING}, "there are no orders"),
        ({"operations": ROUTING, "jobs": "job,Thing|A,P"}, "YOUR HEADER=part"),
        ({"operations": ROUTING.replace("per piece", "Hours"), "jobs": ORDER}, "for a piece or for the whole order"),
        ({"operations": "part,step,machine,duration,qty|P,1,M,5,100", "jobs": ORDER}, "'100' belongs to an order"),
        ({"operations": "part,step,machine,Run Time,Cycle Time|P,1,M,5,1", "jobs": ORDER}, "each be the per piece"),
        ({"operations": f"{HEAD},part|A,1,M,5,P|,2,M,5,P", "jobs": ORDER}, "row 3.*go on with the job above"),
        ({"operations": "job,step,machine,Run Time|A,1,M,2", "jobs": "job,qty|A,5"}, "column Run Time.*for a piece"),
        ({"operations": f"{HEAD},Pcs/h|A,1,M,5,60"}, "Pcs/h: it looks like a rate"),
        ({"operations": f"{HEAD},Qty,Qty Completed|A,1,M,5,60,3"}, "Qty Completed"),
        ({"jobs": "job|A|B"}, "row 3, column job: 'B' has no operations"),
        ({"operations": f"{HEAD},after|A,1,M,1,2|A,2,M,1,"}, "row 2, column after.*circle: . before . before"),
        ({"operations": f"{HEAD},after|A,1,M,1,|A,2,M,1,7"}, "row 3, column after.*cannot follow '7'"),
        ({"operations": f"{HEAD},after|A,1,M,1,|A,2,M,1,-"}, "no step or the step before"),
        ({"operations": f"{HEAD},wait|A,1,M,1,5|A,1,N,1,6"}, "row 3.*already has wait 5"),
        ({"operations": f"{HEAD},transfer|A,1,M,1,5"}, "counts pieces.*no quantity"),
        ({"operations": f"{HEAD},pause|A,1,M,1,30"}, "neither yes nor no"),
        ({"operations": f"{HEAD},status|A,1,M,1,On hold"}, "'On hold' is not a known status"),
        ({"operations": f"{HEAD},status|A,1,M,1,yes"}, "'yes' is not a known status"),
        ({"operations": f"{HEAD},status|A,1,M,1,done"}, "nothing to plan"),
        ({"operations": f"{HEAD},pause|A,1,Bath,9h,no", "shifts": WEEKDAYS}, "operations.csv, row 2.*Bath never works"),
        ({"operations": f"{HEAD},setup|A,1,M,1,1d", "shifts": WEEKDAYS}, "'1d' is in days"),
        (
            {"operations": f"{HEAD},recipe|A,1,O,1,hot|B,1,O,1,Hot", "machines": "machine,batch size|O,2"},
            "nearly 'hot'",
        ),
        ({"machines": "machine,efficiency|Mill,10"}, "could be a factor or a percentage"),
        ({"machines": "machine,efficiency|Mill,0"}, "is not above 0"),
        ({"machines": "machine,attendance|Mill,2"}, "one operator at most"),
        ({"machines": "machine,capacity,batch size|Mill,unlimited,2"}, "it has no loads"),
        ({"machines": "machine,calendar|Mill,nights", "shifts": NAMED}, "row 2.*'nights' is not a calendar"),
        ({"machines": "machine,calendar|Mill,nights"}, "'nights' is not a calendar"),
        (
            {"machines": "machine,calendar|Mill,early", "shifts": f"{NAMED}|,2027-03-06,6,12"},
            "row 4.*name the calendar",
        ),
        ({"machines": "machine,calendar|Mill,early", "shifts": f"{NAMED}|Early,Tue,6,12"}, "'Early' is nearly"),
        (
            {
                "operations": f"{HEAD},family|A,1,L,1,a",
                "machines": "machine,family|L,z",
                "setups": "from,to,time|a,a,1",
            },
            "machines.csv, row 2.*no changeover of L names 'z'",
        ),
        ({"settings": "name,value|objective,speed"}, "settings.csv, row 2.*unknown objective 'speed'"),
        ({"settings": "name,value|margin,soon"}, "settings.csv, row 2.*'soon' is not a duration"),
        ({"operations": f"{HEAD},UoM|A,1,M,2,H"}, "column UoM: it holds units of time"),
        ({"machines": "machine,calendar|Mill,early|Saw,", "shifts": NAMED}, "row 3.*gives Saw no hours"),
        ({"operations": f"{ONE}|A,20,\uff2dill,1"}, "is nearly 'Mill'"),
        ({"operations": f"{HEAD},Inspection Time|A,1,M,2,5"}, "column Inspection Time.*not read"),
        ({"operations": f"{HEAD},Lead (days)|A,1,M,2,5"}, r"column Lead \(days\).*not read"),
        ({"operations": f"{HEAD},Per|A,1,M,2,100"}, "column Per.*not read"),
        ({"operators": "operator,skills,Backup|OP-1,none,Mill"}, "column Backup: it holds names of machines"),
        ({"shifts": "day,from,to"}, "nothing would ever work"),
        ({"shifts": "day,from,to|2027-03-02,6,14"}, "no weekly hours"),
        ({"shifts": f"{WEEKDAYS}|2027-03-02,closed,closed"}, "put a day off in the downtime"),
        (
            {"operators": 'operator,skills|OP-1,"Mill, Lathe"'},
            "operators.csv, row 2, column skills.*'Lathe', which is not",
        ),
        ({"operators": "operator,skills|OP-1,"}, "column skills: the cell is empty"),
        ({"operators": f"{CREW}|op-1,Mill"}, "'op-1' is nearly"),
        ({"operators": CREW, "shifts": "machine,day,from,to|Mill,Mon,6,14"}, "gives OP-1 no hours"),
        ({"operators": CREW, "shifts": "operator,day,from,to|,Mon,6,14|OP-1,Mon,14,22"}, "shares no weekly hours"),
        ({"operators": CREW, "downtime": "operator,start,end|OP-1,2027-01-01,9999-12-31"}, "absence.*never ends"),
        ({"operators": CREW, "downtime": "operator,date|OP-2,2027-03-02"}, "'OP-2' is not an operator"),
        ({"operators": CREW, "downtime": "Who,date|OP-1,2027-03-02"}, "column Who: it holds names of operators"),
        ({"operators": CREW, "downtime": "operator,machine,date|OP-1,Mill,2027-03-02"}, "either could be away"),
        ({"operations": TWO, "pins": "job,step,machine|A,10,Saw"}, "pins.csv, row 2.*cannot hold.*not on Saw"),
        ({"pins": "job,step,start|A,10,2027-02-01 08:00"}, "pins.csv, row 2.*before the plan's start"),
        ({"pins": "job,step,machine|A,30,Mill"}, "job A has no step '30'"),
        ({"pins": "job,step,machine|B,10,Mill"}, "'B' is not an order"),
        ({"pins": "job,step,machine|A,10,"}, "neither a machine nor a start"),
        ({"pins": "job,step,start|A,10,2027-03-02|A,10,2027-03-03"}, "another pin in row 2"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_what_cannot_be_used_is_refused(plant, tables, message):
    with pytest.raises(InputError, match=message):
        plant(**tables)


def test_without_dates_times_cannot_mix_a_unit_with_none(folder):
    with pytest.raises(InputError, match=r"Duration \(h\) names a unit.*'Setup \(min\)'"):
        read(folder(operations="job,step,machine,Duration (h),Setup|A,1,M,2,0.5"))
