"""Whether a workbook's dispatch lists say the same as its plan."""

import re

from offshop.formats.cells.faults import Faults
from offshop.formats.cells.headers import key
from offshop.formats.cells.numbers import BLANK
from offshop.formats.cells.sheet import Sheets
from offshop.formats.cells.spelling import Spelling
from offshop.formats.cells.table import Table, find_table
from offshop.formats.layouts import PLAN
from offshop.formats.plan_columns import row_statuses
from offshop.formats.plan_writing import TIME_COLUMNS
from offshop.formats.records import plan_spelling, row_operation_name, row_operations, row_times
from offshop.formats.stints import listed_stints
from offshop.shop import Shop, Status, Violation

REMEDY = "make the two agree, or delete the dispatch sheet"


def dispatch_disagreements(shop: Shop, plan: Table, sheets: Sheets, spelling: Spelling) -> list[Violation]:
    """Names the rows in which the lists that go to the floor differ from the sheet that is checked."""
    faults, dispatched = Faults(), []
    for title, load in sheets.items():
        if re.fullmatch(r"dispatch\d*", key(title)) and len(sheets) > 1:
            dispatched.append(find_table(load(), PLAN, plan_spelling(load(), spelling), faults))
    if not dispatched:
        return []
    listed = [(table, _entries(shop, table)) for table in dispatched if table]
    faults.raise_if_any()
    planned, found, seen = dict(reversed(_entries(shop, plan))), [], set()
    for table, entries in listed:
        for row, (operation, (_, machines, times, crew)) in enumerate(entries):
            if operation not in planned:
                fault = "is not in the sheet plan"
            elif operation in seen:
                fault = "is listed twice"
            elif not machines <= planned[operation][1]:
                fault = "is on another machine than in the sheet plan"
            elif any(own not in (BLANK, other) for own, other in zip(times, planned[operation][2], strict=True)):
                fault = "has other times than in the sheet plan"
            elif "operators" in plan.present and not planned[operation][3] >= crew:
                fault = "has other operators than in the sheet plan"
            else:
                fault = ""
            seen.add(operation)
            if fault:
                found.append(
                    f"{table.place}, row {table['job'].row_numbers[row]}: {row_operation_name(table, row)} {fault}"
                )
    is_open = row_statuses(plan) != Status.DONE
    unlisted = sorted(row for operation, (row, *_) in planned.items() if operation not in seen and is_open[row])
    found += [f"{row_operation_name(plan, row)} is in the sheet plan, but in no dispatch list" for row in unlisted]
    return [Violation("dispatch", f"{fault}; {REMEDY}") for fault in found]


def _entries(shop: Shop, table: Table) -> list[tuple[object, tuple[int, set[str], tuple[int, ...], set[int]]]]:
    """Returns each row's operation, with the row, the ways to name its machine, its times and its operators."""
    operations = row_operations(shop, table).tolist()
    machines = zip(table["machine"].names(), table["station"].names(required=False), strict=True)
    times = zip(*(column.tolist() for column in row_times(shop, table, TIME_COLUMNS)), strict=True)
    # The steps of a load share its operators, although the sheet plan lists them once.
    places = list(zip(machines, times, strict=True))
    crews: dict[object, set[int]] = {place: set() for place in places}
    listed = listed_stints(shop, table)
    for row, operator in zip(listed.row.tolist(), listed.operator.tolist(), strict=True):
        crews[places[row]].add(operator)
    return [
        (
            operation if operation >= 0 else row_operation_name(table, row),
            (row, {name, f"{name} #{station}"} if station else {name}, moments, crews[(name, station), moments]),
        )
        for row, (operation, ((name, station), moments)) in enumerate(zip(operations, places, strict=True))
    ]
