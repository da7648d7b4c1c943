"""One training, from a dataset to a folder of results."""

import platform
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from decayflow.errors import InputError
from decayflow.files import atomic, write_json, write_text
from decayflow.models.archive import MODEL_FORMAT_VERSION
from decayflow.models.inputs import Layout
from decayflow.models.settings import make_settings
from decayflow.tables import read_metadata, write_table
from decayflow.training.data import load_splits
from decayflow.training.outcome import Epoch, Outcome, Task

# Checkpoints, and the half-written files of a killed run.
LEFTOVERS = (".checkpoint-*", ".partial-*")
LIBRARIES = ("decayflow", "numpy", "pyarrow", "torch", "torch_geometric", "xgboost")


def train(job: dict[str, Any], dataset: Path, folder: Path, threads: int) -> None:
    """Train `job` and fill `folder`, as docs/models.md describes; summary.json comes last."""
    started = time.monotonic()
    dataset, folder = Path(dataset), Path(folder)
    if not job["alpha"] >= 0:
        raise InputError(f"{job['name']}: alpha must be at least 0, not {job['alpha']}")
    settings = make_settings(job["model"], job["settings"])
    metadata = read_metadata(dataset, "dataset")
    layout = Layout.of(job, metadata)
    splits = load_splits(dataset, job, layout)
    model_metadata = {
        "kind": "model",
        "format_version": MODEL_FORMAT_VERSION,
        "job": job,
        "settings": asdict(settings),
        "dataset": metadata,
    }
    task = Task(job, settings, layout, dataset, splits, folder, threads, model_metadata)
    # An older summary would vouch for a mixture of old and new files.
    (folder / "summary.json").unlink(missing_ok=True)

    outcome = _fit(task)

    write_table(folder / "scores.parquet", _scores(task, outcome), "scores", {"job": job})
    rows = [Epoch._fields, *outcome.curves]
    write_text(folder / "curves.csv", "".join(",".join(map(str, row)) + "\n" for row in rows))
    with atomic(folder / "inspection.npz") as partial:
        np.savez(partial, allow_pickle=False, **outcome.inspection)
    best = outcome.curves.best
    summary = {
        **job,
        "settings": asdict(settings),
        "n_train": len(splits["train"]),
        "best_epoch": best.epoch,
        "validation_auc": best.validation_auc,
        "validation_loss": best.validation_loss,
        **outcome.summary,
        "seconds": round(time.monotonic() - started, 2),
        "threads": threads,
        "versions": _versions(),
    }
    write_json(folder / "summary.json", summary)
    for pattern in LEFTOVERS:
        for leftover in folder.glob(pattern):
            leftover.unlink()


def _fit(task: Task) -> Outcome:
    # Imported here, so that trees never wait for torch, nor networks for XGBoost.
    if task.job["model"] == "bdt":
        from decayflow.training.fit_trees import fit_trees

        return fit_trees(task)
    from decayflow.training.fit_network import fit_network

    return fit_network(task)


def _scores(task: Task, outcome: Outcome) -> pa.Table:
    parts = []
    for name, score in outcome.scores.items():
        events = task.splits[name]
        columns = {
            "event_id": events.event_id,
            "process": events.process,
            "label": events.label,
            "split": np.full(len(events), name, object),
            "weight": events.weight,
            "score": score.astype(np.float64),
        }
        parts.append(pa.table({key: _to_arrow(values) for key, values in columns.items()}))
    return pa.concat_tables(parts)


def _to_arrow(values: NDArray[Any]) -> pa.Array:
    """pa.array imports pandas, which takes longer than a small training."""
    if values.dtype == object:
        encoded = [text.encode() for text in values]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
        kind, buffers = pa.string(), [offsets.tobytes(), b"".join(encoded)]
    else:
        kind, buffers = pa.from_numpy_dtype(values.dtype), [values.tobytes()]
    return pa.Array.from_buffers(kind, len(values), [None, *map(pa.py_buffer, buffers)])


def _versions() -> dict[str, str]:
    loaded = {name: getattr(sys.modules.get(name), "__version__", None) for name in LIBRARIES}
    versions = {name: str(version) for name, version in loaded.items() if version}
    return {"python": platform.python_version(), **versions}
