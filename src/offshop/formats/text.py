"""A file's bytes and text."""

from pathlib import Path

from offshop.shop import InputError
from offshop.support.limits import MAX_FILE_BYTES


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
    from ftfy import guess_bytes

    try:
        text = guess_bytes(data)[0]
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{place}, line 1: this is not text that can be read; save it as UTF-8")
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
    """Quotes a value for a message, cut short if it is long."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listing(names: list[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
