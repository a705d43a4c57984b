"""What must hold between the fields of a shop."""

from typing import TYPE_CHECKING

import numpy as np

from offshop.shop.fields import is_default
from offshop.support.errors import InputError, require_range
from offshop.support.limits import MAX_TICKS

if TYPE_CHECKING:
    from offshop.shop.model import Shop


def validate(shop: "Shop") -> None:
    """Refuses a shop whose arrays are each in range, but do not fit together."""
    for check in (_routes, _setups, _calendars, _labels, _arcs, _twins, _ovens):
        check(shop)


def _routes(shop: "Shop") -> None:
    require_range("option_machine", shop.option_machine.max(), 0, shop.machines - 1)
    for name, total, fault in (
        ("first_operation", shop.operations, "job {} has no operations"),
        ("first_option", shop.options, "operation {} has no machine"),
    ):
        first = getattr(shop, name)
        if first[0] != 0 or first[-1] != total:
            raise InputError(f"{name} must run from 0 to {total}")
        if (empty := np.flatnonzero(np.diff(first) <= 0)).size:
            raise InputError(fault.format(empty[0] + 1))
    if shop.options > shop.operations:
        pairs = np.sort(shop.option_operation * shop.machines + shop.option_machine)
        if (twice := pairs[1:][pairs[1:] == pairs[:-1]]).size:
            raise InputError(f"operation {twice[0] // shop.machines + 1} lists a machine twice")
    if not is_default(shop.option_fixed) and (shop.option_fixed > shop.option_duration).any():
        raise InputError("option_fixed is a part of option_duration, and cannot exceed it")


def _setups(shop: "Shop") -> None:
    if not is_default(shop.setup_table):
        require_range("setup_table", shop.setup_table.max(), 0, max(len(shop.setups) - 1, 0))
    if shop.setups.size:
        for name in ("family", "first_family"):
            require_range(name, getattr(shop, name).max(), -1, shop.setups.shape[-1] - 1)


def _calendars(shop: "Shop") -> None:
    for name, count, owner in (
        ("calendars", shop.machines, "machines"),
        ("operator_calendars", shop.operators, "operators"),
    ):
        if len(getattr(shop, name)) not in (0, count):
            raise InputError(f"{name} must hold one calendar for each of {count} {owner}, or none")
    for calendar in {*shop.calendars, *shop.operator_calendars}:
        for tick in (tick for span in calendar.shifts for tick in span):
            require_range("a shift's time in the week", tick, 0, shop.clock.week)
        for tick in (tick for span in calendar.downtime + calendar.overtime for tick in span):
            require_range("a downtime's or overtime's start or end", tick, -MAX_TICKS, MAX_TICKS * 1000)


def _labels(shop: "Shop") -> None:
    labels, steps = shop.labels, shop.operations
    counts = {"jobs": shop.jobs, "steps": steps, "machines": shop.machines, "operators": shop.operators, "pins": steps}
    for kind, count in counts.items():
        if len(getattr(labels, kind)) not in (0, count):
            raise InputError(f"labels.{kind} must hold {count} names or none")
    for columns, count in ((labels.job_columns, shop.jobs), (labels.step_columns, steps)):
        for header, cells in columns.items():
            if len(cells) != count:
                raise InputError(f"the carried column {header!r} must hold {count} cells")


def _arcs(shop: "Shop") -> None:
    if shop.arcs.size:
        require_range("arcs", shop.arcs.max(), 0, shop.operations - 1)
        if circle := shop.precedence.circle():
            names = " before ".join(map(shop.operation_name, [*circle[:10], circle[0]]))
            raise InputError(f"steps wait for each other in a circle: {names}")


def _twins(shop: "Shop") -> None:
    if is_default(shop.twin_of):
        return
    require_range("twin_of", shop.twin_of.max(), -1, shop.machines - 1)
    twins = np.flatnonzero(shop.twin_of >= 0)
    leaders = shop.twin_of[twins]
    if (shop.twin_of[leaders] >= 0).any() or np.isin(shop.option_machine, twins).any():
        raise InputError("a twin shares the options of a machine that is no twin, and has none of its own")
    alike = [shop.setup_table, shop.attendance, shop.skills.T]
    if any((values[twins] != values[leaders]).any() for values in alike) or (
        shop.calendars and any(shop.calendars[a] != shop.calendars[b] for a, b in zip(twins, leaders, strict=True))
    ):
        raise InputError("twins must have the same calendar, changeovers, attendance and operators")
    if (shop.unlimited | (shop.batch_size > 0))[np.append(twins, leaders)].any():
        raise InputError("an oven, or a machine of unlimited capacity, cannot have twins")


def _ovens(shop: "Shop") -> None:
    if not is_default(shop.unlimited) and (both := np.flatnonzero(shop.unlimited & (shop.batch_size > 0))).size:
        raise InputError(f"machine {shop.machine_name(both[0])} cannot have both unlimited capacity and a batch size")
