from decayflow.errors import InputError
from decayflow.files import make_once
from decayflow.generation.madgraph import build_gridpack
from decayflow.generation.toolchain import Toolchain
from decayflow.jobs import Job


def main(job: Job) -> None:
    (target,) = job.output
    card, model, tools = job.params["card"], job.params["model"], Toolchain(job.params["tools"])
    try:
        make_once(target, lambda: build_gridpack(card, model, tools, target, job.threads))
    except InputError as error:
        raise InputError(f"{job.params['name']}: {error}") from None
