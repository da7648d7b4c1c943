"""Copies the chosen training's model to a fixed place, and adds ONNX if it is a network."""

import shutil

from decayflow.files import atomic, read_json
from decayflow.jobs import Job
from decayflow.training.choice import best_configuration


def main(job: Job) -> None:
    best = best_configuration(map(read_json, job.input))
    [source] = (job.input[0].parents[1] / best["name"]).glob("model.*")
    copy = job.output[0] / source.name
    with atomic(copy) as partial:
        shutil.copyfile(source, partial)
    if best["model"] != "bdt":
        from decayflow.models.export import export_onnx

        # The configuration names this model, so its code is the user's own choice.
        export_onnx(copy, copy.with_suffix(".onnx"), trust=best["model"])
