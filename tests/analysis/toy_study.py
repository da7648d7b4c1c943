"""A study's datasets without a simulation: random objects, the first one harder in the signal."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from decayflow.config.schema import Config
from decayflow.files import write_text
from decayflow.physics.decay_tree import DecayTrees
from decayflow.tables import write_table

LBN_VARIABLES = ["max_delta_eta_jl", "closest_pair_mass", "sphericity"]


def nested(array):
    column = pa.array(array.ravel())
    for size in array.shape[:0:-1]:
        column = pa.FixedSizeListArray.from_arrays(column, size)
    return column


def write_datasets(folder: Path, config: Config, name: str, events: int, padded=False) -> None:
    """`events` per process. A tenth have a negative weight; `padded` empties some last slots."""
    study = config.studies[name]
    random = np.random.default_rng(5)
    count, slots = events * len(study.processes), len(study.slots)
    process = np.repeat(study.processes, events)
    is_signal = process == study.signal
    momentum = random.normal(0, 50, (count, slots, 3))
    momentum[is_signal, 0] *= 2.5
    p4 = np.concatenate([np.sqrt((momentum**2).sum(-1, keepdims=True) + 25), momentum], axis=-1)
    kind = np.full((count, slots), 3, np.int8)
    kind[padded & (random.random(count) < 0.4), -1] = 0
    p4[kind == 0] = 0
    weight = np.where(np.arange(count) % 10 == 7, -1.0, 1.0) / events

    tree = np.full(count, -1, np.int8)
    role = np.full((count, slots), -1, np.int8)
    edge_label = np.full((count, slots, slots), -1, np.int8)
    processes = {}
    for each in study.processes:
        own, texts = process == each, config.processes[each].tree
        roles = list(DecayTrees(texts).roles) if texts else []
        if texts:
            seen = min(slots, len(roles))
            tree[own] = random.integers(len(texts), size=events)
            role[own, :seen] = np.arange(seen)
            matrices = np.array(DecayTrees(texts).label_matrices)
            edge_label[own, :seen, :seen] = matrices[tree[own], :seen, :seen]
        processes[each] = {
            "label": config.processes[each].label or each,
            "signal": each == study.signal,
            "roles": roles,
            "trees": texts,
            "cross_section_pb": weight[own].sum(),
        }
    role[kind == 0] = -1
    edge_label[(kind == 0)[:, None] | (kind == 0)[:, :, None]] = -1

    variables = [*study.variables, *(LBN_VARIABLES if study.variable_sets else [])]
    columns = {
        "event_id": np.arange(count, dtype=np.uint64),
        "process": process,
        "label": is_signal.astype(np.int8),
        "split": np.array(["train", "validation", "train", "test"])[np.arange(count) // 10 % 4],
        "weight": weight,
        "tree": tree,
        **{key: nested(x) for key, x in (("p4", p4), ("kind", kind), ("role", role))},
        "matched": nested(role >= 0),
        "edge_label": nested(edge_label),
        **{variable: random.normal(0.5 * is_signal) for variable in variables},
    }
    for view in config.views(name):
        metadata = {
            "study": name,
            "view": view,
            "slots": processes[study.signal]["roles"] if view == "gen" else study.slots,
            "variables": variables,
            "edge_classes": int(edge_label.max()) + 1,
            "processes": processes,
            "recipe": study.recipe.model_dump(),
            "provenance": {"commit": "abc", "cards": {"run": "line one\n<b>line two</b>"}},
        }
        write_table(folder / "datasets" / f"{view}.parquet", pa.table(columns), "dataset", metadata)
    rows = [f"{each},all,{4 * events},3.2\n{each},jets,{events},0.8\n" for each in study.processes]
    write_text(folder / "cutflow.csv", "process,step,events,sum_weights\n" + "".join(rows))
