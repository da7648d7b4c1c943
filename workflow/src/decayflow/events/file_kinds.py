"""Tells what kind of event file a path is, by its content."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal

from decayflow.errors import InputError

FileKind = Literal["root", "chunk", "lhe", "hepmc2", "hepmc3"]
NEED_SIMULATION = ("lhe", "hepmc2", "hepmc3")
SIGNATURES: dict[bytes, FileKind] = {
    b"<LesHouchesEvents": "lhe",
    b"HepMC::IO_GenEvent-START": "hepmc2",
    b"HepMC::Asciiv3-START": "hepmc3",
}


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Name the file in any error about its content."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error) if str(path) in str(error) else f"{path}: {error}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: is truncated or corrupt ({error})") from None


def open_bytes(path: Path) -> IO[bytes]:
    with path.open("rb") as raw:
        packed = raw.read(2) == b"\x1f\x8b"
    return gzip.open(path) if packed else path.open("rb")  # type: ignore[return-value]


def file_kind(path: Path) -> FileKind:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file")
    with blaming(path), open_bytes(path) as stream:
        start = stream.read(4096)
    if not start:
        raise InputError(f"{path}: is empty")
    if start.startswith((b"root", b"PAR1")):
        return "root" if start.startswith(b"root") else "chunk"
    for signature, kind in SIGNATURES.items():
        if signature in start:
            return kind
    raise InputError(f"{path}: is not LHE, HepMC, Delphes or NanoAOD ROOT, or a decayflow chunk")
