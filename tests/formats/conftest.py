from dataclasses import astuple

import numpy as np
import pytest

from offshop.shop import Calendar


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes as a file, and returns its path."""

    def save(content, name="shop"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def folder(saved, tmp_path):
    """Saves each keyword as a CSV table, with | between its rows, and returns their folder."""

    def save(**tables):
        for name, text in tables.items():
            saved(text.replace("|", "\n"), f"{name}.csv")
        return tmp_path

    return save


@pytest.fixture
def meaning():
    """All that a shop says, in the user's names and units, in a form that can be compared."""

    def describe(shop):
        shop = shop.unpooled()
        units, machines = shop.clock.units, range(shop.machines)
        names = shop.labels.families or [str(family + 1) for family in range(9)]
        used = {*shop.family.tolist(), *shop.first_family.tolist()} - {-1}
        times = (shop.option_duration, shop.option_fixed, shop.option_setup)
        inside = np.diff(shop.operation_job[shop.precedence.arcs])[:, 0] == 0
        released = shop.precedence.forward(shop.earliest, np.where(inside, 0, -(2**60)))

        def hours(calendars, count):
            return [
                [[tuple(map(units, span)) for span in spans] for spans in astuple(calendar)]
                for calendar in calendars or [Calendar()] * count
            ]

        return {
            "options": sorted(
                (shop.operation_name(op), shop.machine_name(machine), *(units(one[option]) for one in times))
                for option, (op, machine) in enumerate(zip(shop.option_operation, shop.option_machine, strict=True))
            ),
            "jobs": [
                (units(due) if due < 2**60 else None, weight) for due, weight in zip(shop.due, shop.weight, strict=True)
            ],
            "times": [
                [units(ticks) if ticks >= 0 else None for ticks in one] for one in (released, shop.wait, shop.pin)
            ],
            "steps": [one.tolist() for one in (shop.quantity, shop.transfer, shop.unbroken, shop.pinned)],
            "arcs": {tuple(arc) for arc in shop.precedence.arcs.tolist()},
            "machines": [one.tolist() for one in (shop.unlimited, shop.batch_size, shop.attendance, shop.skills)],
            "families": [names[family] if family >= 0 else None for family in (*shop.family, *shop.first_family)],
            "setups": {
                (machine, names[before], names[after]): units(ticks)
                for machine in (machines if shop.has_setups else ())
                for before in used
                for after in used
                if (ticks := shop.setups[shop.setup_table[machine], before, after]) and not shop.unlimited[machine]
            },
            "calendars": hours(shop.calendars, shop.machines) + hours(shop.operator_calendars, shop.operators),
            "clock": (shop.clock.origin, shop.clock.zone),
        }

    return describe
