import numpy as np
import pytest
from shops import random_plant, random_shop

from offshop.data.collect import collect
from offshop.data.generators import generate
from offshop.data.rewards import with_reward
from offshop.data.transitions import Process, Transitions, compact_trace, dan_trace
from offshop.dispatch.potentials import POTENTIALS
from offshop.dispatch.timing import timed
from offshop.shop import Objective, Shop


def rewards(trace):
    return Transitions.join([trace]).reward


@pytest.fixture(scope="module")
def traces():
    (log,) = collect(generate("sd1"), schedules=2, window=0).logs
    return [compact_trace(log.shop, decisions, Process("makespan", 0, "job-bound")) for decisions in log.decisions]


@pytest.mark.parametrize(
    ("potential", "expected"),
    [("partial-makespan", [-2, -4, -4]), ("job-bound", [0, -2, -4]), ("shop-bound", [0, 0, 0])],
)
def test_rewards_of_a_small_shop(potential, expected):
    # Four jobs share a machine. The last has no choice, so its step joins the one before.
    shop = Shop.from_jobs([[{0: 2}], [{0: 4}], [{0: 1}], [{0: 3}]])
    trace = compact_trace(shop, np.arange(4), Process("makespan", 0, potential))
    np.testing.assert_allclose(rewards(trace) * trace.unit, expected)


@pytest.mark.parametrize("window", [0, 0.5])
@pytest.mark.parametrize(
    ("replay", "potential"),
    [*((compact_trace, each) for each in POTENTIALS), *((dan_trace, each) for each in POTENTIALS[:3])],
)
def test_rewards_sum_to_the_first_potential_minus_the_objective(replay, potential, window):
    objective, with_choices = "tardiness" if potential == "tardiness" else "makespan", 0
    for seed in range(16):
        shop = random_plant(seed) if seed % 2 or objective == "tardiness" else random_shop(seed)
        for decisions in collect(shop, schedules=2, window=1, objective=objective).logs[0].decisions:
            trace = replay(shop, decisions, Process(objective, window, potential))
            cost = Objective.of(shop, objective).value(timed(shop, decisions))
            cost /= shop.weight.mean() if objective == "tardiness" else 1
            assert rewards(trace).sum() * trace.unit == pytest.approx(trace.visits["potential"][0] - cost, abs=1e-6)
            with_choices += len(trace.visits) > 2
    assert with_choices > 10


def test_final_pays_the_whole_reward_at_the_last_step(traces):
    dense, final = rewards(traces[0]), rewards(with_reward(traces[0], "final", (0, 0)))
    np.testing.assert_allclose(final, [0] * (len(dense) - 1) + [dense.sum()])
    np.testing.assert_array_equal(rewards(traces[0]), dense)


def test_sign_replaces_each_negative_reward_by_minus_one(traces):
    dense = rewards(traces[0])
    assert 0 < (dense < 0).sum() < len(dense)
    np.testing.assert_allclose(rewards(with_reward(traces[0], "sign", (0, 0))), -1.0 * (dense < 0))


def test_early_endings_cut_all_of_a_shops_episodes_at_one_geometric_step(traces):
    cuts = []
    for shop in range(300):
        ended = [with_reward(trace, "early-endings", (0, shop)) for trace in traces]
        steps = [each.visits["step"] for each in ended]
        if all(len(each.visits) < len(trace.visits) for each, trace in zip(ended, traces, strict=True)):
            assert max(each[-2] for each in steps) < min(each[-1] for each in steps)
        cuts.append(steps[0][-1])
    assert np.mean(cuts) == pytest.approx(10, abs=1.5)
    short = Transitions.join(ended[:1])
    np.testing.assert_array_equal(short.reward, rewards(traces[0])[: len(short)])
    assert short.left[-1] == 1 and [len(table) for table in short.tables] == [first[-1] for first in short.first_row]
