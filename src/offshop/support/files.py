"""Saved files: a failed write leaves the earlier file whole, and each file says what it is."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from offshop.support.errors import InputError

PathLike = str | os.PathLike[str]
TABLES = ("operations", "jobs", "machines", "shifts", "downtime", "setups")  # the files of a plant's folder

_finished: ContextVar[dict[Path, Path] | None] = ContextVar("finished", default=None)  # targets, by scratch file


def require_writable(path: PathLike, inputs: Iterable[object] = ()) -> None:
    """Refuses a target before long work is spent on what it should hold, and one that is among the inputs."""
    target = Path(path)
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {target}: it is {'a folder' if target.is_dir() else 'not a regular file'}")
    for source in (Path(source) for source in inputs if isinstance(source, str | os.PathLike)):
        is_table = target.stem.lower() in TABLES and target.resolve().parent == source.resolve()
        if is_table or (target.exists() and source.exists() and target.samefile(source)):
            raise InputError(f"cannot write {target}: it would replace the input {source}; choose another name")
    folder = next(parent for parent in target.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {target}: {folder} is not a writable folder")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a scratch path that takes the place of `path` once the block has succeeded."""
    target = Path(path).resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if target.is_file():
            scratch.chmod(target.stat().st_mode)
        if (finished := _finished.get()) is None:
            scratch.replace(target)
        else:
            finished[scratch] = target
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if scratch not in (_finished.get() or ()):
            with suppress(OSError):
                scratch.unlink()


@contextmanager
def replacing_together() -> Iterator[None]:
    """No file written in this block takes its place before all are whole, so that old and new ones do not mix."""
    finished: dict[Path, Path] = {}
    token = _finished.set(finished)
    try:
        yield
        for scratch, target in finished.items():
            scratch.replace(target)
    finally:
        _finished.reset(token)
        for scratch in finished:
            scratch.unlink(missing_ok=True)


def require_kind(path: PathLike, header: dict[str, Any], kind: str, version: int) -> None:
    """Checks what a saved file says of itself."""
    if header["kind"] != kind:
        raise InputError(f"{path}: holds an {header['kind']}, not an {kind}")
    if header["format_version"] > version:
        found = f"format version {header['format_version']}"
        raise InputError(f"{path}: has {found}, but this offshop reads up to {version}; upgrade offshop")
