"""Finds the generators and runs them, in scratch folders that they can cope with."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from decayflow.errors import InputError
from decayflow.progress import PROGRESS_LINE

# Delphes 3.5.1's calorimeter reads beyond a vector, and crashes if that lies at the heap's end.
# What it reads reaches nothing that we store. Memory that is never touched costs nothing.
ROOMY_HEAP = {"MALLOC_TOP_PAD_": str(256 << 20), "MALLOC_MMAP_MAX_": "0"}
# MadGraph's makefiles and conda's launchers break on anything else in a path.
PLAIN_PATH = re.compile(r"[A-Za-z0-9_./+-]+")

ACTIVATE = """
if [ -d "$1" ]; then
    export CONDA_PREFIX="$1" PATH="$1/bin:$PATH"
    for script in "$1"/etc/conda/activate.d/*.sh; do [ -f "$script" ] && . "$script"; done
else
    . "$1"
fi >&2
env -0
"""


class Toolchain:
    """MadGraph, Pythia and Delphes, from a conda-style prefix or from a site's set-up script."""

    def __init__(self, location: str | Path, quiet: bool = False) -> None:
        self.location = Path(location)
        self.quiet = quiet

    @cached_property
    def environment(self) -> dict[str, str]:
        listing = subprocess.check_output(["bash", "-c", ACTIVATE, "bash", self.location])
        pairs = (os.fsdecode(entry).partition("=") for entry in listing.split(b"\0") if entry)
        variables = {name: value for name, _, value in pairs}
        if self.location.is_dir():
            variables.pop("PYTHONPATH", None)
            variables["PYTHONNOUSERSITE"] = "1"
        variables |= ROOMY_HEAP
        return variables | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "LC_ALL": "C"}

    @cached_property
    def environment_for_gridpacks(self) -> dict[str, str]:
        """A stored gridpack may look for its Fortran library under a prefix that is gone."""
        paths = [self.environment.get("LD_LIBRARY_PATH"), str(self.location / "lib")]
        return self.environment | {"LD_LIBRARY_PATH": ":".join(filter(None, paths))}

    def program(self, name: str) -> Path:
        found = shutil.which(name, path=self.environment["PATH"])
        if found is None:
            raise InputError(f"generators: {self.location} does not provide {name}")
        return Path(found)

    @property
    def madgraph_models(self) -> Path:
        return self.program("mg5_aMC").resolve().parents[1] / "models"

    @property
    def delphes_cards(self) -> Path:
        """Beside the programs in a source build, and one level up in an installed one."""
        programs = self.program("DelphesSTDHEP").resolve().parent
        return programs / "cards" if (programs / "cards").is_dir() else programs.parent / "cards"

    def versions(self) -> dict[str, str]:
        """From conda's records; a site's set-up script is known by its name alone."""
        found = {
            name: record.name.split("-")[-2]
            for name in ("mg5amcnlo", "pythia8", "delphes")
            for record in self.location.glob(f"conda-meta/{name}-[0-9]*.json")
        }
        return found or {"site": str(self.location)}

    def run(
        self,
        command: Sequence[str | Path],
        folder: Path,
        name: str | None = None,
        echo: bool = True,
        **options: Any,
    ) -> str:
        """Run a program, copy its output to ours, and return it. A failure quotes that output."""
        lines = []
        with subprocess.Popen(
            [self.program(str(command[0])), *command[1:]],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            **{"env": self.environment, "stdin": subprocess.DEVNULL, **options},
        ) as process:
            for line in process.stdout or ():
                lines.append(line)
                if PROGRESS_LINE.match(line):
                    print(line, end="", file=sys.__stderr__)
                elif echo and not self.quiet:
                    print(line, end="")
        if process.returncode:
            name = name or Path(command[0]).name
            raise failure(f"{name} exited with status {process.returncode}", "".join(lines))
        return "".join(lines)


def failure(what: str, output: str) -> InputError:
    """An error that quotes a tool: its lines about errors, or else its last ones."""
    lines = [line for line in re.sub(r"\x1b\[[0-9;]*m", "", output).splitlines() if line.strip()]
    marked = [n for n, line in enumerate(lines) if re.search(r"(?i)\berror\b|InvalidCmd", line)]
    quoted = lines[marked[0] :][:6] if marked else lines[-6:]
    return InputError(what + ":\n" + "\n".join(f"    {line.strip()}" for line in quoted))


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder on this node, with a plain name."""
    base = tempfile.gettempdir()
    with tempfile.TemporaryDirectory(
        prefix="decayflow-", dir=base if PLAIN_PATH.fullmatch(base) else "/tmp"
    ) as folder:
        yield Path(folder)
