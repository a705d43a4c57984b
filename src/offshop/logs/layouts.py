"""The columns of a log and of a routing table, under the names that MES and process-mining exports use."""

from offshop.formats.cells.table import Layout
from offshop.formats.layouts import JOB, JOB_FACTS, JOB_HINTS, MACHINE

ORDER = {"job": f"{JOB['job']}, case, case id, case no, case:concept:name, lot, lot id, manufacturing order"}
RESOURCE = {"machine": f"{MACHINE['machine']}, org:resource, asset, asset id, work cell"}
WORK = {
    "activity": "activity name, concept:name, operation, operation name, operation description, op, task, "
    "task name, step name, process, process step",
    "step": "step no, step nr, step number, step id, operation no, operation nr, operation number, "
    "operation id, op no, op nr, op id, op seq, operation sequence, sequence, seq",
    "part": "part desc, part no, part number, part id, part name, product, product id, item, item no, "
    "item number, material, material number, article, sku",
}
TIMES = {
    "start": "start time, start timestamp, start datetime, start date time, started, started at, begin, "
    "begin time, from, actual start, actual start time, clock in, time in",
    "end": "end time, end timestamp, end datetime, end date time, ended, ended at, complete, completed, "
    "completed at, complete timestamp, complete time, completion time, time:timestamp, finish, finished, "
    "finished at, finish time, stop, stop time, to, until, actual end, actual end time, actual finish, "
    "actual finish time, clock out, time out",
    "start_date": "actual start date, begin date",
    "end_date": "actual end date, finish date, actual finish date, completion date, stop date",
    "date": "work date, booking date, event date",
    "timestamp": "time, date time, event time, event timestamp",  # of an event log's rows
}

LOG = Layout(ORDER | RESOURCE, WORK | TIMES | JOB_FACTS)
ROUTING = Layout(RESOURCE, ORDER | WORK)
JOBS = Layout(ORDER, JOB_FACTS, hints=JOB_HINTS)
# A log has many other columns for starts and ends, so fewer words suggest an order's dates there.
FACTS_IN_LOG = Layout({}, JOB_FACTS, hints={"due": "delivery, promise, promised, required date, need date"})
