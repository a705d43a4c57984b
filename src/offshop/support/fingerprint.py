"""Tells versions of the code apart, so that a stored measurement is never taken for that of newer code."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


@cache
def source_fingerprint(folder: Path = PACKAGE) -> str:
    """Returns a digest of the Python files and the policies in a folder and its subfolders."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".py", ".safetensors") and path.is_file():
            digest.update(path.relative_to(folder).as_posix().encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]
