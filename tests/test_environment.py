from dataclasses import replace

import numpy as np
import pytest
from shops import random_plant, random_shop, random_works

from offshop.data.transitions import Process, compact_trace
from offshop.shop import Clock, InputError, Objective, Shop, violations

pytest.importorskip("gymnasium")
from gymnasium.utils.env_checker import check_env

from offshop.environment import ShopEnv

SMALL = Shop.from_jobs([[{0: 3}, {1: 2}], [{0: 1, 1: 4}]])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{"shop": SMALL}, {"generator": "mix"}, {"generator": "plant"}])
def test_it_passes_gymnasiums_check(options):
    check_env(ShopEnv(**options), skip_render_check=True)


def test_an_episode_worked_out_by_hand():
    env = ShopEnv(SMALL, window=0, potential="partial-makespan")
    assert env.reset()[1]["action_mask"].tolist() == [True, False, True, True]
    steps = [env.step(action) for action in (2, 0, 1)]
    assert [(reward, ended) for _, reward, ended, *_ in steps] == [(-1, False), (-3, False), (-2, True)]
    assert env.schedule().start.tolist() == [1, 4, 0]


@pytest.mark.parametrize("potential", ["shop-bound", "job-bound", "partial-makespan", "tardiness"])
def test_rewards_sum_to_the_first_potential_minus_the_objective(potential):
    options = (
        {"objective": potential} if potential == "tardiness" else {"objective": "makespan", "potential": potential}
    )
    for seed in range(12):
        shop = random_plant(seed) if seed % 2 or potential == "tardiness" else random_shop(seed)
        env = ShopEnv(replace(shop, clock=Clock(10)), **options)
        first, total = env.reset(seed=seed)[1]["potential"], 0.0
        for _ in range(shop.operations):
            _, reward, ended, _, info = env.step(env.np_random.choice(np.flatnonzero(env.action_masks())))
            total += reward
        assert ended and not info["action_mask"].any() and not violations(env.schedule())
        assert total == pytest.approx(first - Objective.of(shop, env.objective).value(env.schedule()) / 10)


@pytest.mark.parametrize("generator", ["sd1", "plant"])
def test_observations_are_the_features_that_training_sees(generator):
    env, seen = ShopEnv(generator=generator), []
    observation, _ = env.reset(seed=0)
    while (mask := env.action_masks()).any():
        assert not observation[~mask].any()
        seen += observation[mask].tolist() * int(mask.sum() > 1)
        observation, *_ = env.step(np.flatnonzero(mask)[-1])
    schedule = env.schedule()
    process = Process(env.objective, 0.5, "tardiness" if generator == "plant" else "shop-bound")
    (rows,) = compact_trace(env.shop, schedule.options()[schedule.rank.argsort()], process, False).tables
    np.testing.assert_allclose(np.sort(seen, axis=0), np.sort(rows, axis=0), atol=1e-5)


@pytest.mark.parametrize("action", [1, -1, 4, 2.5, None])
def test_an_illegal_action_leaves_the_state_whole(action):
    env = ShopEnv(SMALL, window=0, illegal_reward=-7)
    before, first = env.reset()
    after, reward, ended, truncated, info = env.step(action)
    assert (reward, ended, truncated, info["illegal"], info["potential"]) == (
        -7,
        False,
        False,
        True,
        first["potential"],
    )
    np.testing.assert_array_equal(before, after)
    assert not any(env.step(legal)[4]["illegal"] for legal in (2, 0, 1))
    assert env.step(0)[1:3] == (-7, True) and env.schedule().makespan == 6


def test_each_reset_generates_a_shop_and_a_seed_repeats_them():
    env, durations = ShopEnv(generator="jsp"), []
    for seed in (0, None, 0, None):
        env.reset(seed=seed)
        durations.append(env.shop.option_duration.tolist())
    assert durations[:2] == durations[2:] and durations[0] != durations[1]


def test_an_unfinished_episode_has_no_schedule():
    with pytest.raises(InputError, match="has not ended"):
        ShopEnv(SMALL).schedule()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objective": "tardiness"}, "no due dates"),
        ({"potential": "bound"}, "unknown potential 'bound'"),
        ({"generator": "sd3"}, "unknown generator"),
        ({"window": -1}, "window must be"),
        ({"shop": Shop.from_jobs([[{0: 1}]] * 100, machines=5000)}, "jobs times machines"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        ShopEnv(**options)


@pytest.mark.parametrize("objective", ["makespan", "tardiness"])
def test_it_plays_shops_that_use_the_whole_model(objective):
    for seed in range(40):
        env = ShopEnv(shop := random_works(seed), objective=objective)
        first, total = env.reset(seed=seed)[1]["potential"], 0.0
        for _ in range(shop.operations):
            observation, reward, ended, *_ = env.step(env.np_random.choice(np.flatnonzero(env.action_masks())))
            total += reward
            assert observation in env.observation_space
        assert ended and not violations(env.schedule())
        assert total == pytest.approx(first - Objective.of(shop, objective).value(env.schedule()), abs=1e-6), seed
