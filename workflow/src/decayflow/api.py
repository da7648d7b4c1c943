"""Loads a dataset for your own analysis: `from decayflow.api import load_dataframe`."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from decayflow.errors import InputError
from decayflow.events.identity import SPLITS
from decayflow.physics.kinematics import COMPONENTS
from decayflow.tables import read_metadata


def _read(path: str | Path, split: str | None) -> tuple[pa.Table, dict[str, Any]]:
    metadata = read_metadata(path, "dataset")
    if split is not None and split not in SPLITS:
        raise InputError(f"split must be one of {', '.join(SPLITS)}, not {split!r}")
    return pq.read_table(path, filters=[("split", "==", split)] if split else None), metadata


def load_arrays(path: str | Path, split: str | None = None) -> Any:
    """An awkward array of all columns, whose `p4` has `vector`'s methods: `events.p4[:, 0].pt`."""
    import awkward as ak
    import vector

    events = ak.from_arrow(_read(path, split)[0])
    events["p4"] = ak.zip(
        {name: events.p4[..., n] for n, name in enumerate(COMPONENTS)}, with_name="Momentum4D"
    )
    return ak.Array(events, behavior=vector.backends.awkward.behavior)


def load_dataframe(path: str | Path, split: str | None = None) -> Any:
    """A flat pandas table, with columns such as `bjet1_px` and `bjet1_kind` for each slot."""
    import awkward as ak

    table, metadata = _read(path, split)
    p4, kind = (ak.to_numpy(ak.from_arrow(table[name])) for name in ("p4", "kind"))
    columns: dict[str, Any] = {}
    for place, slot in enumerate(metadata["slots"]):
        columns |= {f"{slot}_{name}": p4[:, place, n] for n, name in enumerate(COMPONENTS)}
        columns[f"{slot}_kind"] = kind[:, place]
    flat = table.drop_columns(["p4", "kind", "role", "matched", "edge_label"])
    return pa.table({name: flat[name] for name in flat.column_names} | columns).to_pandas()


def load_graphs(path: str | Path, split: str | None = None) -> list[Any]:
    """A fully connected torch-geometric graph per event, without its empty slots.

    `x` is the four-vectors; there are also `kind`, `edge_label`, `y` and `weight`.
    """
    import awkward as ak
    import torch
    from torch_geometric.data import Data

    table, _ = _read(path, split)
    names = ("p4", "kind", "edge_label", "label", "weight")
    columns = [torch.tensor(ak.to_numpy(ak.from_arrow(table[name]))) for name in names]
    graphs = []
    for p4, kind, edge_label, label, weight in zip(*columns, strict=True):
        filled = kind > 0
        nodes = torch.arange(int(filled.sum()))
        graphs.append(
            Data(
                x=p4[filled].float(),
                kind=kind[filled].long(),
                edge_index=torch.cartesian_prod(nodes, nodes).T,
                edge_label=edge_label[filled][:, filled].flatten().long(),
                y=label.long()[None],
                weight=weight[None],
            )
        )
    return graphs
