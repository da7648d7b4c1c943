"""Outputs: the table for the report, the folder of workspaces, and the table as files."""

from decayflow.analysis.results import StudyResults
from decayflow.analysis.sensitivity import tabulate
from decayflow.analysis.table import save_tables
from decayflow.files import write_json
from decayflow.jobs import Job


def main(job: Job) -> None:
    for_report, folder = job.output[:2]
    study = StudyResults(folder.parent, **job.params["study"])
    table, workspaces = tabulate(study, job.params["luminosity_fb"], job.params["uncertainty"])
    folder.mkdir(exist_ok=True)
    for variant, workspace in workspaces.items():
        write_json(folder / f"{variant}.json", workspace)
    write_json(for_report, save_tables({"significance": table}, study.folder / "tables"))
