"""Saved files: a failed write leaves the earlier files whole, and each file says what it is."""

import os
import shutil
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from offshop.support.errors import InputError

PathLike = str | os.PathLike[str]
Changes = dict[Path, Path | None]  # for each target, the scratch file that replaces it, or None to remove it

_pending: ContextVar[Changes | None] = ContextVar("pending", default=None)


def real_path(path: PathLike) -> Path:
    """Follows links. Unlike Path.resolve, it raises on no loop of them."""
    return Path(os.path.realpath(path))


def paths_among(sources: Iterable[object]) -> list[Path]:
    """Picks the existing files and folders from sources that may also be frames, objects or None."""
    paths = (source for source in sources if isinstance(source, str | os.PathLike))
    return [Path(path) for path in paths if os.path.exists(path)]  # noqa: PTH110 (Path.exists raises on a long name)


def require_writable(path: PathLike, inputs: Iterable[object] = ()) -> None:
    """Refuses a target that cannot or must not be replaced, before long work is spent on what it should hold."""
    with _naming_failures(path):
        if obstacle := _obstacle(Path(path), paths_among(inputs)):
            raise InputError(f"cannot write {path}: {obstacle}")


def _obstacle(path: Path, inputs: list[Path]) -> str | None:
    target = real_path(path)
    folder = next((parent for parent in target.parents if parent.exists()), None)
    if path.exists() and not path.is_file():
        return f"it is {'a folder' if path.is_dir() else 'not a regular file'}"
    if folder is None:
        return f"the drive {target.anchor} is not there"
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        return f"{folder} is not a writable folder"
    if not target.exists():
        return None
    if source := next(filter(target.samefile, inputs), None):
        return f"it would replace the input {source}; choose another name"
    if not target.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(target, os.W_OK):
        return "it is read-only; choose another name, or make it writable"
    return _held_open(target)


def _held_open(target: Path) -> str | None:
    """Says why a file seems open elsewhere, if it does: Windows locks it, and office programs put a mark beside it."""
    try:
        target.open("rb+").close()
    except PermissionError:
        return "it is open in another program, such as Excel; close it there, or choose another name"
    for mark in (f"~${target.name}", f".~lock.{target.name}#"):
        if os.path.lexists(target.with_name(mark)):
            return f"it is open in Excel or LibreOffice; close it there or, if nobody has it open, delete {mark}"
    return None


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a scratch path that takes the place of `path` once the block has succeeded."""
    require_writable(path)
    target = real_path(path)
    scratch = _scratch_beside(target)
    with replacing_together() as changes, _naming_failures(path):
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if target.is_file():
                shutil.copymode(target, scratch)
        except BaseException:
            _discard(scratch)
            raise
        _discard(changes.get(target))  # the same file was named twice
        changes[target] = scratch


@contextmanager
def replacing_together() -> Iterator[Changes]:
    """Holds back the files written in the block, and then replaces all of them or none. Blocks may nest."""
    if (changes := _pending.get()) is not None:
        yield changes
        return
    changes = {}
    token = _pending.set(changes)
    try:
        yield changes
        _apply(changes)
    finally:
        _pending.reset(token)
        _discard(*changes.values())


def _apply(changes: Changes) -> None:
    """Makes the changes, and takes back those already made if one fails."""
    # A single replacement is all or nothing by itself.
    spares = {target: _scratch_beside(target) for target in changes if len(changes) > 1 and target.exists()}
    done = []
    try:
        for target, spare in spares.items():
            with _naming_failures(target):
                _duplicate(target, spare)
        for target, scratch in changes.items():
            with _naming_failures(target):
                _put(scratch, target)
            done.append(target)
    except BaseException:
        # Taken out first, so that the spares outlive a failure to put them back.
        for target, earlier in [(target, spares.pop(target, None)) for target in done if len(changes) > 1]:
            _put(earlier, target)
        raise
    finally:
        _discard(*spares.values())


def _put(source: Path | None, target: Path) -> None:
    if source is None:
        target.unlink(missing_ok=True)
    else:
        source.replace(target)


def _duplicate(file: Path, spare: Path) -> None:
    try:
        spare.hardlink_to(file)
    except OSError:  # memory sticks and some network drives have no hard links
        shutil.copy2(file, spare)


def _scratch_beside(target: Path) -> Path:
    return target.with_name(f".{uuid.uuid4().hex}{target.suffix}")


def _discard(*scratches: Path | None) -> None:
    for scratch in filter(None, scratches):
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def _naming_failures(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def require_kind(path: PathLike, header: dict[str, Any], kind: str, version: int) -> None:
    """Checks what a saved file says of itself."""
    if header["kind"] != kind:
        raise InputError(f"{path}: holds an {header['kind']}, not an {kind}")
    if header["format_version"] > version:
        found = f"format version {header['format_version']}"
        raise InputError(f"{path}: has {found}, but this offshop reads up to {version}; upgrade offshop")
