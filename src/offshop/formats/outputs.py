"""What an output may replace: only an earlier file of its own kind, and never an input or a plant's table."""

from collections.abc import Iterable
from pathlib import Path

from offshop.formats.kinds import Kind
from offshop.formats.plant.folders import require_no_table
from offshop.shop import InputError
from offshop.support.files import PathLike, paths_among, require_writable


def require_output(path: PathLike, kind: Kind, inputs: Iterable[object] = ()) -> None:
    """Refuses a path at which saving a file of this kind would fail, lose something or change a plant.

    `inputs` is all that the same command reads; what is no path among them is passed over.
    """
    target, sources = Path(path), paths_among(inputs)
    require_writable(target, sources)
    require_no_table(target, [source for source in sources if source.is_dir()])
    if target.exists() and target.stat().st_size and not kind.recognises(target):
        raise InputError(f"cannot write {path}: the file there is not {kind.name}; choose another name, or delete it")
