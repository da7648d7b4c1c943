"""Joins a study's selected events into one table per view. docs/formats.md describes it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from decayflow.config.recipe import Recipe
from decayflow.errors import InputError
from decayflow.events.identity import SPLITS, assign_splits, scramble
from decayflow.events.objects import Objects
from decayflow.events.views import View, build_view
from decayflow.files import atomic
from decayflow.physics.decay_tree import DecayTrees, trees_of
from decayflow.physics.truth import Array
from decayflow.tables import encode_metadata, read_metadata

BATCH_EVENTS = 20_000
FEWEST_PER_SPLIT = 5


def view_of(
    events: ak.Array,
    recipe: Recipe,
    view: str,
    trees: DecayTrees | None,
    signal: DecayTrees | None = None,
) -> View:
    objects = Objects.of(events, len(trees.roles) if trees else 0)
    return build_view(objects, recipe, view, trees, signal or trees)


def view_columns(view: View) -> dict[str, pa.Array]:
    truth = view.truth
    arrays = {
        "p4": view.p4,
        "kind": view.kind,
        "role": truth.role,
        "matched": truth.matched,
        "edge_label": truth.edge_label,
        **view.variables,
    }
    return {name: _fixed_size(values) for name, values in arrays.items()}


def _fixed_size(values: Array) -> pa.Array:
    column = pa.array(values.ravel())
    for size in reversed(values.shape[1:]):
        kind = pa.list_(pa.field("item", column.type, nullable=False), size)
        column = pa.FixedSizeListArray.from_arrays(column, type=kind)
    return column


def write_dataset(
    path: Path,
    selected: dict[str, Path],
    recipe: Recipe,
    split: dict[str, float],
    metadata: dict[str, Any],
) -> None:
    """`metadata` holds the study, the view, and each process's label, signal flag and trees."""
    processes = {
        name: _describe(process, read_metadata(selected[name], "selected"))
        for name, process in metadata["processes"].items()
    }
    _check_events(selected, split)
    with atomic(path) as partial:
        writer = None
        for table, view in _tables(selected, recipe, metadata["view"], processes, split):
            writer = writer or pq.ParquetWriter(partial, table.schema, compression="zstd")
            writer.write_table(table)
            layout = {"slots": view.slots, "variables": list(view.variables)}
        assert writer is not None
        labels = [DecayTrees(p["trees"]).label_matrices for p in processes.values() if p["trees"]]
        layout["edge_classes"] = 1 + max((int(np.max(each)) for each in labels), default=0)  # type: ignore[assignment]
        whole = {**metadata, **layout, "processes": processes, "recipe": recipe.model_dump()}
        writer.add_key_value_metadata(encode_metadata("dataset", whole))
        writer.close()


def _describe(process: dict[str, Any], selected: dict[str, Any]) -> dict[str, Any]:
    trees = trees_of(process["trees"])
    sigma = selected["cutflow"][-1]["sum_weights"] if selected["weights_in_pb"] else None
    return {**process, "roles": list(trees.roles) if trees else [], "cross_section_pb": sigma}


def _tables(
    selected: dict[str, Path],
    recipe: Recipe,
    view_name: str,
    processes: dict[str, Any],
    split: dict[str, float],
) -> Iterator[tuple[pa.Table, View]]:
    backgrounds = {name: p for name, p in processes.items() if not p["signal"]}
    unknown = [name for name, p in backgrounds.items() if p["cross_section_pb"] is None]
    if unknown and len(backgrounds) > 1:
        raise InputError(
            f"processes.{unknown[0]}.cross_section_pb: is needed to mix several backgrounds, "
            "since its files state none"
        )
    (signal,) = [trees_of(process["trees"]) for process in processes.values() if process["signal"]]
    for name, process in processes.items():
        trees = trees_of(process["trees"])
        for batch in pq.ParquetFile(selected[name]).iter_batches(BATCH_EVENTS):
            view = view_of(ak.from_arrow(batch), recipe, view_name, trees, signal)
            splits = assign_splits(batch["event_id"].to_numpy(), **split)
            columns = {
                "event_id": batch["event_id"],
                "process": pa.repeat(name, len(batch)),
                "label": np.full(len(batch), process["signal"], np.int8),
                "split": pa.array(SPLITS).take(splits),
                "weight": batch["weight"],
                "tree": batch["tree"],
            }
            table = pa.table(columns | view_columns(view))
            # Otherwise awkward and numpy would wrap each column in a mask.
            yield table.cast(pa.schema(field.with_nullable(False) for field in table.schema)), view


def _check_events(selected: dict[str, Path], split: dict[str, float]) -> None:
    """Every split has events of every process, and no event or seed is there twice."""
    ids, contents, seeds = [], [], []
    for name, path in selected.items():
        events = ak.from_arrow(pq.read_table(path, columns=["event_id", "jets", "met"]))
        ids.append(ak.to_numpy(events.event_id))
        contents.append(_fingerprints(events))
        seeds += read_metadata(path, "selected")["provenance"].get("seeds", [])
        sizes = np.bincount(assign_splits(ids[-1], **split), minlength=len(SPLITS))
        if sizes.min() < FEWEST_PER_SPLIT:
            raise InputError(
                f"{name}: too few events for the split: of {len(events)} selected, "
                f"{sizes.min()} fall in {SPLITS[sizes.argmin()]}, and each needs {FEWEST_PER_SPLIT}"
            )
    owner = np.repeat(list(selected), [len(each) for each in ids])
    for keys in (np.concatenate(ids), np.concatenate(contents)):
        _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        if (repeated := (sizes[group] > 1) & (keys != 0)).any():
            raise InputError(
                f"{' and '.join(sorted(set(owner[repeated])))}: {repeated.sum():,} events appear "
                "more than once; is a file listed twice, or made with the same seed as another?"
            )
    if len(set(seeds)) < len(seeds):
        raise InputError("two chunks happen to share a seed; change the setting seed")


def _fingerprints(events: ak.Array) -> Array:
    """Equal for copies of an event under different identities; 0 for one with nothing in it."""
    sums = [ak.sum(events.jets[key], axis=1) for key in ("pt", "eta", "phi")]
    prints = np.zeros(len(events), np.uint64)
    for values in [*sums, events.met.pt, events.met.phi]:
        prints = scramble(prints + ak.to_numpy(values).astype(np.float32).view(np.uint32))
    return prints
