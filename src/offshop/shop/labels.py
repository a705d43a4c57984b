"""The user's own names and columns, which change no plan."""

from collections.abc import Mapping
from dataclasses import dataclass, field

Names = tuple[str, ...]


@dataclass(frozen=True)
class Labels:
    """The names of a shop's parts, and its carried columns. Where a tuple is empty, things count from 1."""

    jobs: Names = ()
    steps: Names = ()  # one per operation
    machines: Names = ()  # a name repeats for each station of a machine with a capacity
    families: Names = ()
    operators: Names = ()
    pins: Names = ()  # one per operation: the table and row of its pin, for messages
    job_columns: Mapping[str, Names] = field(default_factory=dict)  # carried to the plan, such as the customer
    step_columns: Mapping[str, Names] = field(default_factory=dict)

    def picked(self, jobs: list[int], operations: list[int]) -> dict[str, object]:
        """Returns the pins and carried columns of only these jobs and operations."""

        def pick(names: Names, chosen: list[int]) -> Names:
            return tuple(names[index] for index in chosen) if names else ()

        return {
            "pins": pick(self.pins, operations),
            "job_columns": {header: pick(cells, jobs) for header, cells in self.job_columns.items()},
            "step_columns": {header: pick(cells, operations) for header, cells in self.step_columns.items()},
        }
