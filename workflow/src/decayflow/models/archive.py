"""Named arrays with one JSON document, in a plain .npz that needs no pickle."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from decayflow.errors import InputError
from decayflow.files import atomic
from decayflow.tables import METADATA_KEY

MODEL_FORMAT_VERSION = 1


def write_archive(path: Path, arrays: dict[str, Any], metadata: dict[str, Any]) -> None:
    document = np.frombuffer(json.dumps(metadata).encode(), np.uint8)
    with atomic(path) as partial:
        np.savez(partial, allow_pickle=False, **{**arrays, METADATA_KEY: document})


def read_archive(path: Path) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as stored:
            arrays = dict(stored)
        metadata = json.loads(arrays.pop(METADATA_KEY).tobytes())
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: cannot be read as a decayflow network: {error}") from None
    return arrays, metadata


def check_model_metadata(path: Path, metadata: dict[str, Any]) -> None:
    if metadata.get("kind") != "model":
        raise InputError(f"{path}: is not a decayflow model")
    if metadata["format_version"] > MODEL_FORMAT_VERSION:
        raise InputError(f"{path}: was written by a newer decayflow; upgrade to read it")
