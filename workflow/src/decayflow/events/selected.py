"""Selects from stored chunks, and stores the result with its cut flow and provenance."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from decayflow.config.recipe import Recipe
from decayflow.events.chunk import read_chunk, to_arrow
from decayflow.events.sample import Sample, Source, select_sample
from decayflow.physics.decay_tree import trees_of
from decayflow.tables import read_metadata, write_table


def select_from_chunks(chunks: Sequence[Path], settings: dict[str, Any]) -> Sample:
    """`settings` holds the recipe and the trees, and perhaps `events` and `cross_section_pb`."""
    return select_sample(
        map(_source, chunks),
        Recipe(**settings["recipe"]),
        trees_of(settings["trees"]),
        settings.get("events"),
        settings.get("cross_section_pb"),
    )


def _source(chunk: Path) -> Source:
    """Errors name the user's own file, where a chunk was made from one."""
    return Path(read_metadata(chunk, "chunk")["provenance"].get("file", chunk)), read_chunk(chunk)


def origin_of(chunks: Sequence[Path]) -> dict[str, Any]:
    made = [read_metadata(chunk, "chunk")["provenance"] for chunk in chunks]
    sample = made[0].get("sample") or {}
    cards = {"delphes": sample.get("delphes"), "filters": sample.get("filters")}
    if madgraph := sample.get("madgraph"):
        cards["madgraph"] = "\n".join([*madgraph["commands"], "launch", *madgraph["settings"]])
    cards["pythia"] = "\n\n".join("\n".join(card) for card in sample.get("pythia", []))
    return {
        "tools": made[0].get("tools", {}),
        "cards": {name: text for name, text in cards.items() if text},
        "chunks": len(made),
        "seeds": [seed for each in made for seed in each.get("seeds", [])],
        "files": [each["file"] for each in made if "file" in each],
    }


def write_selected(
    path: Path, sample: Sample, metadata: dict[str, Any], extra: dict[str, pa.Array] | None = None
) -> None:
    table = to_arrow(sample.events)
    for name, column in (extra or {}).items():
        table = table.append_column(name, column)
    counts = {"cutflow": sample.flow.to_json(), "weights_in_pb": sample.weights_in_pb}
    write_table(path, table, "selected", metadata | counts)
