"""The columns that change no plan and go with it, such as the customer or the drawing."""

import numpy as np

from offshop.formats.cells.column import Column
from offshop.formats.cells.table import Table
from offshop.formats.plant.routes import carried_columns
from offshop.formats.plant.work import Work
from offshop.shop.labels import Names
from offshop.support.arrays import Ints

Columns = dict[str, Names]


def read_carried(work: Work, jobs: Table | None, first_operation: Ints) -> tuple[Columns, Columns]:
    """Returns the columns of the jobs, and those of the operations. The part and the quantity are among them."""
    names = [work.jobs[order] for order in work.order[first_operation[:-1]].tolist()]
    of_jobs: Columns = {}
    of_steps: Columns = {}

    def add(columns: Columns, header: str, cells: Names) -> None:
        while header in of_jobs or header in of_steps:
            header += " (step)" if columns is of_steps and header in of_jobs else " (2)"
        if any(cells):
            columns[header] = cells

    def add_by_job_if_alike(header: str, cells: Names) -> None:
        spans = zip(first_operation[:-1].tolist(), first_operation[1:].tolist(), strict=True)
        distinct = [set(cells[first:stop]) - {""} for first, stop in spans]
        if max(map(len, distinct)) > 1:
            add(of_steps, header, cells)
        else:
            add(of_jobs, header, tuple(min(texts, default="") for texts in distinct))

    operations, parts = work.routes.table, work.orders.facts["part"]
    if parts or any(operations["part"].texts):
        stated = zip(work.order.tolist(), _by_operation(work, operations["part"]), strict=True)
        add_by_job_if_alike("part", tuple(parts.get(work.jobs[order], part) for order, part in stated))
    if not np.isnan(work.quantity).all():
        add_by_job_if_alike("quantity", tuple(f"{value:.15g}".replace("nan", "") for value in work.quantity.tolist()))
    for column in carried_columns(jobs) if jobs else ():
        cells = zip(jobs["job"].names(False), column.names(False), strict=True) if jobs else ()
        by_job = {job: text for job, text in reversed(list(cells)) if text}
        add(of_jobs, column.header, tuple(str(by_job.get(name, "")) for name in names))
    for column in carried_columns(operations):
        add(of_steps, column.header, _by_operation(work, column))
    return of_jobs, of_steps


def _by_operation(work: Work, column: Column) -> Names:
    rows, _ = work.routes.giving_rows(column.codes, column.named())
    texts = list(map(str, column.texts))
    return tuple(texts[code] for code in column.codes[rows[work.step]].tolist())
