"""Opens the files named on the command line, simulating those that need it."""

import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

from decayflow.config.load import lay_over, load_config, read_yaml
from decayflow.config.process import NanoAOD, Process
from decayflow.errors import InputError
from decayflow.events.chunk import Batch
from decayflow.events.file_kinds import NEED_SIMULATION, file_kind
from decayflow.events.readers import read_reconstructed
from decayflow.files import make_once
from decayflow.generation.samples import Store
from decayflow.generation.toolchain import Toolchain, scratch
from decayflow.project import project_files


class Project:
    """The configuration of the working folder, or else decayflow's own."""

    def __init__(self, config_file: Path | None) -> None:
        """A file beside a Snakefile stands for that project; any other is an overlay."""
        base = Path("config.yaml")
        if config_file and config_file.with_name("Snakefile").exists():
            base = config_file.with_name("config.yaml")
        if not base.is_file():
            base = project_files() / "config.yaml"
        raw = lay_over(read_yaml(base), read_yaml(config_file) if config_file else {})
        self.folder = base.resolve().parent
        with chdir(self.folder):
            self.config = load_config(raw)

    def read(self, path: Path, process: str) -> Iterator[Batch]:
        if file_kind(path) in NEED_SIMULATION:
            return self._simulate(path, process)
        known = self.config.processes.get(process)
        return read_reconstructed(path, known.nanoaod if known else NanoAOD())

    def _simulate(self, path: Path, process: str) -> Iterator[Batch]:
        from decayflow.generation.chunks import make_pileup
        from decayflow.generation.external import simulate_file
        from decayflow.generation.install import install_generators
        from decayflow.generation.simulate import Chunk

        # A model's process need not be in this configuration; Pythia's defaults then apply.
        processes = {process: Process(files=[str(path)]), **self.config.processes}
        with chdir(self.folder):
            store = Store(self.config.model_copy(update={"processes": processes}))
            sample, pileup = store.sample(process, None), store.pileup.absolute()
        if not self.config.generators and not store.marker.exists():
            print("Installing MadGraph, Pythia and Delphes (once)", file=sys.stderr)
            make_once(
                store.marker, lambda: install_generators(store.pins, store.tools, store.marker)
            )
        tools = Toolchain(store.tools, quiet=True)
        with scratch() as folder:
            if sample["pileup"]:
                bias = Chunk(store.minimum_bias(), 0, tools, folder)
                make_once(pileup, lambda: make_pileup(bias, pileup))
            chunk = Chunk(sample, 0, tools, folder, pileup if sample["pileup"] else None)
            yield from simulate_file(path, chunk)


def refuse_unknown(option: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise InputError(f"--{option}: no {option} '{name}'; there are {', '.join(known)}")


def check_paths(files: list[Path], out: Path | None) -> None:
    """Before any work: each file is of a known kind, named once, and not the output."""
    resolved = [path.resolve() for path in files]
    for path in files:
        file_kind(path)
        if resolved.count(path.resolve()) > 1:
            raise InputError(f"{path}: is given twice")
    if out and out.resolve() in resolved:
        raise InputError(f"--out: {out} is one of the input files")
    if out and out.is_dir():
        raise InputError(f"--out: {out} is a folder")
