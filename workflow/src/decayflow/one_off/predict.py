"""`decayflow predict`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from decayflow.config.recipe import Recipe
from decayflow.errors import InputError
from decayflow.events.cutflow import CutFlow
from decayflow.events.dataset import view_of
from decayflow.events.file_kinds import blaming
from decayflow.events.sample import refuse_empty
from decayflow.events.selection import select
from decayflow.events.watch import Watch
from decayflow.files import atomic
from decayflow.models.saved import load_model
from decayflow.one_off.files import Project, check_paths, refuse_unknown
from decayflow.physics.decay_tree import trees_of


def predict_files(
    model_file: Path,
    files: list[Path],
    out: Path | None,
    process: str | None,
    config_file: Path | None,
    trust: str | None,
) -> None:
    check_paths(files, out)
    if out and out.suffix not in (".csv", ".parquet"):
        raise InputError(f"--out: {out} must end in .csv or .parquet")
    scores = pa.concat_tables(
        _score(load_model(model_file, trust), files, process, Project(config_file))
    )
    if out is None:
        pyarrow.csv.write_csv(scores, sys.stdout.buffer)
        return
    with atomic(out) as partial:
        (pyarrow.csv.write_csv if out.suffix == ".csv" else pq.write_table)(scores, partial)


def _score(
    model: Any, files: list[Path], process: str | None, project: Project
) -> Iterator[pa.Table]:
    dataset = model.metadata["dataset"]
    recipe, processes = Recipe(**dataset["recipe"]), dataset["processes"]
    (signal,) = [name for name, about in processes.items() if about["signal"]]
    trees = None
    if recipe.selection.match.required != "none":
        if process is None:
            raise InputError(
                "this model takes only truth-matched events, so say which process the files hold: "
                f"--process {' or '.join(processes)}"
            )
        refuse_unknown("process", process, list(processes))
        trees = trees_of(processes[process]["trees"])
    total, watch = CutFlow(), Watch(recipe, trees)
    for path in files:
        with blaming(path):
            first = 0
            for batch in project.read(path, process or signal):
                events, flow = select(batch.events, recipe, trees)
                watch.note(batch.events)
                total += batch.counts + flow
                view = view_of(
                    events, recipe, dataset["view"], trees, trees_of(processes[signal]["trees"])
                )
                variables = np.array([view.variables[name] for name in dataset["variables"]])
                ids = ak.to_numpy(events.event_id)
                kept = np.isin(ak.to_numpy(batch.events.event_id), ids)
                entries = first + np.arange(len(kept)) if batch.entries is None else batch.entries
                if len(events):
                    inputs = view.p4, view.kind, variables.reshape(-1, len(events)).T
                    columns: dict[str, Any] = {
                        "file": [str(path)] * len(ids),
                        "entry": entries[kept],
                    }
                    columns |= {"event_id": ids, "weight": ak.to_numpy(events.weight)}
                    columns["score"] = model.score(*inputs)
                    yield pa.table(columns | _assignment(model, inputs, process or signal))
                first += len(kept)
    watch.complain(files)
    refuse_empty(total, ", ".join(map(str, files)))


def _assignment(model: Any, inputs: tuple[Any, ...], process: str) -> dict[str, pa.Array]:
    """The object in each role, by name, if the model can tell for this process."""
    dataset = model.metadata["dataset"]
    if model.metadata["job"]["model"] != "transformer":
        return {}
    refuse_unknown("process", process, list(dataset["processes"]))
    if not dataset["processes"][process]["trees"]:
        return {}
    found, names = model.assign(*inputs, process), pa.array(dataset["slots"])
    return {"tree": pa.array(found.pop("tree"))} | {
        role: names.take(pa.array(slots, mask=slots < 0)) for role, slots in found.items()
    }
