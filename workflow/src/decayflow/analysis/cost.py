"""What a finished study has cost."""

from collections import defaultdict
from pathlib import Path

from decayflow.analysis.results import StudyResults
from decayflow.analysis.table import Cell, Table
from decayflow.files import read_json
from decayflow.tables import read_metadata


def cost_table(study: StudyResults, samples: dict[str, str]) -> Table:
    """`samples` names the store's folder of each simulated process."""
    seconds: dict[str, list[float]] = defaultdict(list)
    for process, folder in samples.items():
        selected = read_metadata(study.folder / "selected" / f"{process}.parquet", "selected")
        chunks = sorted(Path(folder).glob("[0-9]*.parquet"))[: selected["provenance"]["chunks"]]
        seconds[f"Simulating {process}"] = [
            read_metadata(chunk, "chunk")["provenance"]["core_seconds"] for chunk in chunks
        ]
    for name, experiment in zip(study.metrics.name, study.metrics.experiment, strict=True):
        summary = read_json(study.folder / "trainings" / name / "summary.json")
        seconds[f"Training {experiment}"].append(summary["seconds"] * summary["threads"])
    rows: list[list[Cell]] = [[step, len(jobs), sum(jobs) / 60] for step, jobs in seconds.items()]
    return Table(
        "Measured cost",
        "Simulation is CPU time, and a sample that studies share appears in each. Training is "
        "elapsed time for each thread, from reading the dataset to the last file; one that was "
        "resumed counts from its restart.",
        ["Step", "Jobs", "Core-minutes"],
        rows,
    )
