"""`decayflow select`."""

from pathlib import Path

import pyarrow as pa

from decayflow.events.dataset import BATCH_EVENTS, view_columns, view_of
from decayflow.events.sample import refuse_empty, select_sample
from decayflow.events.selected import write_selected
from decayflow.files import as_csv
from decayflow.one_off.files import Project, check_paths, refuse_unknown
from decayflow.physics.decay_tree import trees_of
from decayflow.provenance import provenance


def select_files(
    files: list[Path], study: str, process: str, out: Path, config_file: Path | None
) -> None:
    project = Project(config_file)
    refuse_unknown("study", study, list(project.config.studies))
    refuse_unknown("process", process, list(project.config.processes))
    check_paths(files, out)
    recipe, settings = project.config.studies[study].recipe, project.config.processes[process]
    trees = trees_of(settings.tree)
    sources = ((path, project.read(path, process)) for path in files)
    sample = select_sample(sources, recipe, trees, cross_section_pb=settings.cross_section_pb)
    print(as_csv(["step", "events", "sum_weights"], sample.flow.rows()), end="")
    refuse_empty(sample.flow, ", ".join(map(str, files)))

    batches = (
        sample.events[n : n + BATCH_EVENTS] for n in range(0, len(sample.events), BATCH_EVENTS)
    )
    inputs = pa.concat_tables(
        pa.table(view_columns(view_of(b, recipe, "pt", trees))) for b in batches
    )
    metadata = {
        "recipe": recipe.model_dump(),
        "slots": recipe.slots,
        "roles": trees.roles if trees else [],
        "provenance": provenance() | {"files": list(map(str, files))},
    }
    write_selected(
        out, sample, metadata, dict(zip(inputs.column_names, inputs.columns, strict=True))
    )
