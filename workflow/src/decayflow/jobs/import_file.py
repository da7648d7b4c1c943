from pathlib import Path

from decayflow.config.process import NanoAOD
from decayflow.events.chunk import write_chunk
from decayflow.events.readers import read_reconstructed
from decayflow.files import make_once
from decayflow.generation.external import simulate_file
from decayflow.generation.simulate import Chunk
from decayflow.generation.toolchain import Toolchain, scratch
from decayflow.jobs import Job
from decayflow.provenance import provenance


def main(job: Job) -> None:
    (target,) = job.output
    path, sample = Path(job.params["file"]), job.params["sample"]
    origin = provenance() | {"file": str(path)}
    with scratch() as folder:
        if sample is None:
            batches = read_reconstructed(path, NanoAOD(**job.params["nanoaod"]))
        else:
            tools = Toolchain(job.params["tools"])
            batches = simulate_file(path, Chunk(sample, 0, tools, folder, job.find(".pileup")))
            origin |= {"sample": sample, "tools": tools.versions()}
        make_once(target, lambda: write_chunk(target, batches, origin))
