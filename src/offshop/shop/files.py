"""Writing a file so that a failure leaves the earlier one whole."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from offshop.shop.errors import InputError

PathLike = str | os.PathLike[str]


def require_writable(path: PathLike) -> None:
    """Refuses a target before long work is spent on what it should hold."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"cannot write {target}: it is a folder")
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
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            scratch.unlink()
