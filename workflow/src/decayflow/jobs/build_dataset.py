from decayflow.config.recipe import Recipe
from decayflow.events.dataset import write_dataset
from decayflow.jobs import Job
from decayflow.provenance import provenance
from decayflow.tables import read_metadata


def main(job: Job) -> None:
    params = job.params
    selected = {path.stem: path for path in job.input}
    origins = {
        name: read_metadata(path, "selected")["provenance"] for name, path in selected.items()
    }
    metadata = params["metadata"] | {
        "provenance": provenance() | params["run"] | {"processes": origins}
    }
    write_dataset(job.output[0], selected, Recipe(**params["recipe"]), params["split"], metadata)
