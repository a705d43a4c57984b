"""The compiled simulator as a Gymnasium environment. It needs the `gym` extra."""

from typing import Any

import gymnasium
import numpy as np

from offshop.data.generators import generate
from offshop.data.transitions import as_matrix
from offshop.dispatch.features import COLUMNS, FEATURES, feature_count
from offshop.dispatch.potentials import POTENTIALS, TARDINESS
from offshop.dispatch.shop_arrays import floor_of
from offshop.dispatch.timing import schedule_of
from offshop.policy.episodes import WINDOW, policy_state
from offshop.policy.network import Singles
from offshop.policy.single_step import BEGIN, take_and_describe
from offshop.shop import InputError, Schedule, Shop, criterion_of
from offshop.support.arrays import Bools
from offshop.support.errors import require_range, unknown_name
from offshop.support.limits import MAX_SEED

MOST_ACTIONS = 250_000  # an observation has a row for each
Info = dict[str, Any]


class ShopEnv(gymnasium.Env[Singles, np.int64]):
    """Each step schedules one operation, of a given shop or of one that each reset generates.

    The action `job * machines + machine` runs that job's next operation on that machine; each parallel branch of
    a job counts as a job here. The legal actions
    are the candidates that a policy would choose among. An observation has a row for each action: the compact
    encoder's features if it is legal, and zeros if not.

    A reward is minus the growth of the potential, in the shop's units, so an episode's rewards sum to the
    first potential minus the objective. An illegal action changes nothing: it gives the same observation,
    `illegal_reward`, and `info["illegal"]`.
    """

    def __init__(
        self,
        shop: Shop | None = None,
        *,
        generator: str = "sd1",
        jobs: int = 10,
        machines: int = 5,
        objective: str | None = None,
        window: float = WINDOW,
        potential: str = "shop-bound",
        illegal_reward: float = 0.0,
    ) -> None:
        require_range("window", window, 0, 1)
        if potential not in POTENTIALS[:TARDINESS]:
            raise unknown_name("potential", potential, POTENTIALS[:TARDINESS])
        self._generated = (generator, jobs, machines) if shop is None else None
        self.shop = shop or generate(generator, jobs, machines)[0]
        self.objective = criterion_of(self.shop, objective)
        self._window, self._illegal_reward = float(window), float(illegal_reward)
        self._kind = TARDINESS if self.objective == "tardiness" else POTENTIALS.index(potential)
        actions, largest = len(floor_of(self.shop).jobs) * self.shop.machines, np.finfo(np.float32).max
        require_range("jobs times machines", actions, 1, MOST_ACTIONS)
        self._shape = (actions, feature_count(self.objective))
        self.action_space = gymnasium.spaces.Discrete(actions)
        self.observation_space = gymnasium.spaces.Box(-largest, largest, self._shape, np.float32)
        self._begin()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Singles, Info]:
        super().reset(seed=seed)
        if self._generated:
            self.shop = generate(*self._generated, seed=int(self.np_random.integers(MAX_SEED)))[0]
        self._begin()
        return self._observation(), self._info()

    def step(self, action: int | np.int64) -> tuple[Singles, float, bool, bool, Info]:
        legal = self.action_space.contains(action) and int(action) in self._options
        reward, before = self._illegal_reward, self._potential
        if legal:
            self._take(self._options[int(action)])
            reward = before - self._potential
        return self._observation(), reward, not self._options, False, self._info() | {"illegal": not legal}

    def action_masks(self) -> Bools:
        """Marks the actions that are legal now. This is the name that sb3-contrib's maskable algorithms call."""
        mask = np.zeros(self._shape[0], bool)
        mask[list(self._options)] = True
        return mask

    def schedule(self) -> Schedule:
        """Returns the schedule of the episode that has just ended."""
        if self._options:
            raise InputError("the episode has not ended, so there is no schedule yet")
        return schedule_of(self.shop, self._state.placed)

    def _begin(self) -> None:
        self._state = policy_state(self.shop, self.objective)
        self._rows = np.zeros(len(self._state.candidates), FEATURES)
        self._take(BEGIN)

    def _take(self, option: int) -> None:
        shop, state = self.shop, self._state
        ticks = take_and_describe(floor_of(shop), state, option, self._window, self._kind, self._rows)
        # The simulator scales weights to a mean of 1.
        weight = float(shop.weight.mean()) if self._kind == TARDINESS else 1.0
        self._potential = ticks * weight / shop.clock.scale
        pairs = state.candidates[: state.totals["candidates"][0]]
        actions = pairs["job"] * shop.machines + pairs["machine"]
        self._options: dict[int, int] = dict(zip(actions.tolist(), pairs["option"].tolist(), strict=True))

    def _observation(self) -> Singles:
        observation = np.zeros(self._shape, np.float32)
        observation[list(self._options)] = as_matrix(self._rows, len(self._options))[:, COLUMNS[self.objective]]
        return observation

    def _info(self) -> Info:
        return {"action_mask": self.action_masks(), "potential": self._potential}
