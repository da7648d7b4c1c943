"""Outputs: a family's tables for the report, then as files. The family has `tabulate`."""

from importlib import import_module

from decayflow.analysis.results import StudyResults
from decayflow.analysis.table import save_tables
from decayflow.files import write_json
from decayflow.jobs import Job


def main(job: Job) -> None:
    family = import_module(f"decayflow.analysis.{job.params['family']}")
    study = StudyResults(job.output[0].parents[1], **job.params["study"])
    write_json(job.output[0], save_tables(family.tabulate(study), study.folder / "tables"))
