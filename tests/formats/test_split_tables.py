"""Routings beside the orders' own rows, and holidays beside absences, as tables of their own."""

import pytest

from offshop.formats import read
from offshop.shop import InputError

START = "2027-03-01 06:00"
ROUTINGS = "Part;Op;Work Center;Setup (h);Run Time (h);Note|P;10;Mill;0,5;0,025;x|P;20;Saw;;0,1;"
OWN = "job,step,machine,setup,duration,Note,Tool|B,5,Saw,2.5,7,,T1|,6,Mill,,3,y,"
ORDERS = "Order,Part,Qty|A,P,10|B,P,3"


def test_an_orders_own_table_overrides_the_routings_and_each_keeps_its_units(folder):
    shop = read(folder(routings=ROUTINGS, operations=OWN, orders=ORDERS), start=START)
    assert [shop.operation_name(op) for op in (1, 2, 3)] == ["job A step 20", "job B step 5", "job B step 6"]
    assert list(map(shop.clock.units, shop.option_duration)) == [15, 60, 7, 3]
    assert list(map(shop.clock.units, shop.option_setup)) == [30, 0, 2.5, 0]
    assert shop.labels.step_columns == {"Note": ("x", "", "", "y"), "Tool": ("", "", "T1", "")}


def test_a_run_time_of_the_orders_table_is_settled_apart_from_the_routings(folder):
    plant = folder(
        routings="part,step,machine,Run Time|P,1,Mill,2", tasks="job,step,machine,Run Time|B,1,Saw,5", orders=ORDERS
    )
    with pytest.raises(InputError, match=r'tasks\.csv, column Run Time: .* "tasks\.Run Time=duration"'):
        read(plant)
    assert read(plant, columns={"tasks.Run Time": "duration"}).option_duration.tolist() == [20, 5]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"routings": ROUTINGS.replace("0,1;", "soon;")}, r"^\S+routings\.csv, row 3, column Run Time \(h\): 'soon'"),
        ({"routings": ROUTINGS.replace("Saw", "")}, r"^\S+routings\.csv, row 3, column Work Center: the cell is empty"),
        ({"operations": OWN.replace("Mill", "")}, r"^\S+operations\.csv, row 3, column machine: the cell is empty"),
        ({"routings": "Part,Op,Run Time|P,1,2"}, r"^\S+routings\.csv, row 1: no column for machine"),
        ({"routings": OWN}, "operations.csv and routings.csv are both the operations table"),
        ({"operations": ROUTINGS}, "operations.csv and routings.csv are both the operations table"),
        ({"holiday": "date|2027-03-02", "downtime": "date|2027-03-02", "downtimes": "date"}, "both the downtime"),
    ],
)
def test_a_fault_names_the_table_that_has_it(folder, tables, message):
    with pytest.raises(InputError, match=message):
        read(folder(**{"routings": ROUTINGS, "operations": OWN, "orders": ORDERS} | tables), start=START)


def test_no_order_needs_rows_of_its_own(folder):
    with pytest.warns(UserWarning, match="operations.csv: the table has a header but no rows"):
        assert read(folder(routings=ROUTINGS, operations=OWN.split("|")[0], orders=ORDERS)).operations == 4


def test_holidays_absences_and_repairs_add_up(folder):
    plant = folder(
        operations="job,step,machine,duration|A,1,Mill,60",
        operators="operator,skills|OP-1,Mill",
        holidays="date|2027-03-02",
        absences="employee,from,to|OP-1,2027-03-04,2027-03-05",
        downtime="machine,start,end|Mill,2027-03-01 07:00,2027-03-01 08:00",
    )
    shop = read(plant, start="2027-03-01 00:00")
    assert shop.calendars[0].downtime == ((420, 480), (1440, 2880))
    assert shop.operator_calendars[0].downtime == ((1440, 2880), (4320, 7200))
