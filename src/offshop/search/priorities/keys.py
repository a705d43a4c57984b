"""Keys for the quick dispatcher: first guesses, and the random changes that the evolution strategy tries."""

from collections.abc import Sequence

import numpy as np

from offshop.dispatch.shop_arrays import Floor
from offshop.search.priorities.dispatching import FACTORS
from offshop.search.priorities.pins import pinned_work
from offshop.shop import NO_DUE, Shop, Trait
from offshop.support.arrays import Floats, Ints

# The first changes to one operation's key, in median durations. It is also about how long a machine will wait.
STEP = 0.12
FIRST_SPREAD = 3.5  # of a first guess, in steps
CLOSE_SPREAD = 14.0  # of a plan that is worth following closely
# Changes that many operations share show their effect sooner. These are their sizes, in steps.
BY_PRODUCT, BY_MACHINE, BY_FEATURE, BY_FACTOR = 1.0, 1.0, 0.3, 0.4
LONGEST_RUN = 10  # median durations; more is mostly outside work, which holds nobody up


class KeyChanges:
    def __init__(self, shop: Shop, floor: Floor, seed: int, trials: float) -> None:
        """With few trials for the shop's size, changes to single orders and operations are only noise, and shrink."""
        self._rng, operations = np.random.default_rng(seed), floor.operations
        duration = operations["shortest"].astype(float)
        median = np.median(duration) or floor.unit
        self._step, self._product = STEP * median, _products(shop)
        self._machine = shop.option_machine[shop.first_option[:-1]]
        self._own = min(np.sqrt(trials / shop.operations / 10), 1)
        job = floor.jobs[operations["job"]]
        self._tail, weight = operations["tail"].astype(float), job["weight"] + 1e-3
        is_due = job["due"] < NO_DUE // 2
        self._due = np.where(is_due, job["due"], job["due"][is_due].max(initial=0) + self._tail.max()).astype(float)
        work = np.bincount(self._product, np.minimum(duration, LONGEST_RUN * median))[self._product] + 1
        self._dearness = np.log(work / weight)
        attended = (shop.option_attended + shop.option_setup)[shop.first_option[:-1]]
        features = (self._dearness, np.log(weight), self._tail, np.log1p(duration), np.log(attended + 10), self._due)
        self._features = np.array([*map(_standard, features)])
        self._before_pins = np.zeros(shop.operations)
        if Trait.PINS in shop.traits:
            self._before_pins[shop.option_operation[pinned_work(shop)[0]]] = 1
            self._features = np.vstack((self._features, self._before_pins / BY_FEATURE))

    def first_guesses(self, starts: Sequence[Floats | Ints], model: Ints | None) -> Floats:
        """Makes rows of keys: from start times, and from slack mixed in several ways with work over weight.

        The start times of a `model` are known to be better than any of these, and replace them.
        """
        slack, dearness = _standard(self._due - self._tail), _standard(self._dearness)
        guesses = [*starts, *(slack + share * dearness for share in (0, 0.25, 0.5, 1, 2)), -self._tail, dearness]
        rows = FIRST_SPREAD * self._step * np.array([*map(_standard, guesses)])
        if model is not None:
            rows = CLOSE_SPREAD * self._step * _standard(model)[None]
        if self._before_pins.any():  # the same with a head start for the work that leads to pins, and a long one
            rows = np.vstack([rows - lead * self._step * self._before_pins for lead in (0, 2, 8, 32)])
        return np.hstack((rows, np.zeros((len(rows), FACTORS))))

    def draw(self, count: int) -> Floats:
        def normal(columns: int) -> Floats:
            return self._rng.standard_normal((count, columns))

        changes = self._own * (normal(len(self._tail)) + BY_PRODUCT * normal(self._product.max() + 1)[:, self._product])
        changes += BY_MACHINE * normal(self._machine.max() + 1)[:, self._machine]
        changes += BY_FEATURE * np.einsum("tf,fo->to", normal(len(self._features)), self._features)
        return np.hstack((self._step * changes, BY_FACTOR * normal(FACTORS)))


def _products(shop: Shop) -> Ints:
    """Gives each operation the number of the order that it ends up in, which for a component is a parent."""
    if not len(shop.arcs):
        return shop.operation_job
    place = np.argsort(shop.precedence.order)
    last = shop.precedence.backward(place, np.zeros(len(shop.precedence.arcs), np.int64))
    return shop.operation_job[shop.precedence.order[last]]


def _standard(values: Floats | Ints) -> Floats:
    return (values - values.mean()) / (values.std() or 1)
