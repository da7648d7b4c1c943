"""A small dataset in the real format, and jobs to train on it."""

import numpy as np
import pyarrow as pa
from torch import nn

from decayflow.tables import write_table

# Order ℓ, ν, b1, b2, q1, q2.
TTBAR_LABELS = np.array(
    [
        [0, 1, 2, 4, 5, 5],
        [1, 0, 2, 4, 5, 5],
        [2, 2, 0, 3, 4, 4],
        [4, 4, 3, 0, 2, 2],
        [5, 5, 4, 2, 0, 1],
        [5, 5, 4, 2, 1, 0],
    ],
    np.int8,
)
TOPS = "[t -> (W -> lep nu) b_lep] [t -> b_had (W -> q1 q2)]"
ROLES = ["lep", "nu", "b_lep", "b_had", "q1", "q2"]
SMALL = {"epochs": 4, "batch_size": 64, "optimizer": "adam", "learning_rate": 0.01}
SETTINGS = {
    "lbn": {**SMALL, "combinations": 4, "layers": 1, "width": 16},
    "dnn": {**SMALL, "layers": 2, "width": 16},
    "mlp": {**SMALL, "layers": 2, "width": 16},
    "gnn": {**SMALL, "width": 16, "shared_blocks": 2, "graph_blocks": 1},
    "transformer": {**SMALL, "width": 16, "layers": 1, "pair_width": 8},
    "lgatr": {**SMALL, "width": 8, "vectors": 4, "layers": 1, "heads": 2},
    "bdt": {"trees": 10, "depth": 3, "learning_rate": 0.3, "objective": "logistic"},
    "training.toy:Linear": SMALL,
}


class Linear(nn.Module):
    """A user's model, with dropout so that it draws random numbers."""

    def __init__(self, slots, variables, edge_classes, dropout=0.1):
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.objects = nn.Linear(slots, 1)

    def forward(self, p4, kind, variables):
        return self.objects(self.dropout(p4[..., 0].log1p() - 4.5))


def columns(events=900, padded=False):
    """Signal is harder than background. With `padded`, a third of the events lack the last jet."""
    rng = np.random.default_rng(1)
    label = (rng.random(events) < 0.5).astype(np.int8)
    momentum = rng.normal(size=(events, 6, 3)) * (40 + 40 * label)[:, None, None]
    kind = np.tile(np.array([1, 4, 2, 2, 3, 3], np.int8), (events, 1))
    mass = np.where(np.isin(kind, (2, 3)), rng.uniform(3, 15, kind.shape), 0)
    energy = np.sqrt((momentum**2).sum(-1) + mass**2)
    p4 = np.concatenate([energy[..., None], momentum], -1)
    edge_label = np.tile(TTBAR_LABELS, (events, 1, 1))
    if padded:
        short = rng.random(events) < 1 / 3
        p4[short, 5] = kind[short, 5] = 0
        edge_label[short, 5] = edge_label[short, :, 5] = -1
    return {
        "event_id": np.arange(events, dtype=np.uint64) + np.uint64(2**63),
        "process": np.where(label, "zprime", "ttbar").astype(object),
        "label": label,
        "split": np.resize(np.array(["train"] * 3 + ["validation", "test"], object), events),
        "weight": np.where(label, 1e-3, 5.0) * np.where(rng.random(events) < 0.03, -1, 1),
        "p4": p4,
        "kind": kind,
        "edge_label": edge_label,
        "tree": np.zeros(events, np.int8),
        "role": np.where(kind > 0, np.arange(6), -1).astype(np.int8),
        "matched": kind > 0,
        "ht": np.hypot(p4[..., 1], p4[..., 2]).sum(1),
        "noise": rng.normal(size=events),
    }


def write_dataset(path, content, variables=("ht", "noise")):
    def nested(values):
        array = pa.array(values.ravel())
        for size in reversed(values.shape[1:]):
            array = pa.FixedSizeListArray.from_arrays(array, size)
        return array

    metadata = {
        "study": "toy",
        "slots": ["lepton1", "met", "bjet1", "bjet2", "jet1", "jet2"],
        "variables": list(variables),
        "edge_classes": 6,
        "processes": {
            "zprime": {"signal": True, "trees": [f"[Zp -> {TOPS}]"], "roles": ROLES},
            "ttbar": {"signal": False, "trees": [TOPS], "roles": ROLES},
        },
        "recipe": {"objects": "toy"},
    }
    table = pa.table({name: nested(values) for name, values in content.items()})
    write_table(path, table, "dataset", metadata)
    return path


def raw_inputs(content, split="test"):
    rows = content["split"] == split
    variables = np.stack([content["ht"], content["noise"]], 1)
    return content["p4"][rows], content["kind"][rows], variables[rows]


def job(model, settings=(), **changes):
    return {
        "name": "toy",
        "model": model,
        "inputs": "low",
        "ordering": "pt",
        "alpha": 0.0,
        "edge_labels": "decay",
        "seed": 1,
        "train_fraction": 1.0,
        "settings": {**SETTINGS.get(model, {}), **dict(settings)},
        "report_test": True,
        **changes,
    }
