"""A dataset as arrays, split by split, with the weights and labels that a job trains on."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from decayflow.errors import InputError
from decayflow.events.identity import scramble
from decayflow.models.inputs import Layout, require_finite

EDGE_LABELS = ("decay", "random", "class")


@dataclass(frozen=True)
class Events:
    event_id: NDArray[Any]
    process: NDArray[Any]  # objects: the names
    label: NDArray[Any]
    weight: NDArray[Any]
    p4: NDArray[Any]
    kind: NDArray[Any]
    variables: NDArray[Any]
    edge_label: NDArray[Any]  # (n, N, N), or (n, 0, 0) without the edge task
    # The true tree (n,), and the roles (n, N) of matched objects; (n, 0) unless the model assigns.
    tree: NDArray[Any]
    role: NDArray[Any]

    def __len__(self) -> int:
        return len(self.label)

    def take(self, rows: NDArray[Any]) -> "Events":
        return Events(*(getattr(self, field.name)[rows] for field in fields(self)))

    def balanced_weight(self) -> NDArray[Any]:
        """Weights of mean 1, with the same total in both classes."""
        totals = np.bincount(self.label, self.weight, minlength=2)
        return self.weight * (len(self) / 2 / totals)[self.label]


def salted(values: NDArray[Any], salt: int) -> NDArray[Any]:
    """uint64 numbers that look random, and depend on each value and `salt` alone."""
    return scramble(values.astype(np.uint64) + np.uint64((salt + 1) * 0x9E3779B97F4A7C15 % 2**64))


def draw(events: Events, groups: NDArray[Any], counts: dict[Any, int]) -> NDArray[Any]:
    """Rows of up to `counts[g]` events of each group. A larger draw holds every smaller one."""
    order = np.argsort(salted(events.event_id, salt=0x5AB5E7), kind="stable")
    drawn = [order[groups[order] == group][:count] for group, count in counts.items()]
    return np.sort(np.concatenate(drawn))


def load_splits(path: Path, job: dict[str, Any], layout: Layout) -> dict[str, Events]:
    """Test events are kept only if the job reports on them."""
    if not 0 < job["train_fraction"] <= 1:
        raise InputError(f"train_fraction must lie in (0, 1], not {job['train_fraction']}")
    names = ["train", "validation", "test"] if job["report_test"] else ["train", "validation"]
    splits = _read(path, names, layout)
    if job["train_fraction"] < 1:
        train = splits["train"]
        counts = np.ceil(np.bincount(train.label, minlength=2) * job["train_fraction"]).astype(int)
        splits["train"] = train.take(draw(train, train.label, dict(enumerate(counts))))
    for name, events in splits.items():
        try:
            _check(events, layout)
        except InputError as error:
            raise InputError(f"{path}: {name} split: {error}") from None
        if layout.edge_classes:
            splits[name] = replace(events, edge_label=_edge_labels(events, job, layout))
    if layout.edge_classes and (splits["train"].edge_label < 0).all():
        raise InputError(f"{path}: has no edge labels, which need truth; alpha must be 0")
    return splits


def _read(path: Path, names: list[str], layout: Layout) -> dict[str, Events]:
    columns = ["event_id", "process", "label", "split", "weight", "p4", "kind"]
    columns += [*layout.variable_names, *(["edge_label"] if layout.edge_classes else [])]
    columns += ["tree", "role", "matched"] if layout.processes else []
    with pq.ParquetFile(path) as table:
        if missing := [name for name in columns if name not in table.schema_arrow.names]:
            raise InputError(f"{path}: has no column {', '.join(missing)}")
        # Filled in place, batch by batch, so that the table is never in memory twice.
        split = _strings(table.read(["split"], use_threads=False).column(0).combine_chunks())
        splits = {name: _empty(int((split == name).sum()), layout) for name in names}
        filled = dict.fromkeys(names, 0)
        for batch in table.iter_batches(16_384, columns=columns, use_threads=False):
            events, split = _convert(batch, layout), _strings(batch["split"])
            for name in names:
                part = events.take(np.flatnonzero(split == name))
                rows = slice(filled[name], filled[name] + len(part))
                for field in fields(Events):
                    getattr(splits[name], field.name)[rows] = getattr(part, field.name)
                filled[name] = rows.stop
    return splits


def _empty(count: int, layout: Layout) -> Events:
    labelled = layout.slots if layout.edge_classes else 0
    return Events(
        event_id=np.empty(count, np.uint64),
        process=np.empty(count, object),
        label=np.empty(count, np.int8),
        weight=np.empty(count),
        p4=np.empty((count, layout.slots, 4)),
        kind=np.empty((count, layout.slots), np.int8),
        variables=np.empty((count, len(layout.variable_names))),
        edge_label=np.empty((count, labelled, labelled), np.int8),
        tree=np.full(count, -1, np.int8),
        role=np.empty((count, len(layout.slot_names)), np.int8),
    )


def _convert(batch: pa.RecordBatch, layout: Layout) -> Events:
    events = _empty(len(batch), layout)
    events.process[:] = _strings(batch["process"])
    for name in ("event_id", "label", "weight", "p4", "kind", "edge_label"):
        target = getattr(events, name)
        if target.size:
            target[:] = _numbers(batch[name]).reshape(target.shape)
    if layout.processes:
        events.tree[:] = _numbers(batch["tree"])
        matched = _numbers(batch["matched"].flatten().cast(pa.int8()))
        events.role[:] = np.where(matched, _numbers(batch["role"]), -1).reshape(len(batch), -1)
    for column, name in enumerate(layout.variable_names):
        events.variables[:, column] = _numbers(batch[name])
    return events


def _numbers(column: pa.Array) -> NDArray[Any]:
    while pa.types.is_nested(column.type):
        column = column.flatten()
    # to_numpy imports pandas, which takes longer than a small training; only gaps need it.
    return column.to_numpy(zero_copy_only=False) if column.null_count else np.from_dlpack(column)


def _strings(column: pa.Array) -> NDArray[Any]:
    encoded = column.dictionary_encode()
    return np.array(encoded.dictionary.to_pylist(), object)[_numbers(encoded.indices)]


def _check(events: Events, layout: Layout) -> None:
    if not len(events):
        raise InputError("holds no events; ask for more events, or change the split")
    layout.checked(events.p4, events.kind, events.variables)
    require_finite("weight", events.weight)
    for label, name in enumerate(["background", "signal"]):
        weights = events.weight[events.label == label]
        if not len(weights):
            raise InputError(f"holds no {name} events; ask for more events")
        if weights.sum() <= 0:
            raise InputError(f"the {name} weights sum to {weights.sum():.3g}; ask for more events")


def _edge_labels(events: Events, job: dict[str, Any], layout: Layout) -> NDArray[Any]:
    if job["edge_labels"] not in EDGE_LABELS:
        raise InputError(f"edge_labels must be one of {', '.join(EDGE_LABELS)}")
    if job["edge_labels"] == "decay":
        return events.edge_label
    labels = np.empty_like(events.edge_label)
    if job["edge_labels"] == "class":
        labels[:] = events.label[:, None, None]
    else:
        per_event = salted(events.event_id, job["seed"])
        for edge, (first, second) in enumerate(np.ndindex(labels.shape[1:])):
            labels[:, first, second] = salted(per_event, edge) % np.uint64(layout.edge_classes)
    # The controls mask padding only: the mask of unmatched objects would be decay knowledge.
    present = events.kind > 0
    labels[~(present[:, :, None] & present[:, None])] = -1
    return labels
