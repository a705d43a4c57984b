"""What every algorithm must do, on every encoder."""

from functools import cache
from itertools import product

import numpy as np
import pytest
import torch

import offshop
from offshop.data.dataset import Dataset, Log
from offshop.data.transitions import Transitions
from offshop.dispatch.timing import decisions_of, timed
from offshop.learn import simulation
from offshop.learn.algorithm import Online
from offshop.learn.algorithms import ALGORITHMS
from offshop.learn.batch import States
from offshop.learn.configuring import configure
from offshop.learn.encoders import ENCODERS
from offshop.shop import violations

SEED = 0  # under which no untrained actor is good by luck
OFFLINE = [name for name, algorithm in ALGORITHMS.items() if not issubclass(algorithm, Online)]
every_pair = pytest.mark.parametrize(("name", "encoder"), list(product(ALGORITHMS, ENCODERS)))


def makespans(log):
    return np.array([timed(log.shop, decisions).makespan for decisions in log.decisions])


def share_closed(policy, shops, random, best):
    episodes = ENCODERS[policy.encoder].episodes(policy, shops, 0.0, (0,))
    return (random - np.mean([placed["end"].max() for placed in episodes])) / (random - best)


@pytest.fixture(scope="module")
def learned(data):
    best = Dataset([Log(log.shop, log.decisions[[makespans(log).argmin()]], ("best",)) for log in data.logs])

    @cache
    def learn(name, encoder):
        settings = {"generator": "sd2", "jobs": 3, "machines": 5, "window": 0, "validation_shops": 2}
        if name in OFFLINE:
            # Cloning random schedules gives a random policy.
            source = best if name == "bc" else data
            settings |= {"updates": 48, "batch": 48}
            if name == "td3-awr":  # its actor steps rarely, and on a noisy gradient
                settings |= {"updates": 120, "delay": 2}
        else:
            source, settings = None, settings | {"updates": 8, "parallel_shops": 8 if name == "ppo" else 2}
        settings |= {"algorithm": name, "encoder": encoder, "keep": "last", "seed": SEED, "device": "cpu"}
        return offshop.train(source, **settings)

    return learn


@pytest.fixture(scope="module")
def unseen():
    """Other shops, with the mean makespan of random schedules and of the best of thirty."""
    logs = offshop.collect(generator="sd2", jobs=3, machines=5, count=20, schedules=30, window=0, seed=9).logs
    costs = [makespans(log) for log in logs]
    return [log.shop for log in logs], np.mean([*map(np.mean, costs)]), np.mean([*map(np.min, costs)])


@every_pair
def test_it_closes_most_of_the_distance_from_random_schedules_to_the_best_of_them(learned, unseen, name, encoder):
    assert share_closed(learned(name, encoder), *unseen) > 0.7


@every_pair
def test_it_did_not_start_that_well(unseen, name, encoder):
    torch.manual_seed(SEED)
    untrained = ALGORITHMS[name](configure({"algorithm": name, "encoder": encoder, "window": 0}, {}), ENCODERS[encoder])
    assert share_closed(untrained.policy(), *unseen) < 0.4


@every_pair
def test_its_policy_saves_loads_and_solves(learned, unseen, tmp_path, name, encoder):
    policy, shop = learned(name, encoder), unseen[0][0]
    policy.save(tmp_path / "p.safetensors")
    loaded = offshop.Policy.load(tmp_path / "p.safetensors")
    assert (loaded.encoder, loaded.training["settings"]["algorithm"]) == (encoder, name)
    assert loaded.training["learned_from"] == ("logged schedules" if name in OFFLINE else "the simulator")
    for samples in (1, 3):
        first, second = (
            offshop.solve(shop, method="policy", policy=each, samples=samples).schedule for each in (policy, loaded)
        )
        assert not violations(second)
        np.testing.assert_array_equal(first.start, second.start)


@pytest.mark.parametrize("objective", ["makespan", "tardiness"])
@pytest.mark.parametrize("name", ["cdqac", "offline-ld-qrdqn", "ppo"])
def test_the_compiled_actor_agrees_with_torch(name, objective):
    config = configure({"algorithm": name, "objective": objective, "hidden": (20, 7)}, {})
    encoder, shop = ENCODERS["compact"], offshop.generate("plant", 12, 4)[0]
    torch.manual_seed(0)
    algorithm = ALGORITHMS[name](config, encoder)
    policy = algorithm.policy()
    (placed,) = encoder.episodes(policy, [shop], 0.0, (0,))
    played = Transitions.join([encoder.trace(shop, decisions_of(placed), config.process, True)])
    with torch.no_grad():
        log_policy = algorithm.actor(States.take(played, np.arange(len(played)), torch.device("cpu"))).numpy()
    assert len(played) > 20
    chosen = log_policy[np.arange(len(played)), played.action]
    np.testing.assert_allclose(chosen, log_policy.max(axis=1), atol=1e-5)


@pytest.mark.parametrize("name", OFFLINE)
def test_offline_updates_never_run_the_policy_in_the_simulator(data, brief, monkeypatch, name):
    def forbidden(*_):
        raise AssertionError("the policy ran outside validation")

    monkeypatch.setitem(ENCODERS, "compact", ENCODERS["compact"]._replace(episodes=forbidden))
    monkeypatch.setattr(simulation.Validation, "gap", lambda *_: 0.0)
    policy = offshop.train(data, algorithm=name, **brief)
    assert policy.training["best_update"] == 12  # of equal checkpoints, the latest is kept
    with pytest.raises(AssertionError, match="outside validation"):
        offshop.train(algorithm="ppo", **brief)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_it_trains_for_tardiness(brief, name):
    small = {"updates": 2, "jobs": 6, "machines": 3, "shops": 4}
    policy = offshop.train(algorithm=name, objective="tardiness", **brief | small)
    result = offshop.solve(offshop.generate("plant", 6, 3)[0], method="policy", policy=policy)
    assert policy.objective == result.objective == "tardiness"
