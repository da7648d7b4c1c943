"""Boosting, round by round."""

import json
from typing import Any

import numpy as np
import xgboost
from numpy.typing import NDArray

from decayflow.errors import InputError
from decayflow.files import atomic
from decayflow.models.bdt.settings import BDTSettings
from decayflow.models.inputs import flat_features
from decayflow.progress import Progress
from decayflow.tables import METADATA_KEY
from decayflow.training.auc import weighted_auc
from decayflow.training.checkpoint import Checkpoint
from decayflow.training.data import Events
from decayflow.training.devices import claim_device, gpu_count
from decayflow.training.outcome import Curves, Epoch, Outcome, Task, require_convergence

OBJECTIVES = {"logistic": "binary:logistic", "squared_error": "reg:squarederror"}


class Objective:
    """The loss and its derivatives. XGBoost's own refuse negative weights."""

    def __init__(self, events: Events, name: str) -> None:
        self.label = events.label.astype(np.float64)
        self.weight = events.balanced_weight()
        self.logistic = name == "logistic"

    def loss(self, score: NDArray[Any]) -> float:
        error = np.abs(score - self.label)
        each = -np.log1p(-np.minimum(error, 1 - 1e-7)) if self.logistic else error**2
        return float(np.mean(self.weight * each))

    def derivatives(self, score: NDArray[Any], drawn: NDArray[Any]) -> dict[str, Any]:
        curvature = np.maximum(score * (1 - score), 1e-16) if self.logistic else 1.0
        # The signed gradient keeps the optimum; a positive curvature keeps each step downhill.
        # A negative weight pushes the score away from its label, and must not push ever harder.
        error = score - self.label
        error = np.where(self.weight < 0, error.clip(-1, 1), error)
        weight = self.weight * drawn
        return {"grad": weight * error, "hess": np.abs(weight) * curvature}


def fit_trees(task: Task) -> Outcome:
    if task.layout.edge_classes:
        raise InputError("bdt predicts no edge labels, so alpha must be 0")
    matrices = {
        name: xgboost.DMatrix(
            flat_features(np, task.layout, events.p4, events.kind, events.variables),
            label=events.label,
            nthread=task.threads,
        )
        for name, events in task.splits.items()
    }
    with claim_device(gpu_count() if xgboost.build_info()["USE_CUDA"] else 0) as device:
        booster, curves = _boost(task, matrices, device)
        scores = {name: booster.predict(matrices[name]) for name in matrices if name != "train"}
    booster.set_attr(**{METADATA_KEY: json.dumps(task.model_metadata)})
    with atomic(task.folder / "model.ubj") as partial:
        booster.save_model(partial)
    summary = {
        "n_parameters": sum(tree.count("leaf=") for tree in booster.get_dump()),
        "edge_auc": None,
        "device": device,
        "precision": "float32",
        "compiled": False,
    }
    return Outcome(curves, scores, summary)


def _boost(
    task: Task, matrices: dict[str, xgboost.DMatrix], device: str
) -> tuple[xgboost.Booster, Curves]:
    settings: BDTSettings = task.settings
    parameters = {
        "objective": OBJECTIVES[settings.objective],
        "base_score": 0.5,
        "max_depth": settings.depth,
        "eta": settings.learning_rate,
        "min_child_weight": settings.min_child_weight,
        "nthread": task.threads,
        "device": device,
    }
    checkpoint = Checkpoint(task, xgboost.__version__)
    curves, saved = checkpoint.restore()
    cached = [matrices["train"], matrices["validation"]]
    booster = xgboost.Booster(parameters, cached, bytearray(saved[0]) if saved else None)
    train = Objective(task.splits["train"], settings.objective)
    validation = Objective(task.splits["validation"], settings.objective)
    fitted = booster.predict(matrices["train"]) if saved else np.full(len(train.label), 0.5)
    progress = Progress(task.job["name"], settings.trees)
    while not curves.finished(settings.trees, settings.patience):
        # XGBoost's own subsample would draw other events after a restart.
        stream = np.random.default_rng([task.job["seed"] % 2**64, len(curves)])
        drawn = stream.random(len(fitted), np.float32) < settings.subsample
        booster.boost(matrices["train"], len(curves), **train.derivatives(fitted, drawn))
        fitted = booster.predict(matrices["train"])
        score = booster.predict(matrices["validation"])
        losses = train.loss(fitted), validation.loss(score)
        require_convergence(task.job, len(curves) + 1, *losses)
        auc = weighted_auc(validation.label, score, validation.weight)
        curves.append(Epoch(len(curves) + 1, *losses, auc))
        checkpoint.save(curves, lambda: [np.frombuffer(booster.save_raw(), np.uint8)])
        print(curves[-1], flush=True)
        progress.update(len(curves))
    return booster[: curves.best.epoch], curves
