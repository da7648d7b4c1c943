from dataclasses import dataclass

from decayflow.models.base_settings import AnnealedAdamWSettings


@dataclass(frozen=True)
class LGATrSettings(AnnealedAdamWSettings):
    width: int = 32
    vectors: int = 16
    layers: int = 3
    heads: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_at_least(1, "width", "vectors", "layers", "heads")
