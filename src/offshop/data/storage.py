"""Datasets as Parquet files, with a row per shop."""

import json
from collections.abc import Iterator
from dataclasses import asdict, astuple
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from offshop.data.dataset import Dataset, Log
from offshop.formats.kinds import DATASET
from offshop.formats.outputs import require_output
from offshop.shop import Calendar, Clock, InputError, Labels, Shop, criterion_of
from offshop.shop.fields import is_default
from offshop.shop.model import ARRAY_FIELDS
from offshop.support.files import PathLike, replacing, require_kind

KIND, FORMAT_VERSION = "offshop dataset", 2
SHOPS_PER_GROUP = 512

# An array that holds only its default is stored empty, and one that a file lacks has its default.
_ARRAYS = {name: pa.from_numpy_dtype(described.dtype) for name, described in ARRAY_FIELDS.items()}
_SCHEMA = pa.schema(
    {name: pa.large_list(kind) for name, kind in _ARRAYS.items()}
    | {"details": pa.string(), "sources": pa.list_(pa.string()), "decisions": pa.large_list(pa.int32())}
)


def write_dataset(dataset: Dataset, path: PathLike) -> None:
    require_output(path, DATASET)
    header = {
        "kind": KIND,
        "format_version": FORMAT_VERSION,
        "objective": dataset.objective,
        "origin": dataset.origin,
    }
    schema = _SCHEMA.with_metadata({"offshop": json.dumps(header)})
    with (
        replacing(path) as scratch,
        pq.ParquetWriter(scratch, schema, compression="zstd", write_page_checksum=True) as writer,
    ):
        for first in range(0, len(dataset.logs), SHOPS_PER_GROUP):
            writer.write_table(
                pa.Table.from_pylist([*map(_row, dataset.logs[first : first + SHOPS_PER_GROUP])], schema)
            )


def read_dataset(path: PathLike) -> Dataset:
    if not Path(path).is_file():
        raise InputError(f"{path}: no such dataset file")
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            header = json.loads(file.schema_arrow.metadata[b"offshop"])
            require_kind(path, header, KIND, FORMAT_VERSION)
            logs = [log for group in file.iter_batches(SHOPS_PER_GROUP) for log in _logs(group)]
        return Dataset(logs, criterion_of(logs[0].shop, header["objective"]), header["origin"])
    except (pa.ArrowException, OSError, LookupError, TypeError, ValueError) as error:
        if isinstance(error, InputError) and str(error).startswith(str(path)):
            raise
        raise InputError(f"{path}: not a dataset file, or a damaged one ({error})") from error


def _row(log: Log) -> dict[str, Any]:
    shop = log.shop
    details = {
        "name": shop.name,
        "machines": int(shop.machines),
        "setups_shape": shop.setups.shape,
        "calendars": [astuple(calendar) for calendar in shop.calendars],
        "operator_calendars": [astuple(calendar) for calendar in shop.operator_calendars],
        "zone": shop.clock.zone,
        "warnings": shop.warnings,
        "aims": {"objective": shop.objective, "margin": shop.margin},
        "labels": asdict(shop.labels),
        "scale": shop.clock.scale,
        "origin": shop.clock.origin and shop.clock.origin.isoformat(),
        "fold": shop.clock.origin.fold if shop.clock.origin else 0,  # which pass of a repeated hour
        "offset": None if shop.clock.offset is None else shop.clock.offset.total_seconds(),
    }
    arrays: dict[str, Any] = {
        name: [] if is_default(getattr(shop, name)) else getattr(shop, name).ravel() for name in _ARRAYS
    }
    return arrays | {
        "details": json.dumps(details),
        "sources": log.sources,
        "decisions": log.decisions.ravel(),
    }


def _logs(group: pa.RecordBatch) -> Iterator[Log]:
    columns = {name: group[name] for name in group.schema.names}
    for row in range(len(group)):
        details = json.loads(columns["details"][row].as_py())
        arrays: dict[str, Any] = {
            name: columns[name][row].values.to_numpy(zero_copy_only=False) for name in _ARRAYS if name in columns
        }
        shapes = {"setups": details["setups_shape"], "arcs": (-1, 2), "skills": (-1, details["machines"])}
        shop = Shop(
            **arrays | {name: arrays[name].reshape(shape) for name, shape in shapes.items() if name in arrays},
            machines=details["machines"],
            name=details["name"],
            calendars=tuple(Calendar(*spans) for spans in details["calendars"]),
            operator_calendars=tuple(Calendar(*spans) for spans in details.get("operator_calendars", ())),
            labels=Labels(**_with_tuples(details["labels"])),
            warnings=tuple(details.get("warnings", ())),
            clock=_clock(details),
            **details.get("aims", {}),
        )
        decisions = np.array(columns["decisions"][row].values, np.int32).reshape(-1, shop.operations)
        yield Log(shop, decisions, tuple(columns["sources"][row].as_py()))


def _clock(details: dict[str, Any]) -> Clock:
    origin = details["origin"] and datetime.fromisoformat(details["origin"]).replace(fold=details.get("fold", 0))
    offset = None if details.get("offset") is None else timedelta(seconds=details["offset"])
    return Clock(details["scale"], origin, details.get("zone"), offset)


def _with_tuples(lists: dict[str, Any]) -> dict[str, Any]:
    return {name: _with_tuples(value) if isinstance(value, dict) else tuple(value) for name, value in lists.items()}
