"""A file's bytes and text."""

from pathlib import Path

from offshop.shop import InputError
from offshop.support.limits import MAX_FILE_BYTES

# Among all code pages, the few accents of a short table would be guessed differently from file to file.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            # A pipe has no size, so the read is bounded as well.
            if path.stat().st_size > MAX_FILE_BYTES or len(data := file.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
                raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    return data


def decode(data: bytes, place: object) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{place}, line 1: this is not text in UTF-8, UTF-16 or Windows-1252")
    return text.lstrip("\ufeff").rstrip("\x1a")


def parse_json(text: str, place: object) -> object:
    import json

    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{place}, line {error.lineno}: damaged JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{place}, line 1: the JSON is nested too deeply or holds an endless number") from None


def is_json(text: str) -> bool:
    opening = "".join(text[:1000].split())
    return opening.startswith(("{", "[{", "[[", "[]"))


def shown(value: object) -> str:
    """A value as messages quote it."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listing(names: list[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
