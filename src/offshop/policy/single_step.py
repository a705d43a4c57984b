"""One step at a time, for a caller in Python that chooses among the candidates."""

from offshop.dispatch.candidates import find_candidates
from offshop.dispatch.compiling import Records, kernel
from offshop.dispatch.features import describe_candidates
from offshop.dispatch.potentials import TARDINESS, potential
from offshop.dispatch.shop_arrays import Floor
from offshop.dispatch.state import State
from offshop.dispatch.step import reset, step

BEGIN = -1  # in place of an option, starts the episode


@kernel
def take_and_describe(floor: Floor, state: State, option: int, window: float, kind: int, rows: Records) -> float:
    """Takes a candidate's option, writes the features of the next candidates, and returns the potential."""
    if option == BEGIN:
        reset(floor, state)
    else:
        step(floor, state, option)
    state.totals[0].candidates = 0
    if state.totals[0].jobs_left:
        find_candidates(floor, state, window)
        describe_candidates(floor, state, rows, kind == TARDINESS, False)
    return potential(floor, state, kind)
