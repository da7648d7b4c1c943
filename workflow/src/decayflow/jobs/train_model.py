"""Inputs: the dataset, then the summaries of the trainings that this one chooses among."""

from decayflow.files import read_json
from decayflow.jobs import Job
from decayflow.training.choice import completed
from decayflow.training.run import train


def main(job: Job) -> None:
    dataset, *candidates = job.input
    folder = job.output[0].parent
    # The model's suffix depends on its kind, so Snakemake does not know the file to remove it.
    for stale in folder.glob("model.*"):
        stale.unlink()
    training = completed(job.params["training"], [read_json(path) for path in candidates])
    train(training, dataset, folder, job.threads)
