"""Headers and cells as well-known ERP systems export them."""

import pytest

from offshop.formats import read
from offshop.shop import InputError

HEAD = "job,step,machine,duration"
TWO_ORDERS = f"{HEAD}|WO-1,1,Mill,5|WO-2,1,Mill,5"


@pytest.fixture
def plant(folder):
    return lambda operations, **tables: read(folder(operations=operations, **tables), start="2027-03-15 00:00")


@pytest.mark.parametrize(
    ("operations", "orders"),
    [
        (
            "Order,Operation/Activity,Work center,Setup (min),Fixed Time,Base Quantity,System Status"
            "|71,0010,Saw,5,5,1,CNF  PRT  REL|71,0020,Mill,30,120,1,PCNF REL",
            "Order,Order Type,Order quantity (GMEIN),Basic finish date,System Status|71,PP01,8,15.03.2027,REL PRC MACM",
        ),
        (
            "JobNum,AssemblySeq,OprSeq,OpCode,ResourceGrpID,EstSetHours,EstProdHours,EstScrap,OpComplete"
            "|71,0,10,CUT,Saw,1,1,0.00,True|71,0,20,MIL,Mill,0.5,2,0.00,False",
            "JobNum,PartNum,ProdQty,ReqDueDate|71,P,8,3/15/2027",
        ),
        (
            "Manufacturing Order,Sequence,Work Center,Setup,Expected Duration,Status"
            "|71,1,Saw,,5,Finished|71,2,Mill,30,120,Waiting for another WO",
            "Manufacturing Order,Product,Quantity To Produce,Deadline|71,P,8.00,2027-03-16 00:00:00",
        ),
    ],
)
def test_an_export_needs_no_options(plant, operations, orders):
    shop = plant(operations, orders=orders)
    found = shop.option_setup, shop.option_duration, shop.quantity, shop.due
    assert [values.tolist() for values in found] == [[30], [120], [8], [1440]]
    assert (shop.machine_name(shop.option_machine[0]), shop.warnings) == ("Mill", ())


@pytest.mark.parametrize(
    ("operations", "tables", "message"),
    [
        (f"{HEAD},Status|A,1,Mill,5,REL LKD", {}, "'REL LKD' is not a known status"),
        (f"{HEAD},Status|A,1,Mill,5,NOT DONE", {}, "'NOT DONE' is not a known status"),
        (f"{HEAD},AssemblySeq|A,1,Mill,5,0|A,2,Saw,5,1", {}, "column AssemblySeq: it looks as if"),
        (f"{HEAD},Scrap %|A,1,Mill,5,0|A,2,Saw,5,0.5", {}, "column Scrap %: it looks as if"),
        (f"{HEAD},Base Qty|A,1,Mill,5,100", {}, "column Base Qty: it looks"),
        (f"{HEAD},Next Op|A,1,Mill,5,3", {}, "column Next Op: it looks like after"),
        (f"{HEAD},Splittable|A,1,Mill,5,no", {}, "column Splittable: it looks like pause"),
        (f"{HEAD}|A,1,Mill,5", {"machines": "machine,Max Load|Mill,3"}, "column Max Load: it looks like batch size"),
        (f"{HEAD}|A,1,Mill,5", {"machines": "machine,Manning|Mill,0.5"}, "column Manning: it looks like attendance"),
        ("Manufacturing Order,Work Order,Seq,Machine,Time|7,Cut,1,Saw,5", {}, "could each be the job column"),
        (TWO_ORDERS, {"jobs": "job,Feeds|WO-1,|WO-2,WO-1"}, "column Feeds: it holds names of other orders"),
        (f"{HEAD},Colour|A,1,Booth,5,red", {"setups": "from,to,time|*,*,5"}, '--column "YOUR HEADER=family"'),
    ],
)
def test_what_could_change_the_plan_is_refused(plant, operations, tables, message):
    with pytest.raises(InputError, match=message):
        plant(operations, **tables)


def test_a_column_that_repeats_the_orders_own_name_is_carried(plant):
    shop = plant(TWO_ORDERS, jobs="job,Traveller,Rev|WO-1,WO-1,B|WO-2,WO-2,A")
    assert list(shop.labels.job_columns) == ["Traveller", "Rev"]


def test_someone_who_can_run_all_machines_does_not_go_out_with_the_work(plant):
    machines = "machine,capacity|Mill,|Plater,unlimited"
    shop = plant(f"{HEAD}|A,1,Mill,5|A,2,Plater,600", machines=machines, operators="operator,skills|OP-1,all")
    assert shop.skills.tolist() == [[True, False]]


@pytest.mark.parametrize(("hours", "who"), [(9, "the operators of Bath never work"), (17, "machine Bath never works")])
def test_a_step_too_long_not_to_pause_says_whose_hours_are_short(plant, hours, who):
    with pytest.raises(InputError, match=f"row 2.*{who} that long without a break in the weekly hours"):
        plant(
            f"{HEAD},pause|A,1,Bath,{hours}h,no",
            operators="operator,skills,calendar|OP-1,Bath,early",
            shifts="calendar,day,from,to|,Mon-Fri,06:00,22:00|early,Mon-Fri,06:00,14:00",
        )
