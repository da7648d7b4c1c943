"""Inputs: the metrics of each point of a scan."""

from decayflow.analysis.results import StudyResults
from decayflow.figures.scan import draw
from decayflow.figures.style import save_figures, use_style
from decayflow.jobs import Job


def main(job: Job) -> None:
    use_style()
    points = {
        value: StudyResults(metrics.parent, **job.params["study"])
        for value, metrics in zip(job.params["values"], job.input, strict=True)
    }
    captions = job.output[0]
    save_figures(draw(job.params["parameter"], points), captions.parents[1] / "figures", captions)
