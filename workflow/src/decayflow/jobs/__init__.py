"""One adapter per Snakemake rule, from its files and settings to the package.

Rules start these through the shell. Snakemake's `script:` would rerun a rule whenever the script's
file is newer than the output, so a fresh clone would simulate a full event store again.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Jobs leave their one-line causes here, for the workflow to repeat when it stops.
FAILURES = Path(".snakemake/decayflow-failures")


@dataclass(frozen=True)
class Job:
    params: dict[str, Any]
    input: list[Path]
    output: list[Path]
    threads: int

    def find(self, suffix: str) -> Path | None:
        """The input whose name ends so, if there is one."""
        return next((path for path in self.input if path.name.endswith(suffix)), None)
