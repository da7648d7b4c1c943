from pathlib import Path

from decayflow.files import make_once
from decayflow.generation.install import install_generators
from decayflow.jobs import Job


def main(job: Job) -> None:
    (marker,) = job.output
    prefix = Path(str(marker).removesuffix(".json"))
    make_once(marker, lambda: install_generators(job.params["pins"], prefix, marker))
