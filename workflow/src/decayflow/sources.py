"""Digests of source code, so that a rule reruns when its own modules change, and only then."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from decayflow.files import digest

PACKAGE = Path(__file__).parent
IMPORT = re.compile(r"^\s*from decayflow((?:\.\w+)*) import (\([^)]*\)|.*)", flags=re.MULTILINE)


def files_digest(files: Iterable[Path]) -> str:
    return digest(sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in files))


@cache
def code_digest(*modules: str) -> str:
    """Covers these modules, such as `jobs.select_events`, and all that they import of ours."""
    found: set[Path] = set()
    pending = [_file(module) for module in modules]
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += _imports(path)
    return files_digest(found)


def _file(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _imports(path: Path) -> list[Path]:
    candidates = []
    for module, names in IMPORT.findall(path.read_text(encoding="utf-8")):
        candidates += [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]
    files = (_file(name.lstrip(".")) for name in candidates if name)
    return [file for file in files if file.is_file()]
