"""The trainer: resuming, keeping the best, and refusing bad settings."""

import json
import subprocess
import sys
import time

import numpy as np
import pytest
import torch

import offshop
from offshop.learn import feed, simulation
from offshop.learn.algorithms.bc import Bc
from offshop.learn.errors import DivergedError
from offshop.shop import InputError


def interrupt_at(update):
    def progress(task, done, total, remark):
        if task == "training" and done == update:
            raise KeyboardInterrupt

    return progress


def assert_same(first, second):
    assert first.weights.keys() == second.weights.keys()
    for name, weight in first.weights.items():
        assert weight.tobytes() == second.weights[name].tobytes(), name


def log_of(out):
    lines = [json.loads(line) for line in out.with_name(f"{out.name}.jsonl").read_text().splitlines()]
    return [line | {"seconds": None} for line in lines]


@pytest.mark.parametrize(
    "settings",
    [
        {"algorithm": "cdqac", "keep": "best"},
        {"algorithm": "cdqac", "encoder": "dan"},
        {"algorithm": "cdqac", "optimiser": "soap"},
        {"algorithm": "td3-awr"},  # draws noise
        {"algorithm": "offline-ld-sac"},  # learns a temperature
        {"algorithm": "ppo", "generator": "sd2", "jobs": 3, "machines": 3, "parallel_shops": 2, "epochs": 1},
    ],
    ids=lambda settings: "-".join(map(str, settings.values())),
)
def test_a_resumed_run_equals_an_unbroken_one_across_chunks(data, brief, tmp_path, monkeypatch, settings):
    monkeypatch.setattr(feed, "CHUNK_STATES", 100)
    monkeypatch.setattr(feed, "DRAWS_PER_CHUNK", 3 * brief["batch"])  # borders fall between checkpoints
    source = None if settings["algorithm"] == "ppo" else data
    settings = brief | {"keep": "last"} | settings
    whole = offshop.train(source, out=tmp_path / "whole", **settings)
    for update in (6, 11):
        with pytest.raises(KeyboardInterrupt):
            offshop.train(source, out=tmp_path / "broken", resume=True, progress=interrupt_at(update), **settings)
    numbers = []
    resumed = offshop.train(
        source,
        out=tmp_path / "broken",
        resume=True,
        progress=lambda _, done, *__: numbers.append(done),
        **settings,
    )
    assert numbers == [9, 10, 11, 12]
    assert_same(whole, resumed)
    assert log_of(tmp_path / "whole") == log_of(tmp_path / "broken")
    assert not (tmp_path / "broken.checkpoint").exists()


def test_a_killed_command_resumes_to_the_same_policy(data, tmp_path):
    data.save(source := tmp_path / "data.parquet")
    out, settings = tmp_path / "p.safetensors", {"updates": 50, "batch": 8, "validate_every": 10}
    settings |= {"validation_shops": 2, "keep": "last"}
    command = [sys.executable, "-c", "from offshop.cli import main; main()", "train", source, "--out", out]
    options = [f"--set={name}={value}" for name, value in settings.items()]
    with subprocess.Popen([*command, "--device=cpu", *options]) as process:
        while process.poll() is None and not out.with_name(f"{out.name}.checkpoint").exists():
            time.sleep(0.01)
        process.kill()
    assert out.exists() or out.with_name(f"{out.name}.checkpoint").exists()
    resumed = offshop.train(source, out=out, resume=True, device="cpu", **settings)
    assert_same(resumed, offshop.train(data, device="cpu", **settings))


def test_a_checkpoint_of_another_run_is_refused(data, brief, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        offshop.train(data, out=tmp_path / "p", progress=interrupt_at(5), **brief)
    with pytest.raises(InputError, match="another run, in which seed was 0"):
        offshop.train(data, out=tmp_path / "p", resume=True, seed=1, **brief)
    with pytest.raises(InputError, match="another run, in which data was"):
        offshop.train(offshop.Dataset(data.logs[1:], origin=data.origin), out=tmp_path / "p", resume=True, **brief)


@pytest.mark.parametrize(("keep", "kept", "shown"), [("best", 1, [8, 3, 4]), ("last", 2, [12, 4, 4])])
def test_the_best_or_the_last_validated_actor_is_kept(data, brief, monkeypatch, keep, kept, shown):
    validated = []
    monkeypatch.setattr(
        simulation.Validation,
        "gap",
        lambda _, policy: validated.append(policy) or (5, 3, 4)[len(validated) - 1],
    )
    policy = offshop.train(data, keep=keep, **brief)
    assert_same(policy, validated[kept])
    assert [policy.training[name] for name in ("best_update", "best_gap", "final_gap")] == shown


@pytest.mark.parametrize(
    ("start", "label"), [("offline", "logged schedules"), ("refined", "the simulator, then logged schedules")]
)
def test_a_policy_inherits_what_its_start_learned_from(data, brief, tmp_path, start, label):
    for generation in ("child", "grandchild"):
        policy = offshop.train(data, start_from=start, out=tmp_path / f"{generation}.safetensors", **brief)
        assert policy.training["learned_from"] == label
        start = str(tmp_path / f"{generation}.safetensors")


def test_seeds_differ_and_the_callers_torch_is_left_alone(data, brief):
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    first, second = (offshop.train(data, seed=seed, **brief).weights for seed in (0, 1))
    assert not any(np.array_equal(first[name], second[name]) for name in first)
    assert state.equal(torch.get_rng_state()) and threads == torch.get_num_threads()


def test_a_loss_that_is_not_finite_ends_the_run(data, brief, monkeypatch):
    monkeypatch.setattr(Bc, "update", lambda *_: {"actor_loss": torch.tensor(float("nan"))})
    with pytest.raises(DivergedError, match="diverged by update 4"):
        offshop.train(data, algorithm="bc", **brief)


def test_keywords_outrank_the_config_file(data, brief, tmp_path):
    (tmp_path / "c.toml").write_text("delay = 2\nseed = 5\nhidden = [8]")
    policy = offshop.train(data, config=tmp_path / "c.toml", seed=6, **brief)
    assert (policy.training["settings"]["delay"], policy.training["settings"]["seed"], policy.hidden) == (
        2,
        6,
        (8,),
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algorithm": "dqn"}, "unknown algorithm 'dqn'; choose from cdqac, bc"),
        ({"encoder": "gnn"}, "unknown encoder 'gnn'; choose from compact, dan"),
        ({"preset": "huge"}, "unknown preset 'huge'"),
        ({"generator": "sd3"}, "unknown generator 'sd3'"),
        ({"updates": 0}, "updates = 0"),
        ({"batch": 2.5}, "batch = 2.5"),
        ({"actor_rate": float("nan")}, "actor_rate = nan"),
        ({"window": 2}, "window = 2"),
        ({"reward": "sparse"}, "reward = 'sparse'.*early-endings"),
        ({"algorithm": "bc", "delay": 1}, "delay = 1.*bc takes"),
        ({"algorithm": "ppo"}, "ppo learns in the simulator, and takes no dataset"),
        ({"objective": "tardiness"}, "has no due dates"),
        ({"objective": "tardiness", "encoder": "dan"}, "DAN has no features for due dates"),
        ({"device": "tpu"}, "device 'tpu' is not available"),
        ({"resume": True}, "resume needs `out`"),
        ({"config": "absent.toml"}, "absent.toml"),
        ({"start_from": "absent"}, "policy 'absent' is neither a file"),
    ],
)
def test_bad_settings_name_the_cause(data, brief, settings, message):
    with pytest.raises(InputError, match=message):
        offshop.train(data, **brief | settings)


def test_data_without_a_choice_is_refused(brief):
    with pytest.raises(InputError, match="no choice to learn from"):
        offshop.train(offshop.collect(offshop.Shop.from_jobs([[{0: 3}, {1: 2}]])), **brief)
