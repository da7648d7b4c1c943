"""A finished study, as tables and figures read it."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from decayflow.analysis.metrics import as_scores, read_scores
from decayflow.analysis.statistics import AUC, Array, Estimate, Scores
from decayflow.models.settings import dataset_view
from decayflow.tables import read_metadata

# The endings that a paper's tables look for in the names of further entries.
TUNED, PAPER_SIZE = "_tuned", "_paper_size"
ORDERINGS = {"gen": "generator order", "pt": "pT order"}


class Configuration:
    """Trainings that differ in their seed alone."""

    def __init__(self, study: "StudyResults", runs: pd.DataFrame) -> None:
        first = runs.iloc[0]
        self.study = study
        self.runs = runs
        self.folders = [study.folder / "trainings" / name for name in runs["name"]]
        self.experiment: str = first.experiment
        self.variant: str = first.variant
        self.model: str = first.model
        self.inputs: str = first.inputs
        self.ordering: str = first.ordering
        self.view = dataset_view(self.inputs, self.ordering)
        self.stage: str = first.stage
        self.edge_labels: str = first.edge_labels
        self.alpha = float(first.alpha)
        self.chosen = bool(first.chosen)
        self.n_train = int(first.n_train)
        self.settings: dict[str, Any] = json.loads(first.settings)
        self.validation_auc = float(runs.validation_auc.mean())

    @property
    def variant_label(self) -> str:
        """Such as `DNN low`; the ordering is left to `full_label`, or to a panel's title."""
        return f"{self.study.labels[self.experiment]} {self.inputs.replace('_', ' ')}"

    @property
    def label(self) -> str:
        task = f", α = {self.alpha:g}" if self.alpha else ""
        control = f", {self.edge_labels} labels" if self.edge_labels != "decay" else ""
        return self.variant_label + task + control

    @property
    def full_label(self) -> str:
        return self.label + (f" ({self.ordering})" if len(self.study.orderings) > 1 else "")

    @cached_property
    def test_scores(self) -> list[Scores]:
        return [as_scores(read_scores(folder, "test")) for folder in self.folders]

    @cached_property
    def auc(self) -> AUC:
        return AUC.over_seeds([AUC.of(scores) for scores in self.test_scores])

    @property
    def rejection(self) -> Estimate:
        """At 50 % signal efficiency."""
        values, errors = self.runs.rejection_50, self.runs.rejection_50_error
        if math.isinf(values.max()):
            return Estimate(math.inf, math.inf)
        # The seeds share their test events, so that part does not average out.
        of_seeds = float(values.sem()) if len(values) > 1 else 0.0
        return Estimate(float(values.mean()), math.hypot(errors.mean(), of_seeds))

    @property
    def smaller(self) -> list["Configuration"]:
        """The same on fewer training events, the fewest first."""
        return self.study.select("size", variant=self.variant, alpha=self.alpha)

    def inspection(self, seed_index: int = 0) -> dict[str, Array]:
        with np.load(self.folders[seed_index] / "inspection.npz") as arrays:
            return dict(arrays)


def best_of(configurations: Iterable[Configuration]) -> Configuration:
    return max(configurations, key=lambda configuration: configuration.validation_auc)


@dataclass
class StudyResults:
    folder: Path
    views: list[str]
    reproduces: str | None = None
    labels: dict[str, str] = field(default_factory=dict)  # By experiment.
    matched_study: str | None = None

    @cached_property
    def metrics(self) -> pd.DataFrame:
        # An experiment may be called NA or null.
        return pd.read_csv(self.folder / "metrics.csv", keep_default_na=False, na_values=[""])

    @cached_property
    def cutflow(self) -> pd.DataFrame:
        return pd.read_csv(self.folder / "cutflow.csv", keep_default_na=False, na_values=[""])

    @cached_property
    def configurations(self) -> list[Configuration]:
        groups = self.metrics.groupby("configuration", sort=False)
        return [Configuration(self, runs) for _, runs in groups]

    @cached_property
    def orderings(self) -> list[str]:
        return [ordering for ordering in ORDERINGS if ordering in set(self.metrics.ordering)]

    def select(self, stage: str = "final", **wanted: Any) -> list[Configuration]:
        return [
            configuration
            for configuration in self.configurations
            if configuration.stage == stage
            and all(getattr(configuration, key) == value for key, value in wanted.items())
        ]

    def best_models(self, **wanted: Any) -> list[Configuration]:
        """Each variant at its best α, which may be 0."""
        found = self.select(edge_labels="decay", **wanted)
        variants = dict.fromkeys(configuration.variant for configuration in found)
        return [best_of(c for c in found if c.variant == variant) for variant in variants]

    def metadata(self, view: str = "pt") -> dict[str, Any]:
        return read_metadata(self._dataset(view), "dataset")

    def events(self, view: str, split: str, *columns: str) -> dict[str, Array]:
        """A split's identities, labels, weights and `columns`, with nested lists as axes."""
        names = ["event_id", "process", "label", "weight", *columns]
        table = pq.read_table(self._dataset(view), columns=names, filters=[("split", "==", split)])
        arrays = {}
        for name in names:
            column, shape = table[name].combine_chunks(), [table.num_rows]
            while hasattr(column, "value_lengths"):
                shape.append(len(column[0]))
                column = column.flatten()
            arrays[name] = column.to_numpy(zero_copy_only=False).reshape(shape)
        return arrays

    def inspected_events(self, view: str, event_id: Array, *columns: str) -> dict[str, Array]:
        """The test events that a training inspected, in its order."""
        events = self.events(view, "test", *columns)
        rows = pd.Index(events["event_id"]).get_indexer(pd.Index(event_id))
        return {name: array[rows] for name, array in events.items()}

    def _dataset(self, view: str) -> Path:
        return self.folder / "datasets" / f"{view}.parquet"
