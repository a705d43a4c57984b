"""Datasets as Parquet files, with a row per shop."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from offshop.data.dataset import Dataset, Log
from offshop.formats.kinds import DATASET
from offshop.formats.outputs import require_output
from offshop.shop import Calendar, Clock, InputError, Labels, Shop
from offshop.support.files import PathLike, replacing, require_kind

KIND, FORMAT_VERSION = "offshop dataset", 1
SHOPS_PER_GROUP = 512

_WHOLE_ARRAYS = "first_operation first_option option_machine option_duration release due family setups"
_ARRAYS = dict.fromkeys(f"{_WHOLE_ARRAYS} setup_table available first_family".split(), pa.int64()) | {
    "weight": pa.float64()
}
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
        return Dataset(logs, logs[0].shop.objective(header["objective"]), header["origin"])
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
        "calendars": [(calendar.shifts, calendar.downtime) for calendar in shop.calendars],
        "labels": asdict(shop.labels),
        "scale": shop.clock.scale,
        "origin": shop.clock.origin and shop.clock.origin.isoformat(),
    }
    arrays = {name: getattr(shop, name).ravel() for name in _ARRAYS}
    return arrays | {
        "details": json.dumps(details),
        "sources": log.sources,
        "decisions": log.decisions.ravel(),
    }


def _logs(group: pa.RecordBatch) -> Iterator[Log]:
    columns = {name: group[name] for name in _SCHEMA.names}
    for row in range(len(group)):
        details = json.loads(columns["details"][row].as_py())
        arrays = {name: columns[name][row].values.to_numpy() for name in _ARRAYS}
        shop = Shop(
            **arrays | {"setups": arrays["setups"].reshape(details["setups_shape"])},
            machines=details["machines"],
            name=details["name"],
            calendars=tuple(Calendar(*spans) for spans in details["calendars"]),
            labels=Labels(**{kind: tuple(names) for kind, names in details["labels"].items()}),
            clock=Clock(details["scale"], details["origin"] and datetime.fromisoformat(details["origin"])),
        )
        decisions = np.array(columns["decisions"][row].values, np.int32).reshape(-1, shop.operations)
        yield Log(shop, decisions, tuple(columns["sources"][row].as_py()))
