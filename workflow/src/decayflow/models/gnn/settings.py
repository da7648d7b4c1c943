from dataclasses import dataclass, field
from typing import Any

from decayflow.models.base_settings import AnnealedSGDSettings

DENSE_GATV2 = "DenseGATv2"


@dataclass(frozen=True)
class GNNSettings(AnnealedSGDSettings):
    width: int = 256
    heads: int = 2
    shared_blocks: int = 4
    graph_blocks: int = 2
    convolution: str = DENSE_GATV2
    convolution_arguments: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_at_least(1, "width", "heads", "shared_blocks")
        self.require_at_least(0, "graph_blocks")
        if self.width % self.heads:
            raise ValueError(f"width ({self.width}) must be a multiple of heads ({self.heads})")
        if self.convolution == DENSE_GATV2 and self.convolution_arguments:
            raise ValueError(
                f"{DENSE_GATV2} takes no convolution_arguments; convolution: GATv2Conv does"
            )
