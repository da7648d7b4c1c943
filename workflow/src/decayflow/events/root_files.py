"""Opens a ROOT file, and hands it to the reader for its tree."""

import lzma
import zlib
from collections.abc import Iterator
from pathlib import Path

import uproot

from decayflow.config.process import NanoAOD
from decayflow.errors import InputError
from decayflow.events.chunk import Batch
from decayflow.events.delphes import read_delphes
from decayflow.events.nanoaod import read_nanoaod

DAMAGE = (OSError, ValueError, zlib.error, lzma.LZMAError, uproot.DeserializationError)


def read_root(path: Path, nanoaod: NanoAOD) -> Iterator[Batch]:
    try:
        # Given a name, uproot would take a colon in it for a path inside the file.
        with path.open("rb") as stream, uproot.open(stream) as file:
            if file.file.fEND > path.stat().st_size:
                raise InputError(
                    f"is truncated: {path.stat().st_size:,} of {file.file.fEND:,} bytes"
                )
            name = next((name for name in ("Delphes", "Events") if name in file), None)
            if name is None:
                raise InputError("holds no Delphes or Events tree; did the job that made it fail?")
            if file[name].num_entries == 0:
                raise InputError("holds no events")
            yield from (
                read_delphes(file[name]) if name == "Delphes" else read_nanoaod(file[name], nanoaod)
            )
    except uproot.KeyInFileError as error:
        raise InputError(f"has no branch {error.key}") from None
    except KeyError as error:
        raise InputError(f"has no branch {error.args[0]}") from None
    except DAMAGE as error:
        raise InputError(f"is truncated or corrupt ({str(error).splitlines()[0]})") from None
