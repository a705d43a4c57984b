import pytest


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
        units = shop.clock.units
        names = shop.labels.families or [str(family + 1) for family in range(9)]
        used = set(shop.family[shop.family >= 0].tolist())
        return {
            "options": sorted(
                (shop.operation_name(op), shop.machine_name(machine), units(ticks))
                for op, machine, ticks in zip(
                    shop.option_operation, shop.option_machine, shop.option_duration, strict=True
                )
            ),
            "jobs": [
                (units(release), units(due) if due < 2**60 else None, weight)
                for release, due, weight in zip(shop.release, shop.due, shop.weight, strict=True)
            ],
            "families": [names[family] if family >= 0 else None for family in shop.family],
            "setups": {
                (machine, names[before], names[after]): units(ticks)
                for machine, table in enumerate(shop.setup_table if shop.has_setups else ())
                for before in used
                for after in used
                if (ticks := shop.setups[table, before, after])
            },
            "calendars": [
                [[tuple(map(units, span)) for span in spans] for spans in (calendar.shifts, calendar.downtime)]
                for calendar in shop.calendars
                if shop.has_calendars
            ],
            "origin": shop.clock.origin,
        }

    return describe
