"""Reads detector-level events, from whichever kind of file holds them."""

from collections.abc import Iterator
from pathlib import Path

from decayflow.config.process import NanoAOD
from decayflow.events.chunk import Batch, read_chunk
from decayflow.events.file_kinds import blaming, file_kind


def read_reconstructed(path: Path, nanoaod: NanoAOD) -> Iterator[Batch]:
    """The events of a ROOT file or a chunk."""
    if file_kind(path) == "chunk":
        yield from read_chunk(path)
        return
    # Importing uproot takes longer than selecting from a small chunk.
    from decayflow.events.root_files import read_root

    with blaming(path):
        yield from read_root(path, nanoaod)
