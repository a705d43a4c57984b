import errno
import os

import numba
import pytest

from offshop.dispatch import kernel_cache


def doubled(number):
    return 2 * number


def run_afresh(number=21):
    """Returns the result, and whether it came from the cache, as in a new process."""
    dispatcher = numba.njit(doubled)
    dispatcher._cache = kernel_cache.KernelCache(doubled)
    return dispatcher(number), bool(dispatcher.stats.cache_hits)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 255]) + content[middle + 1 :]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda _: b"", lambda content: content[:-20], flipped])
def test_a_damaged_file_is_compiled_again_and_mended(tmp_path, suffix, damage):
    run_afresh()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [run_afresh(), run_afresh()] == [(42, False), (42, True)]


def test_the_code_for_another_signature_is_not_run(tmp_path):
    run_afresh(21), run_afresh(0.25)
    for_integers, for_floats = sorted(tmp_path.rglob("*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    assert run_afresh(0.25) == (0.5, False)


def test_a_cache_that_cannot_be_written_does_not_end_the_run(monkeypatch):
    def disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    kernel_cache._warn_once.cache_clear()
    monkeypatch.setattr(os, "replace", disk_full)
    with pytest.warns(UserWarning, match="NUMBA_CACHE_DIR"):
        assert run_afresh() == (42, False)
