"""Parquet tables that carry their kind, format version and provenance."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from decayflow.errors import InputError
from decayflow.files import atomic

FORMAT_VERSIONS = {"chunk": 1, "selected": 1, "dataset": 1, "scores": 1}
METADATA_KEY = "decayflow"


def encode_metadata(kind: str, metadata: dict[str, Any]) -> dict[str, str]:
    stamped = {**metadata, "kind": kind, "format_version": FORMAT_VERSIONS[kind]}
    return {METADATA_KEY: json.dumps(stamped)}


def write_table(path: str | Path, table: pa.Table, kind: str, metadata: dict[str, Any]) -> None:
    stamped = table.replace_schema_metadata(encode_metadata(kind, metadata))
    with atomic(path) as partial:
        pq.write_table(stamped, partial, compression="zstd", row_group_size=65_536)


def read_metadata(path: str | Path, kind: str) -> dict[str, Any]:
    """The metadata of a table, which must be of `kind` and no newer than this release."""
    try:
        stored = pq.read_metadata(path).metadata or {}
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(f"{path}: cannot be read as Parquet: {error}") from None
    metadata: dict[str, Any] = json.loads(stored.get(METADATA_KEY.encode(), "{}"))
    if metadata.get("kind") != kind:
        raise InputError(f"{path}: is not a decayflow {kind} table")
    if metadata["format_version"] > FORMAT_VERSIONS[kind]:
        raise InputError(f"{path}: was written by a newer decayflow; upgrade to read it")
    return metadata
