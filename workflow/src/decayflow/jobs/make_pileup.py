from decayflow.files import make_once
from decayflow.generation.chunks import make_pileup
from decayflow.generation.simulate import Chunk
from decayflow.generation.toolchain import Toolchain, scratch
from decayflow.jobs import Job


def main(job: Job) -> None:
    (target,) = job.output
    with scratch() as folder:
        chunk = Chunk(job.params["sample"], 0, Toolchain(job.params["tools"]), folder)
        make_once(target, lambda: make_pileup(chunk, target))
