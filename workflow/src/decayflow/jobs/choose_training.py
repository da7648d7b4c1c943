"""Inputs: the summaries of rival trainings. Output: the winner's."""

from decayflow.files import read_json, write_json
from decayflow.jobs import Job
from decayflow.training.choice import best_configuration


def main(job: Job) -> None:
    write_json(job.output[0], best_configuration(map(read_json, job.input)))
