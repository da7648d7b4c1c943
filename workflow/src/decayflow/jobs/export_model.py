"""Copies the chosen training's model to a fixed place, and adds ONNX if it is a network."""

import shutil

from decayflow.files import atomic, read_json
from decayflow.jobs import Job


def main(job: Job) -> None:
    best = read_json(job.input[0])
    [source] = (job.input[0].parents[1] / "trainings" / best["name"]).glob("model.*")
    copy = job.output[0] / source.name
    with atomic(copy) as partial:
        shutil.copyfile(source, partial)
    if best["model"] != "bdt":
        from decayflow.models.export import export_onnx

        # The configuration names this model, so its code is the user's own choice.
        export_onnx(copy, copy.with_suffix(".onnx"), trust=best["model"])
