"""Takes events through Pythia and Delphes, checks what comes out, and counts what was filtered."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np
import uproot

import decayflow
from decayflow.errors import InputError
from decayflow.events.chunk import COLLECTIONS, Batch, collection
from decayflow.events.cutflow import CutFlow
from decayflow.events.delphes import read_delphes
from decayflow.events.identity import event_ids
from decayflow.generation import delphes_card, fates, lhe
from decayflow.generation.seeds import derive_seed
from decayflow.generation.toolchain import Toolchain, failure

# Pythia gives up on an event now and then. More than this means a broken set-up.
MOST_FAILED = 0.01


@dataclass
class Chunk:
    """One numbered chunk of a sample (see `samples.py`), and the means to make it."""

    sample: dict[str, Any]
    index: int
    tools: Toolchain
    folder: Path
    pileup_file: Path | None = None

    def seed(self, tool: str, part: int = 0) -> int:
        return derive_seed(self.sample["seed"], self.sample["stream"], self.index, tool, part)

    @property
    def seeds(self) -> list[int]:
        pythia = [self.seed("pythia", part) for part in range(len(self.sample["pythia"]))]
        return [self.seed("madgraph"), *pythia, self.seed("delphes")]

    def ids(self, entries: np.ndarray) -> np.ndarray:
        return event_ids([self.sample["seed"], self.sample["stream"], self.index], entries)

    @property
    def detector(self) -> str:
        """The whole Delphes card."""
        return delphes_card.fill_in(self.sample["delphes"], self.tools.delphes_cards)

    def write_detector_card(self, *extra_branches: str) -> Path:
        card = self.detector
        if not self.sample["stock"]:
            card = delphes_card.slim(card, [*delphes_card.STORED_BRANCHES, *extra_branches])
        link = None
        if self.pileup_file:
            # Tcl would take apart a path with spaces.
            link = self.folder / "minimum_bias.pileup"
            link.unlink(missing_ok=True)
            link.symlink_to(self.pileup_file.resolve())
        card = delphes_card.with_run_settings(
            card, self.seed("delphes"), self.sample["pileup"], link
        )
        (self.folder / "detector.tcl").write_text(card)
        return self.folder / "detector.tcl"

    def pythia_parts(self, size: int, hard: tuple[str, list[str]] | None) -> list[dict[str, Any]]:
        """Each decay card's equal share of the events, and its settings."""
        parts = []
        cards = self.sample["pythia"]
        for number, card in enumerate(cards):
            beams = [f"Beams:eCM = {self.sample['energy']}"]
            if hard:
                # Whatever its own strategy, Pythia is to take every event with the weight it has.
                header = lhe.header_with_cross_section(hard[0], lhe.cross_section(hard[0]))
                text = lhe.join(header, hard[1][number :: len(cards)])
                (self.folder / f"part{number}.lhe").write_text(text, encoding="utf-8")
                beams = ["Beams:frameType = 4", f"Beams:LHEF = part{number}.lhe"]
            seed = ["Random:setSeed = on", f"Random:seed = {self.seed('pythia', number)}"]
            settings = [*card, *beams, *seed] if hard else [*beams, *card, *seed]
            parts.append({"events": len(range(number, size, len(cards))), "settings": settings})
        return [part for part in parts if part["events"]]


def simulate(chunk: Chunk, size: int, hard: tuple[str, list[str]] | None) -> Batch:
    """`hard` is an LHE header with `size` events, or None for Pythia's own process."""
    parts = chunk.pythia_parts(size, hard)
    output = chunk.folder / "detector.root"
    output.unlink(missing_ok=True)
    command = ["DelphesSTDHEP", chunk.write_detector_card(), output, "-"]
    result = shower_into(command, chunk, parts, from_lhe=hard is not None)
    fate, simulated = result["fate"], result["simulated"]
    counted = fate != fates.FAILED
    if (~counted).sum() > max(2, MOST_FAILED * size):
        raise InputError(f"Pythia failed on {(~counted).sum()} of {size} events; the log says why")

    events = read_detector_output(output, len(simulated))
    weight = result["weight"] * shares(result["factor"], len(parts), from_lhe=hard is not None)
    sigma = weight[counted].sum() / result["weight"][counted].sum()
    sigma *= lhe.cross_section(hard[0]) if hard else 1
    counts = CutFlow.starting_with(weight[counted])
    if chunk.sample["audit"]:
        events["fate"] = fate[simulated]
    elif chunk.sample["filters"]:
        for stage, step in fates.STEPS.items():
            counts.record(step, weight[fate > stage])
    truth = collection("Truth", dict(zip(COLLECTIONS["Truth"], result["truth"].T, strict=True)))
    events["Truth"] = ak.unflatten(truth, result["sizes"])
    events["event_id"], events["weight"] = chunk.ids(simulated), weight[simulated]
    dealt = np.argsort(np.arange(size) % len(chunk.sample["pythia"]), kind="stable")
    return Batch(events, counts, float(sigma) if sigma > 0 else None, dealt[simulated])


def shares(factor: np.ndarray, cards: int, from_lhe: bool) -> np.ndarray:
    """Each decay card has its own channels and a part of the events, so the cards add up."""
    if from_lhe and (factor == 1).all():  # The events were decayed already.
        return factor
    if from_lhe and cards * factor.mean() > 1.001:
        raise InputError(
            "the channels of the decays cards overlap: their fractions exceed 1 in sum"
        )
    return cards * factor


def shower_into(
    reader: list[Any], chunk: Chunk, parts: list[dict[str, Any]], from_lhe: bool
) -> dict[str, np.ndarray]:
    """Run `shower.py`, with its events piped into the program `reader`."""
    tools, folder, sample = chunk.tools, chunk.folder, chunk.sample
    # Only our package, and none of the others beside it, may reach the generators' Python.
    if not (folder / "decayflow").exists():
        (folder / "decayflow").symlink_to(Path(decayflow.__file__).parent)
    log = folder / "reader.log"
    with (
        log.open("w") as messages,
        subprocess.Popen(
            [tools.program(reader[0]), *reader[1:]],
            cwd=folder,
            env=tools.environment,
            stdin=subprocess.PIPE,
            stdout=messages,
            stderr=messages,
            pipesize=1 << 20,
        ) as process,
    ):
        assert process.stdin is not None
        task = {key: sample[key] for key in ("filters", "audit", "radiated_b_jets")} | {
            "label": f"{sample['stream']} chunk {chunk.index}",
            "parts": parts,
            "reach": delphes_card.reach(chunk.detector),
            "isolation": delphes_card.lepton_isolation(chunk.detector),
            "from_lhe": from_lhe,
            "pipe": process.stdin.fileno(),
            "result": "shower.npz",
        }
        (folder / "task.json").write_text(json.dumps(task))
        command = ["python", "-m", "decayflow.generation.shower", "task.json"]
        try:
            tools.run(command, folder, name="Pythia", pass_fds=[task["pipe"]])
        finally:
            process.stdin.close()
            # If the reader died first, Pythia's broken pipe is only the symptom.
            if process.wait():
                raise failure(f"{reader[0]} failed", log.read_text(errors="replace")[-3000:])
    with np.load(folder / "shower.npz") as result:
        return dict(result)


def read_detector_output(path: Path, expected: int) -> ak.Array:
    with uproot.open(path) as file:
        found = file["Delphes"].num_entries if "Delphes" in file else 0
        if found != expected:
            raise InputError(f"Delphes wrote {found} of {expected} events; is the disk full?")
        return ak.concatenate([batch.events for batch in read_delphes(file["Delphes"])])
