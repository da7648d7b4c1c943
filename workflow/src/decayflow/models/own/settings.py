from dataclasses import dataclass, field
from typing import Any

from decayflow.models.base_settings import NetworkSettings


@dataclass(frozen=True)
class OwnSettings(NetworkSettings):
    learning_rate: float = 1e-3
    arguments: dict[str, Any] = field(default_factory=dict)
