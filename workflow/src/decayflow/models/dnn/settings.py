from dataclasses import dataclass

from decayflow.models.base_settings import DenseSettings


@dataclass(frozen=True)
class DNNSettings(DenseSettings):
    """Table 1 of the Lorentz Boost Network paper, for low-level inputs."""
