"""Inputs: the dataset, and the summary of a winner if this training waits for one."""

import signal
import sys

from decayflow.files import read_json
from decayflow.jobs import Job
from decayflow.training.choice import completed
from decayflow.training.run import train


def main(job: Job) -> None:
    # A KeyboardInterrupt in one thread of a kernel would leave the others waiting for it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    dataset, *winner = job.input
    folder = job.output[0].parent
    # The model's suffix depends on its kind, so Snakemake does not know the file to remove it.
    for stale in folder.glob("model.*"):
        stale.unlink()
    training = job.params["training"]
    if winner:
        training = completed(training, read_json(winner[0]))
    if training["model"] == "bdt":
        # XGBoost imports scikit-learn wherever it is installed, which takes longer than small fits.
        sys.modules["sklearn"] = None  # type: ignore[assignment]
    train(training, dataset, folder, job.threads)
