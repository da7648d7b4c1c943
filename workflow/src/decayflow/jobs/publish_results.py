"""Inputs: those of the report, and each study's metrics and cut flow."""

from pathlib import Path

from decayflow.analysis.cost import cost_table
from decayflow.analysis.results import StudyResults
from decayflow.figures.report import collect_sections
from decayflow.jobs import Job
from decayflow.provenance import provenance
from decayflow.publish import publish_study, refuse_losses, write_published_report

COPIED = (".png", ".pdf", ".csv", ".tex")


def main(job: Job) -> None:
    target, scale = Path(job.params["target"]), job.params["scale"]
    sections = collect_sections(job.params["titles"], job.input)
    refuse_losses(target, scale, sections)
    # Asked once, since publishing changes the working tree.
    code = provenance()
    report = job.find("report.html")
    assert report
    for section in sections:
        section.provenance["published with"] = code
        folder = report.with_name(section.name)
        files = [file for file in job.input if folder in file.parents and file.suffix in COPIED]
        # A scan has a figure, and no events or trainings of its own.
        samples = job.params["samples"].get(section.name)
        cost = None if samples is None else cost_table(StudyResults(folder, ["pt"]), samples)
        publish_study(section, files, cost, target, scale)
    write_published_report(target, scale, job.params["order"])
