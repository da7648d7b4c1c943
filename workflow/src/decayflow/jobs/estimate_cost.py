import sys

from decayflow.config.schema import Config
from decayflow.estimate import estimate
from decayflow.generation.layout import Layout
from decayflow.generation.samples import Store
from decayflow.jobs import Job


def main(job: Job) -> None:
    layout = Layout(Store(Config(**job.params["config"])))
    print(f"\n{estimate(layout)}", file=sys.__stdout__)
