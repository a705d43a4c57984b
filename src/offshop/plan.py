"""The schedule that a user gets back: one that can save itself."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from offshop.shop import InputError, Schedule
from offshop.support.files import PathLike, replacing_together

# By name, so that saving one format does not load the libraries of the others.
WRITERS = {
    ".csv": "offshop.formats.plans:write_csv",
    ".json": "offshop.formats.plans:write_json",
    ".xlsx": "offshop.report.workbook:write_workbook",
    ".html": "offshop.planning.worth:write_ranked_page",
}


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Schedule):
    """A schedule that can be written out in the user's own names and times."""

    @classmethod
    def of(cls, schedule: Schedule) -> "Plan":
        return cls(*(getattr(schedule, field.name) for field in fields(Schedule)))

    def save(self, path: PathLike) -> None:
        """Saves the plan in the format that the suffix picks: .csv, .json, .xlsx or .html."""
        require_plan_path(path)
        write: Callable[[Schedule, PathLike], None] = resolve_name(WRITERS[Path(path).suffix.lower()])
        write(self, path)

    def save_all(self, paths: Iterable[PathLike]) -> None:
        """Saves the plan in several files, which change together or not at all."""
        with replacing_together():
            for path in paths:
                self.save(path)

    def rows(self) -> list[dict[str, Any]]:
        """Returns a dict per operation, with the columns of a plan file. A data frame takes them as they are."""
        from offshop.formats.plans import plan_rows

        header, rows = plan_rows(self)
        return [dict(zip(header, row, strict=True)) for row in rows]


def require_plan_path(path: PathLike, inputs: Iterable[object] = ()) -> None:
    """Refuses a path that `Plan.save` cannot write, before time is spent on solving."""
    from offshop.formats.kinds import PLANS
    from offshop.formats.outputs import require_output

    if (suffix := Path(path).suffix.lower()) not in WRITERS:
        raise InputError(f"cannot write {path}: a plan's file name must end in one of {', '.join(WRITERS)}")
    require_output(path, PLANS[suffix], inputs)


def plan_paths(out: PathLike | Iterable[PathLike] | None, *inputs: object) -> list[PathLike]:
    """Lists and checks the files of `out`. `inputs` is all that the same call reads."""
    paths = [out] if isinstance(out, str | os.PathLike) else list(out or ())
    for path in paths:
        require_plan_path(path, inputs)
    return paths
