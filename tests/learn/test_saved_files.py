"""Datasets, policies and checkpoints are read whole or refused with one message."""

import errno
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import offshop
from offshop.data import storage
from offshop.learn import checkpoint
from offshop.policy import policy as policy_module
from offshop.shop import InputError

KINDS = ("dataset", "policy", "checkpoint")


class Kind(NamedTuple):
    module: object
    save: Callable[[Path], None]
    load: Callable[[Path], object]  # gives what training or solving would depend on


@pytest.fixture
def kinds(data, learner):
    algorithm, batch = learner(algorithm="bc", hidden=(2,))
    algorithm.update(batch, 1)
    policy = algorithm.policy()
    run = checkpoint.TrainingRun({"seed": 0}, [{"update": 1, "gap": 2.0}], policy.weights)

    def load_checkpoint(path):
        loaded = checkpoint.load_checkpoint(path, algorithm, run.identity)
        return loaded.log, algorithm.policy().checksum()

    def load_dataset(path):
        loaded = offshop.Dataset.load(path)
        return loaded.fingerprint(), loaded.objective, loaded.origin

    return {
        "dataset": Kind(storage, offshop.Dataset(data.logs[:2], origin=data.origin).save, load_dataset),
        "policy": Kind(policy_module, policy.save, lambda path: offshop.Policy.load(path).checksum()),
        "checkpoint": Kind(checkpoint, lambda path: checkpoint.save_checkpoint(path, algorithm, run), load_checkpoint),
    }


@pytest.mark.parametrize("name", KINDS)
def test_truncated_and_foreign_files_are_refused(kinds, tmp_path, name):
    kinds[name].save(path := tmp_path / "saved")
    whole = path.read_bytes()
    for content in (b"", whole[:7], whole[: len(whole) // 2], whole[:-1], b"job,step\n1,2\n", b"\xff" * 99):
        path.write_bytes(content)
        with pytest.raises(InputError, match=r"saved: .*damaged"):
            kinds[name].load(path)


@pytest.mark.parametrize("name", KINDS)
def test_a_flipped_bit_is_refused_or_changes_nothing(kinds, tmp_path, name):
    kinds[name].save(path := tmp_path / "saved")
    whole, expected, refused = path.read_bytes(), kinds[name].load(path), 0
    for bit in np.random.default_rng(0).integers(8 * len(whole), size=150):
        flipped = bytearray(whole)
        flipped[bit // 8] ^= 1 << bit % 8
        path.write_bytes(flipped)
        try:
            assert kinds[name].load(path) == expected
        except InputError as error:
            assert str(error).startswith(str(path))
            refused += 1
    assert refused > 40


@pytest.mark.parametrize(("name", "other"), [(name, other) for name in KINDS for other in KINDS if name != other])
def test_a_file_of_another_kind_is_refused(kinds, tmp_path, name, other):
    kinds[other].save(tmp_path / "saved")
    message = "damaged" if "dataset" in (name, other) else f"holds an offshop {other}, not an offshop {name}"
    with pytest.raises(InputError, match=message):
        kinds[name].load(tmp_path / "saved")


@pytest.mark.parametrize(
    ("name", "version"), [*((name, "FORMAT_VERSION") for name in KINDS), ("policy", "FEATURE_VERSION")]
)
def test_a_newer_file_asks_for_an_upgrade(kinds, tmp_path, monkeypatch, name, version):
    with monkeypatch.context() as future:
        future.setattr(kinds[name].module, version, 99)
        kinds[name].save(tmp_path / "saved")
    with pytest.raises(InputError, match=r"version 99.*upgrade offshop"):
        kinds[name].load(tmp_path / "saved")


@pytest.mark.parametrize("name", KINDS)
def test_a_failed_write_leaves_the_earlier_file_whole(kinds, tmp_path, monkeypatch, name):
    def disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    kinds[name].save(path := tmp_path / "saved")
    os.utime(path, (0, 0))
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(InputError, match=r"cannot write .*saved: No space left"):
        kinds[name].save(path)
    assert path.stat().st_mtime == 0 and list(tmp_path.iterdir()) == [path]
