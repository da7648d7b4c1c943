"""Names the files of the store that a configuration needs, for the workflow's rules."""

import math
from typing import Any, get_args

from decayflow.config.load import input_files
from decayflow.events.file_kinds import NEED_SIMULATION, file_kind
from decayflow.files import digest
from decayflow.generation.samples import Chain, Store, chunks_for
from decayflow.sources import code_digest

# With few events selected so far, the next round is a larger pilot and not yet the whole sample.
PILOT_GROWTH, PILOT_SELECTED = 8, 25


class Layout:
    """Each method gives a path, and remembers the settings behind the name in it."""

    def __init__(self, store: Store) -> None:
        self.store, self.config = store, store.config
        self.marker, self.pileup = str(store.marker), str(store.pileup)
        self.gridpacks: dict[str, dict[str, Any]] = {}
        self.samples: dict[str, dict[str, Any]] = {}
        self.imports: dict[str, dict[str, Any]] = {}
        self._sample_names: dict[tuple[str, str, Chain], str] = {}
        # Read every card and find every file now, and not half way through a run.
        for study in self.config.run:
            for process in self.config.studies[study].processes:
                if self.config.processes[process].files:
                    self.imported(study, process)
                    continue
                for chain in get_args(Chain):
                    self.chunks(study, process, chain, 0)

    @property
    def tool_inputs(self) -> list[str]:
        return [] if self.config.generators else [self.marker]

    @property
    def detector_inputs(self) -> list[str]:
        return self.tool_inputs + [self.pileup] * bool(self.config.detector.pileup)

    def gridpack(self, process: str) -> str:
        card, model = self.store.gridpack(process)
        name = f"{process}-{digest(card)}"
        self.gridpacks[name] = {"card": card, "model": model, "name": process}
        return f"{self.store.root}/gridpacks/{name}.tar.gz"

    def chunks(self, study: str, process: str, chain: Chain, count: int) -> list[str]:
        if (study, process, chain) not in self._sample_names:
            sample = self.store.sample(process, self.config.studies[study].acceptance, chain)
            name = self._sample_names[study, process, chain] = (
                f"{sample['stream']}-{digest(sample)}"
            )
            gridpack = [self.gridpack(process)] if sample["madgraph"] else []
            self.samples[name] = {"sample": sample, "inputs": self.detector_inputs + gridpack}
        folder = f"{self.store.root}/chunks/{self._sample_names[study, process, chain]}"
        return [f"{folder}/{index:04d}.parquet" for index in range(count)]

    def imported(self, study: str, process: str) -> list[str]:
        """A chunk for each of the user's files."""
        settings = self.config.processes[process]
        paths = []
        for path in input_files(process, settings):
            simulated = file_kind(path) in NEED_SIMULATION
            acceptance = self.config.studies[study].acceptance
            how = {
                "file": str(path),
                "sample": self.store.sample(process, acceptance) if simulated else None,
                "nanoaod": settings.nanoaod.model_dump(),
            }
            # Reading again is cheap, unlike simulating, so that follows the readers' code.
            code = None if simulated else code_digest("events.readers")
            name = digest([how, code, path.stat().st_size, path.stat().st_mtime_ns])
            self.imports[name] = {"how": how, "inputs": self.detector_inputs if simulated else []}
            paths.append(f"{self.store.root}/imported/{name}.parquet")
        return paths

    def first_guess(self, study: str, process: str, wanted: int) -> int:
        """How many chunks to start with: one pilot, unless the efficiency is known."""
        efficiency = self.config.studies[study].expected_efficiency.get(process)
        return chunks_for(wanted / efficiency) if efficiency else 1

    def give_up_after(self, study: str, process: str) -> float:
        """With nothing selected from this many generated events, a cut is taken to keep nothing."""
        efficiency = self.config.studies[study].expected_efficiency.get(process, 1)
        return max(10_000, 10 / efficiency)


def next_guess(chunks: int, generated: int, selected: int, wanted: int) -> int:
    """How many chunks it takes, now that `chunks` of them gave too few events."""
    if selected < min(PILOT_SELECTED, wanted / PILOT_GROWTH):
        return max(chunks + 1, chunks_for(PILOT_GROWTH * generated))
    # An estimate on the low side costs another round; one on the high side costs whole chunks.
    return max(chunks + 1, chunks_for(generated * wanted / (selected + math.sqrt(selected))))
