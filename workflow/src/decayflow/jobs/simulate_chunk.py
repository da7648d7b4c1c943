from decayflow.files import make_once
from decayflow.generation.chunks import make_chunk
from decayflow.generation.simulate import Chunk
from decayflow.generation.toolchain import Toolchain, scratch
from decayflow.jobs import Job


def main(job: Job) -> None:
    (target,) = job.output
    tools = Toolchain(job.params["tools"])
    with scratch() as folder:
        chunk = Chunk(job.params["sample"], job.params["index"], tools, folder, job.find(".pileup"))
        make_once(target, lambda: make_chunk(chunk, job.find(".tar.gz"), target))
