"""Which code made a result."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from decayflow import __version__


def provenance() -> dict[str, Any]:
    """The release, and the commit of the working folder where it is a git checkout."""
    commit = None
    if shutil.which("git") and Path(".git").exists():
        command = ["git", "describe", "--always", "--dirty", "--abbrev=12"]
        commit = subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    return {"decayflow": __version__, "commit": commit}
