from typing import Any

from decayflow.config.recipe import Recipe
from decayflow.events.selected import select_from_chunks
from decayflow.files import write_json
from decayflow.jobs import Job
from decayflow.physics.decay_tree import trees_of
from decayflow.tables import read_metadata
from decayflow.validation.chains import compare, filter_loss, inputs_of, with_planted_bias
from decayflow.validation.figure import draw_inputs


def main(job: Job) -> None:
    recipe, trees = Recipe(**job.params["recipe"]), trees_of(job.params["trees"])
    made = {path: read_metadata(path, "chunk")["provenance"]["sample"] for path in job.input}
    chunks = {chain: [path for path in made if made[path][chain]] for chain in ("stock", "audit")}
    chunks["tuned"] = [path for path in made if path not in chunks["stock"] + chunks["audit"]]
    samples = {chain: select_from_chunks(paths, job.params) for chain, paths in chunks.items()}
    tuned, stock = (inputs_of(samples[chain].events, recipe, trees) for chain in ("tuned", "stock"))
    planted = inputs_of(with_planted_bias(samples["tuned"].events), recipe, trees)
    result: dict[str, Any] = {
        "tuned": compare(tuned, stock),
        "planted": compare(planted, stock),
        "loss": filter_loss(samples["audit"], chunks["audit"]),
        "cutflows": {chain: sample.flow.to_json() for chain, sample in samples.items()},
    }
    draw_inputs(tuned, stock, result["tuned"]["p_values"], job.output[1:])
    write_json(job.output[0], result)
