from decayflow.figures.report import collect_sections, report_html, summary_text
from decayflow.files import write_text
from decayflow.jobs import Job


def main(job: Job) -> None:
    report, summary = job.output
    sections = collect_sections(job.params["titles"], job.input)
    write_text(report, report_html(report.parent, job.params["scale"], sections))
    write_text(summary, summary_text(sections))
