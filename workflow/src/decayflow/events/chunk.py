"""The stored form of detector-level events, whatever made them. docs/formats.md describes it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from decayflow.events.cutflow import CutFlow
from decayflow.files import atomic
from decayflow.physics.truth import Array, hard_process
from decayflow.tables import encode_metadata, read_metadata

F32 = np.float32
_DIRECTION: dict[str, type] = {"pt": F32, "eta": F32, "phi": F32}
COLLECTIONS: dict[str, dict[str, type]] = {
    "Jet": {**_DIRECTION, "mass": F32, "btag": np.uint32, "flavor": np.int16},
    "Electron": {**_DIRECTION, "charge": np.int8},
    "Muon": {**_DIRECTION, "charge": np.int8},
    "Photon": _DIRECTION,
    "MissingET": {"pt": F32, "phi": F32},
    "Truth": {"pid": np.int32, "parent": np.int16, "E": F32, "px": F32, "py": F32, "pz": F32},
}
BATCH_EVENTS = 50_000


@dataclass
class Batch:
    """Some events, and the count of what was generated and filtered to get them."""

    events: ak.Array
    counts: CutFlow = field(default_factory=CutFlow)
    # None where the source states none.
    cross_section_pb: float | None = None
    # Each event's place in the user's file, where simulation has dropped or reordered some.
    entries: Array | None = None


def collection(name: str, columns: Mapping[str, Any]) -> ak.Array:
    """Zip columns into one of the stored collections, with its stored types."""
    return ak.zip(
        {key: ak.values_astype(columns[key], kind) for key, kind in COLLECTIONS[name].items()}
    )


def no_objects(name: str, events: int) -> ak.Array:
    nothing = collection(name, dict.fromkeys(COLLECTIONS[name], np.zeros(0)))
    return ak.unflatten(nothing, np.zeros(events, int))


def truth_collection(pid: ak.Array, status: ak.Array, mother: ak.Array, momenta: Any) -> ak.Array:
    """The hard process of full generator records. `momenta` gives E, px, py, pz of flat entries."""
    sizes = ak.to_numpy(ak.num(pid))
    event = np.repeat(np.arange(len(sizes)), sizes)
    local, codes = flat(mother), flat(pid)
    linked = (local >= 0) & (local < sizes[event])
    first = np.cumsum(sizes) - sizes
    entries, parent = hard_process(codes, flat(status), np.where(linked, local + first[event], -1))
    kept = np.bincount(event[entries], minlength=len(sizes))
    parent = np.where(parent >= 0, parent - (np.cumsum(kept) - kept)[event[entries]], -1)
    columns = {"pid": codes[entries], "parent": parent, **momenta(entries)}
    return ak.unflatten(collection("Truth", columns), kept)


def flat(values: ak.Array) -> Array:
    return ak.to_numpy(ak.flatten(values))


def to_arrow(events: ak.Array) -> pa.Table:
    return ak.to_arrow_table(ak.to_packed(events), extensionarray=False, list_to32=True)


def mean_cross_section(batches: list[tuple[float | None, CutFlow]]) -> float | None:
    """By generated events; None if a batch states none. A chunk's later batches have no counts."""
    counted = [(sigma or 0, counts.generated.events) for sigma, counts in batches if counts.steps]
    if not all(sigma for sigma, _ in counted):
        return None
    return sum(sigma * n for sigma, n in counted) / sum(n for _, n in counted)


def write_chunk(path: Path, batches: Iterable[Batch], provenance: dict[str, Any]) -> None:
    """Store batches one at a time, so that memory does not grow with their number."""
    counts = CutFlow()
    sigmas = []
    with atomic(path) as partial:
        writer = None
        for batch in batches:
            table = to_arrow(batch.events)
            writer = writer or pq.ParquetWriter(partial, table.schema, compression="zstd")
            writer.write_table(table)
            counts += batch.counts
            sigmas.append((batch.cross_section_pb, batch.counts))
        assert writer is not None, "every reader refuses an empty file"
        metadata = {
            "counts": counts.to_json(),
            "cross_section_pb": mean_cross_section(sigmas),
            "provenance": provenance,
        }
        writer.add_key_value_metadata(encode_metadata("chunk", metadata))
        writer.close()


def read_chunk(path: Path) -> Iterator[Batch]:
    """The first batch carries the whole chunk's counts."""
    metadata = read_metadata(path, "chunk")
    counts = CutFlow.from_json(metadata["counts"])
    with pq.ParquetFile(path) as stored:
        empty = [] if stored.metadata.num_rows else [stored.schema_arrow.empty_table()]
        for part in empty or stored.iter_batches(BATCH_EVENTS, use_threads=False):
            yield Batch(ak.from_arrow(part), counts, metadata["cross_section_pb"])
            counts = CutFlow()
