"""The longest path after a move, estimated from heads and tails in constant time.

A stretch of operations on a machine is summed up in four numbers, and two stretches join without being walked again.
"""

from typing import NamedTuple

from offshop.dispatch.compiling import inlined
from offshop.search.tabu.graph import Graph
from offshop.search.tabu.paths import Paths


class Stretch(NamedTuple):
    """The longest paths through a stretch, by whether they enter and leave it along the machine or along a job."""

    machine_to_machine: int
    job_to_machine: int
    machine_to_job: int
    job_to_job: int


@inlined
def stretch_of(graph: Graph, paths: Paths, node: int) -> Stretch:
    head, duration, tail = (
        graph.end[graph.job_before[node]],
        graph.duration[node],
        paths.rest[graph.job_after[node]],
    )
    return Stretch(duration, head + duration, duration + tail, head + duration + tail)


@inlined
def join(first: Stretch, second: Stretch) -> Stretch:
    return Stretch(
        first.machine_to_machine + second.machine_to_machine,
        max(first.job_to_machine + second.machine_to_machine, second.job_to_machine),
        max(first.machine_to_job, first.machine_to_machine + second.machine_to_job),
        max(first.job_to_job, second.job_to_job, first.job_to_machine + second.machine_to_job),
    )


@inlined
def longest_through(graph: Graph, paths: Paths, stretch: Stretch, first: int, last: int) -> int:
    """Finds the longest path through a stretch, if it took the place of the nodes from `first` to `last`."""
    head, tail = graph.end[graph.before[first]], paths.rest[graph.after[last]]
    return max(
        stretch.job_to_job,
        head + stretch.machine_to_job,
        stretch.job_to_machine + tail,
        head + stretch.machine_to_machine + tail,
    )
