"""A shop as the CSV tables that describe it."""

from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from offshop.formats.cells.dates import WEEKDAYS, as_datetime, instant
from offshop.formats.cells.moments import SPREADSHEET_DAYS
from offshop.formats.cells.numbers import DAY, GRAINS
from offshop.formats.cells.writing import as_text, write_rows
from offshop.formats.names import job_names, machine_names, places_by_name, step_names
from offshop.formats.plant.calendars import WEEK
from offshop.formats.plant.folders import replacing_tables
from offshop.formats.plant.setups import ANY
from offshop.formats.ticks import user_lengths, written_moments
from offshop.shop import NO_DUE, InputError, Shop
from offshop.shop.calendar import Span, weekly
from offshop.support.files import PathLike

Rows = Iterator[tuple[Any, ...]]


def write_tables(shop: Shop, folder: PathLike, write_more: Callable[[], None] = lambda: None) -> None:
    """Writes tables that `read` turns back into the shop. Work under way is left out.

    The tables, and the files that `write_more` writes, are replaced together or not at all. A folder is refused if
    it holds tables that offshop did not write, or that were changed since.
    """
    tables = {
        "operations": ("job step machine duration family", list(_operations(shop))),
        "jobs": (_job_header(shop), list(_jobs(shop))),
        "machines": ("machine capacity", [(name, len(places)) for name, places in _stations(shop).items()]),
        "shifts": ("machine day from to", list(_shifts(shop))),
        "downtime": ("machine start end", list(_downtime(shop))),
        "setups": ("machine from to duration", list(_setups(shop))),
        "settings": ("name value", list(_settings(shop))),
    }
    with replacing_tables(folder):
        write_more()
        for name, (header, rows) in tables.items():
            if rows:
                write_rows(Path(folder) / f"{name}.csv", header.split(), rows)


def _settings(shop: Shop) -> Rows:
    if shop.clock.origin:
        yield "start", shop.clock.text(0)
    if shop.clock.zone:
        yield "zone", shop.clock.zone


def _stations(shop: Shop) -> dict[str, list[int]]:
    return places_by_name(as_text(machine_names(shop)))


def _family_names(shop: Shop) -> list[str]:
    count = max(shop.family.max() + 1, shop.setups.shape[-1])
    return as_text(shop.labels.families or [str(family + 1) for family in range(count)])


def _operations(shop: Shop) -> Rows:
    jobs, steps, machines = as_text(job_names(shop)), as_text(step_names(shop)), as_text(machine_names(shop))
    families = [*_family_names(shop), ANY if shop.has_setups else ""]  # the last is NO_FAMILY's
    lengths = user_lengths(shop.clock, shop.option_duration)
    options = zip(shop.option_operation.tolist(), shop.option_machine.tolist(), lengths, strict=True)
    # The stations of a machine share one row.
    for op, machine, length in dict.fromkeys((op, machines[at], length) for op, at, length in options):
        yield jobs[shop.operation_job[op]], steps[op], machine, length, families[shop.family[op]]


def _job_header(shop: Shop) -> str:
    """Names the unit where plain times could be taken for a spreadsheet's dates."""
    units = np.concatenate((shop.release, shop.due)) // shop.clock.scale
    is_unclear = shop.clock.origin is None and np.isin(units, SPREADSHEET_DAYS).any()
    return "job release(min) due(min) weight" if is_unclear else "job release due weight"


def _jobs(shop: Shop) -> Rows:
    has_due = shop.due != NO_DUE
    dues = written_moments(shop.clock, np.where(has_due, shop.due, 0))
    return zip(
        as_text(job_names(shop)),
        written_moments(shop.clock, shop.release),
        (due if given else "" for due, given in zip(dues, has_due, strict=True)),
        (str(weight).removesuffix(".0") for weight in shop.weight.tolist()),
        strict=True,
    )


def _shifts(shop: Shop) -> Rows:
    if not any(calendar.shifts for calendar in shop.calendars):
        return
    if shop.clock.origin is None:
        raise InputError("a shop with shifts needs a start date to be written as tables")
    for name, (machine, *_) in _stations(shop).items():
        spans = shop.calendars[machine].shifts or ((0, shop.clock.week),)
        for start, end in _from_monday(spans, shop.clock.scale, shop.clock.origin):
            while start < end:
                # A row may cross midnight, but a whole day can only be written as 00:00 to 24:00.
                stop = end if end - start < DAY else (start // DAY + 1) * DAY
                day = WEEKDAYS[start // DAY][:3].title()
                yield name, day, _time_text(start), _time_text(stop) if stop % DAY else "24:00"
                start = stop


def _from_monday(spans: tuple[Span, ...], scale: int, origin: datetime) -> tuple[Span, ...]:
    zero = instant(origin)
    return weekly(((zero + start * GRAINS // scale, zero + end * GRAINS // scale) for start, end in spans), WEEK)


def _time_text(grains: int) -> str:
    time = as_datetime(grains).time()
    return time.isoformat("auto" if grains % GRAINS else "minutes")


def _downtime(shop: Shop) -> Rows:
    for name, (machine, *_) in _stations(shop).items() if shop.calendars else ():
        for span in shop.calendars[machine].downtime:
            yield name, *written_moments(shop.clock, np.array(span))


def _setups(shop: Shop) -> Rows:
    if not shop.has_setups:
        return
    families = _family_names(shop)
    shared = len(set(shop.setup_table.tolist())) == 1
    for name, (machine, *_) in ({"": [0]} if shared else _stations(shop)).items():
        matrix = shop.setups[shop.setup_table[machine]]
        if matrix.any():
            yield name, ANY, ANY, 0  # covers the families whose changeovers all take no time
        for before, after in np.argwhere(matrix):
            yield name, families[before], families[after], shop.clock.units(matrix[before, after])
