"""Takes a user's file the rest of the way: LHE through Pythia, and that or HepMC to Delphes."""

import hashlib
import io
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from decayflow.config.process import NanoAOD
from decayflow.errors import InputError
from decayflow.events.chunk import Batch
from decayflow.events.file_kinds import blaming, file_kind, open_bytes
from decayflow.events.readers import read_reconstructed
from decayflow.generation import lhe
from decayflow.generation.simulate import Chunk, simulate
from decayflow.generation.toolchain import failure

LHE_PIECE = 20_000
HEPMC_READERS = {"hepmc2": "DelphesHepMC2", "hepmc3": "DelphesHepMC3"}


def simulate_file(path: Path, chunk: Chunk) -> Iterator[Batch]:
    kind = file_kind(path)
    with blaming(path):
        # Seeds and identities follow from the content, so files differ and copies agree.
        content = hashlib.sha256()
        with open_bytes(path) as stream:
            while block := stream.read(1 << 22):
                content.update(block.replace(b"\r", b""))
        chunk = replace(chunk, sample=chunk.sample | {"stream": content.hexdigest()[:16]})
        yield from _from_lhe(path, chunk) if kind == "lhe" else _from_hepmc(path, chunk, kind)


def _from_lhe(path: Path, chunk: Chunk) -> Iterator[Batch]:
    def pieces() -> Iterator[tuple[str, list[str]]]:
        with io.TextIOWrapper(open_bytes(path), "utf-8-sig", errors="replace") as lines:
            yield from lhe.read_pieces(lines, LHE_PIECE)

    # Reading is quick beside showering, so a damaged end is found before hours are spent.
    for header, events in pieces():
        lhe.refuse_special_showers(header, events[0], chunk.sample["pythia"][0])
    for index, hard in enumerate(pieces()):
        batch = simulate(replace(chunk, index=index), len(hard[1]), hard)
        assert batch.entries is not None
        yield replace(batch, entries=batch.entries + index * LHE_PIECE)


def _from_hepmc(path: Path, chunk: Chunk, kind: str) -> Iterator[Batch]:
    output, log = chunk.folder / "detector.root", chunk.folder / "reader.log"
    output.unlink(missing_ok=True)
    reader = chunk.tools.program(HEPMC_READERS[kind])
    events, last = 0, b""
    with (
        log.open("w") as messages,
        open_bytes(path) as lines,
        suppress(BrokenPipeError),
        subprocess.Popen(
            [reader, chunk.write_detector_card("Particle"), output, "-"],
            cwd=chunk.folder,
            env=chunk.tools.environment,
            stdin=subprocess.PIPE,
            stdout=messages,
            stderr=messages,
        ) as process,
    ):
        assert process.stdin is not None
        for line in lines:
            events += line.startswith(b"E ")
            last = line.strip() or last
            process.stdin.write(line)
    if process.wait():
        raise failure(f"{reader.name} failed", log.read_text(errors="replace")[-3000:])
    if not re.fullmatch(rb"HepMC::\w+-END_EVENT_LISTING", last):
        raise InputError(f"is truncated: it breaks off in event {events:,}")
    if not events:
        raise InputError("holds no events")
    for batch in read_reconstructed(output, NanoAOD()):
        events -= len(batch.events)
        yield batch
    if events:
        raise InputError(f"Delphes could not read {events:,} of its events")
