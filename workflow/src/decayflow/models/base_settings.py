"""What the settings of all models share. Standard library only."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, get_args, get_origin, get_type_hints


@dataclass(frozen=True)
class Settings:
    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid"}

    def __post_init__(self) -> None:
        for name, hint in get_type_hints(type(self)).items():
            if get_origin(hint) is Literal and getattr(self, name) not in get_args(hint):
                choices = ", ".join(c for c in get_args(hint) if isinstance(c, str))
                raise ValueError(f"{name} must be one of {choices}, not {getattr(self, name)!r}")

    def require_at_least(self, minimum: float, *names: str) -> None:
        for name in names:
            value = getattr(self, name)
            if value is not None and not minimum <= value < math.inf:
                raise ValueError(f"{name} must be at least {minimum}, not {value}")

    def require_positive(self, name: str) -> None:
        if not 0 < getattr(self, name) < math.inf:
            raise ValueError(f"{name} must be above 0, not {getattr(self, name)}")


@dataclass(frozen=True)
class NetworkSettings(Settings):
    epochs: int = 100
    batch_size: int = 512
    optimizer: Literal["adam", "adamw", "sgd"] = "adam"
    learning_rate: float = 1e-4
    final_learning_rate: float | None = None
    momentum: float = 0.9
    weight_decay: float = 1e-4
    patience: int | None = None
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    # YAML reads a bare on or off as a boolean.
    compile: Literal["auto", "on", "off", True, False] = "auto"

    def __post_init__(self) -> None:
        if isinstance(self.compile, bool):
            object.__setattr__(self, "compile", "on" if self.compile else "off")
        super().__post_init__()
        self.require_at_least(1, "epochs", "patience")
        # Batch normalisation needs two events.
        self.require_at_least(2, "batch_size")
        self.require_at_least(0, "final_learning_rate", "momentum", "weight_decay")
        self.require_positive("learning_rate")
        if self.momentum >= 1:
            raise ValueError(f"momentum must be below 1, not {self.momentum}")


@dataclass(frozen=True)
class DenseSettings(NetworkSettings):
    layers: int = 8
    width: int = 1024

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_at_least(1, "layers", "width")


@dataclass(frozen=True)
class AnnealedSGDSettings(NetworkSettings):
    """The training of the decay-aware paper."""

    batch_size: int = 2048
    optimizer: Literal["adam", "adamw", "sgd"] = "sgd"
    learning_rate: float = 0.01
    final_learning_rate: float | None = 1e-4
    weight_decay: float = 5e-5


@dataclass(frozen=True)
class AnnealedAdamWSettings(NetworkSettings):
    epochs: int = 20
    batch_size: int = 256
    optimizer: Literal["adam", "adamw", "sgd"] = "adamw"
    learning_rate: float = 1e-2
    final_learning_rate: float | None = 1e-4
    weight_decay: float = 0.1
