"""The chain as people run it by hand: the reference for `validate` and the benchmark."""

import os
from collections.abc import Iterator
from pathlib import Path

import awkward as ak
import numpy as np

from decayflow.config.process import NanoAOD
from decayflow.errors import InputError
from decayflow.events.chunk import Batch
from decayflow.events.cutflow import CutFlow
from decayflow.events.readers import read_reconstructed
from decayflow.generation import lhe
from decayflow.generation.simulate import Chunk, shares, shower_into


def run_stock(chunk: Chunk, size: int, hard: tuple[str, list[str]] | None) -> Iterator[Path]:
    """`DelphesPythia8` with the whole card, once per decay card; yields each ROOT file."""
    card = chunk.write_detector_card()
    for number, part in enumerate(chunk.pythia_parts(size, hard)):
        settings = [*part["settings"], f"Main:numberOfEvents = {part['events']}"]
        (chunk.folder / "stock.cmnd").write_text("\n".join(settings) + "\n")
        output = chunk.folder / f"stock{number}.root"
        chunk.tools.run(["DelphesPythia8", card, "stock.cmnd", output], chunk.folder, echo=False)
        yield output


def simulate_stock(chunk: Chunk, size: int, hard: tuple[str, list[str]] | None) -> Batch:
    if chunk.sample["radiated_b_jets"]:
        raise InputError("the stock chain cannot find radiated b jets, so it cannot validate them")
    # DelphesPythia8 reports no cross section or branching ratio, so a few events of ours give them.
    few = [part | {"events": 20} for part in chunk.pythia_parts(size, hard)]
    factors = shower_into(["cp", "/dev/stdin", os.devnull], chunk, few, hard is not None)["factor"]
    parts = []
    for path, factor in zip(
        run_stock(chunk, size, hard), factors.reshape(len(few), -1), strict=True
    ):
        events = ak.concatenate([batch.events for batch in read_reconstructed(path, NanoAOD())])
        parts.append(ak.with_field(events, events.weight * factor.mean(), "weight"))
        path.unlink()
    events = ak.concatenate(parts)
    events["event_id"] = chunk.ids(np.arange(len(events)))
    sigma = shares(factors, len(few), hard is not None).mean()
    sigma *= lhe.cross_section(hard[0]) if hard else 1
    return Batch(events, CutFlow.starting_with(ak.to_numpy(events.weight)), float(sigma))
