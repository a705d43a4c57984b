"""Reads XES, the XML format of process mining, as a table with a row for each event."""

import gzip
import io
import os
import zlib
from pathlib import Path
from xml.etree import ElementTree

from offshop.formats.cells.frames import frame_sheet
from offshop.formats.cells.sheet import Sheet
from offshop.formats.text import read_bytes
from offshop.shop import InputError
from offshop.support.limits import MAX_FILE_BYTES

AS_CSV = "export it again, or as CSV with a row for each event"


def is_xes(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith((".xes", ".xes.gz", ".xml"))


def xes_sheet(path: Path) -> Sheet:
    """Returns the events in the file's order. Each has its trace's attributes too, with the prefix `case:`."""
    rows = []
    try:
        for _, element in ElementTree.iterparse(io.BytesIO(_unpacked(path))):
            if _tag(element) == "trace":
                case = {f"case:{name}": value for name, value in _attributes(element).items()}
                rows += [case | _attributes(event) for event in element if _tag(event) == "event"]
                element.clear()
    except (ElementTree.ParseError, OSError, EOFError, zlib.error, LookupError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{path} cannot be read as XES ({error}); {AS_CSV}") from None
    if not rows:
        raise InputError(f"{path} holds no XES trace with events; {AS_CSV}")
    return frame_sheet(str(path), rows)


def _unpacked(path: Path) -> bytes:
    data = read_bytes(path)
    if path.suffix.lower() == ".gz":
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} unpacks to more than the limit of {MAX_FILE_BYTES // 2**20} MB")
    return data


def _tag(element: ElementTree.Element) -> str:
    """Returns the tag without its namespace, which only some programs write."""
    return element.tag.rpartition("}")[2]


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {child.attrib["key"]: child.get("value", "") for child in element if "key" in child.attrib}
