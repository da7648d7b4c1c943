from dataclasses import dataclass

from decayflow.models.base_settings import AnnealedAdamWSettings


@dataclass(frozen=True)
class TransformerSettings(AnnealedAdamWSettings):
    width: int = 32
    layers: int = 3
    heads: int = 4
    pair_width: int = 16
    assignment_weight: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_at_least(1, "width", "layers", "heads", "pair_width")
        self.require_at_least(0, "assignment_weight")
        for name in ("width", "pair_width"):
            if getattr(self, name) % self.heads:
                raise ValueError(
                    f"{name} ({getattr(self, name)}) must be a multiple of heads ({self.heads})"
                )
