from dataclasses import dataclass

from decayflow.models.base_settings import AnnealedSGDSettings, DenseSettings


@dataclass(frozen=True)
class MLPSettings(AnnealedSGDSettings, DenseSettings):
    """Table 1 of the decay-aware paper, for 2HDM."""

    layers: int = 5
    width: int = 64
