"""Makes one chunk of a sample, from its gridpack to its file in the store."""

import os
import shutil
from pathlib import Path
from typing import Any

from decayflow.events.chunk import write_chunk
from decayflow.files import atomic
from decayflow.generation import gridpack
from decayflow.generation.samples import chunk_size
from decayflow.generation.simulate import Chunk, shower_into, simulate
from decayflow.generation.stock import simulate_stock
from decayflow.provenance import provenance

MINIMUM_BIAS_EVENTS = 10_000


def make_chunk(chunk: Chunk, packed: Path | None, target: Path) -> None:
    size, hard = chunk_size(chunk.index), None
    stock = chunk.sample["stock"]
    if packed:
        gridpack.unpack(packed, chunk.tools, chunk.folder)
        draw = gridpack.run_as_shipped if stock else gridpack.draw_events
        hard = draw(size, chunk.seed("madgraph"), chunk.tools, chunk.folder)
        size = len(hard[1])
    batch = (simulate_stock if stock else simulate)(chunk, size, hard)
    seconds = sum(os.times()[:4])
    write_chunk(target, [batch], chunk_provenance(chunk) | {"core_seconds": round(seconds, 1)})


def chunk_provenance(chunk: Chunk) -> dict[str, Any]:
    made = {"sample": chunk.sample, "seeds": chunk.seeds, "tools": chunk.tools.versions()}
    return provenance() | made


def make_pileup(chunk: Chunk, target: Path) -> None:
    made = chunk.folder / "made.pileup"
    parts = chunk.pythia_parts(MINIMUM_BIAS_EVENTS, None)
    shower_into(["stdhep2pileup", made, "-"], chunk, parts, from_lhe=False)
    with atomic(target) as partial:
        shutil.copyfile(made, partial)
