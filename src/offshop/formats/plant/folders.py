"""Keeping a plant's folder safe from what offshop writes.

Outputs stay clear of its tables. Where offshop writes the tables itself, it leaves a checksum of each file, and
later touches only those that still match.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from offshop.formats.cells.table import key
from offshop.formats.plant.sources import KINDS, OTHER_DATA_SUFFIXES, SUFFIXES, folder_files
from offshop.shop import InputError
from offshop.support.files import PathLike, real_path, replacing, replacing_together, require_writable

CHECKSUMS = ".offshop-checksums.json"


def table_kind(name: str) -> str | None:
    """Says which table a sheet, or a file without its suffix, is taken for."""
    return KINDS.get(key(name))


def require_no_table(target: Path, read_folders: list[Path]) -> None:
    """Refuses an output that is a table of a plant's folder, or would change how that folder is read."""
    for folder in read_folders:
        require_writable(target, _tables(folder))  # a table may be a link to a file elsewhere
    for file in (target, real_path(target)):
        is_table = file.suffix.lower() in SUFFIXES
        if not (is_table or file.suffix.lower() in OTHER_DATA_SUFFIXES) or not file.parent.is_dir():
            continue
        is_read = any(map(file.parent.samefile, read_folders))
        if not (kind := table_kind(file.stem)) and not is_read:
            continue
        others = [other.name for other in folder_files(file.parent) if other.name != file.name]
        has_operations = any(table_kind(Path(name).stem) == "operations" for name in others)
        if kind and (is_read or has_operations):
            raise InputError(
                f"cannot write {target}: it would be read as the {kind} table of the plant in {file.parent}; "
                "choose another name"
            )
        if is_table and is_read and len(others) == 1 and not has_operations:
            raise InputError(
                f"cannot write {target}: {others[0]} is read only as the one table in {file.parent}; "
                f"choose another folder, or rename it to operations{Path(others[0]).suffix}"
            )


def require_own_folder(folder: PathLike, more: Iterable[str] = (), inputs: Iterable[object] = ()) -> None:
    """Refuses a folder unless its tables, and the files named in `more`, are absent or as offshop wrote them."""
    folder, inputs = Path(folder), list(inputs)
    require_writable(folder / CHECKSUMS)
    _require_unchanged(folder, [*_tables(folder), *(folder / name for name in more)], inputs)


@contextmanager
def replacing_tables(folder: PathLike) -> Iterator[None]:
    """Replaces together the files that the block writes in a folder, and removes the tables that it did not write."""
    require_own_folder(folder)
    home = real_path(folder)
    with replacing_together() as changes:
        yield
        # An earlier shop's table would be read as part of this one.
        changes |= {table: None for table in _tables(home) if real_path(table) not in changes}
        _require_unchanged(Path(folder), changes)
        checksums = _checksums(home) | {_name(home, file): new and _checksum(new) for file, new in changes.items()}
        with replacing(home / CHECKSUMS) as scratch:
            scratch.write_text(json.dumps({name: value for name, value in checksums.items() if value}, indent=1))


def _tables(folder: Path) -> list[Path]:
    return [file for file in folder_files(folder) if table_kind(file.stem)] if folder.is_dir() else []


def _require_unchanged(folder: Path, files: Iterable[Path], inputs: Iterable[object] = ()) -> None:
    checksums, foreign = _checksums(folder), []
    for file in files:
        require_writable(file, inputs)
        if file.exists() and checksums.get(_name(folder, file)) != _checksum(file):
            foreign.append(_name(folder, file))
    if foreign:
        raise InputError(
            f"cannot write in {folder}: it holds files that were changed or that offshop is not known to have "
            f"written: {', '.join(foreign)}; choose another folder, or move them out of this one"
        )


def _name(folder: Path, file: Path) -> str:
    home, target = real_path(folder), real_path(file)
    return (target.relative_to(home) if target.is_relative_to(home) else target).as_posix()


def _checksums(folder: Path) -> dict[str, str | None]:
    try:
        return dict(json.loads((folder / CHECKSUMS).read_bytes()))
    except (OSError, TypeError, ValueError):  # then no file is known to be ours
        return {}


def _checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
