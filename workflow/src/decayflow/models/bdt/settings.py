from dataclasses import dataclass
from typing import Literal

from decayflow.models.base_settings import Settings


@dataclass(frozen=True)
class BDTSettings(Settings):
    """Sound defaults, and not the decay-aware authors', whose weak baseline is in config.yaml."""

    trees: int = 300
    depth: int = 5
    learning_rate: float = 0.1
    objective: Literal["logistic", "squared_error"] = "logistic"
    subsample: float = 1.0
    min_child_weight: float = 1.0
    patience: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_at_least(1, "trees", "depth", "patience")
        self.require_at_least(0, "min_child_weight")
        self.require_positive("learning_rate")
        if not 0 < self.subsample <= 1:
            raise ValueError(f"subsample must be above 0 and at most 1, not {self.subsample}")
