"""What a training of any model is given, and what it hands back."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from decayflow.errors import InputError
from decayflow.models.inputs import Layout
from decayflow.training.data import Events


@dataclass(frozen=True)
class Task:
    job: dict[str, Any]
    settings: Any
    layout: Layout
    dataset: Path
    splits: dict[str, Events]
    folder: Path
    threads: int
    model_metadata: dict[str, Any]


class Epoch(NamedTuple):
    epoch: int  # from 1
    train_loss: float
    validation_loss: float
    validation_auc: float

    def __str__(self) -> str:
        return (
            f"epoch {self.epoch}: loss {self.train_loss:.4f}, "
            f"validation loss {self.validation_loss:.4f}, AUC {self.validation_auc:.4f}"
        )


class Curves(list[Epoch]):
    @property
    def best(self) -> Epoch:
        """By validation AUC, which unlike the loss means the same for every α and model."""
        return max(self, key=lambda epoch: epoch.validation_auc)

    def finished(self, epochs: int, patience: int | None) -> bool:
        if len(self) >= epochs:
            return True
        return bool(self) and patience is not None and len(self) - self.best.epoch >= patience


def require_convergence(job: dict[str, Any], epoch: int, *losses: float) -> None:
    if not all(map(math.isfinite, losses)):
        raise InputError(
            f"{job['name']}: the loss diverged in epoch {epoch}; lower learning_rate"
            + (" or alpha" if job["alpha"] else "")
        )


@dataclass(frozen=True)
class Outcome:
    curves: Curves
    scores: dict[str, NDArray[Any]]  # by split
    summary: dict[str, Any]
    inspection: dict[str, Any] = field(default_factory=dict)
