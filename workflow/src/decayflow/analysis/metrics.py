"""metrics.csv: a row per training."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd

from decayflow.analysis.statistics import AUC, Scores, rejection
from decayflow.files import read_json
from decayflow.training.choice import best_configuration

COLUMNS = [
    "name", "model", "inputs", "ordering", "alpha", "edge_labels", "seed", "n_train",
    "auc", "auc_error", "rejection_50", "rejection_50_error", "split", "stage", "chosen",
    "validation_auc", "validation_auc_error", "edge_auc", "train_fraction", "n_parameters",
    "best_epoch", "experiment", "variant", "configuration", "settings",
]  # fmt: skip


def read_scores(training: Path, split: str) -> pd.DataFrame:
    return pd.read_parquet(training / "scores.parquet", filters=[("split", "==", split)])


def as_scores(events: pd.DataFrame) -> Scores:
    return Scores(events.label.to_numpy() == 1, events.score.to_numpy(), events.weight.to_numpy())


def metrics_table(trainings: list[Path]) -> pd.DataFrame:
    rows = [_measure(training) for training in trainings]
    # A winner for each search, and a best α > 0 for each kind of edge label.
    rivals = defaultdict(list)
    for row in rows:
        task = row["stage"] == "final" and (row["edge_labels"], row["alpha"] > 0)
        rivals[row["variant"], row["stage"], row["train_fraction"], task].append(row)
    winners = {best_configuration(group)["configuration"] for group in rivals.values()}
    for row in rows:
        row["chosen"] = row["configuration"] in winners
    return pd.DataFrame(rows, columns=COLUMNS)


def _measure(training: Path) -> dict[str, Any]:
    summary = read_json(training / "summary.json")
    split = "test" if summary["report_test"] else "validation"
    scores = {name: as_scores(read_scores(training, name)) for name in {split, "validation"}}
    auc, rejected = AUC.of(scores[split]), rejection(scores[split], 0.5)
    return summary | {
        "split": split,
        "auc": auc.value,
        "auc_error": auc.event_error,
        "rejection_50": rejected.value,
        "rejection_50_error": rejected.error,
        "validation_auc_error": AUC.of(scores["validation"]).event_error,
        "settings": json.dumps(summary["settings"]),
    }
