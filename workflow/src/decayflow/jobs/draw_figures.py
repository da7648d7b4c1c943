"""Outputs: a family's captions, then its figures. The family is a module with `draw`."""

from importlib import import_module

from decayflow.analysis.results import StudyResults
from decayflow.figures.style import save_figures, use_style
from decayflow.jobs import Job


def main(job: Job) -> None:
    use_style()
    family = import_module(f"decayflow.figures.{job.params['family']}")
    captions = job.output[0]
    study = StudyResults(captions.parents[1], **job.params["study"])
    save_figures(family.draw(study), study.folder / "figures", captions)
