from dataclasses import dataclass, field
from typing import Literal

from decayflow.models.base_settings import DenseSettings

BoostMode = Literal["pairs", "product", "combinations"]
SINGLE_FEATURES = ("E", "px", "py", "pz", "p", "pt", "eta", "phi", "m", "beta", "gamma")
PAIR_FEATURES = ("pair_cos", "pair_dr", "pair_ds", "pair_dy")
PAPER_FEATURES = ("E", "pt", "eta", "phi", "m", "pair_cos")


def check_layer(combinations: int, frames: int | None, boost_mode: str, names: list[str]) -> None:
    if boost_mode not in ("pairs", "product", "combinations"):
        raise ValueError(f"boost_mode must be pairs, product or combinations, not {boost_mode!r}")
    fewest = 2 if boost_mode == "combinations" else 1
    if combinations < fewest:
        raise ValueError(f"combinations must be at least {fewest}, not {combinations}")
    if frames is not None and boost_mode != "product":
        raise ValueError("frames is a setting of boost_mode product only")
    if frames is not None and frames < 1:
        raise ValueError(f"frames must be at least 1, not {frames}")
    known = SINGLE_FEATURES + PAIR_FEATURES
    for name in names:
        if name not in known:
            raise ValueError(f"features: {name!r} is not one of {', '.join(known)}")


@dataclass(frozen=True)
class LBNSettings(DenseSettings):
    """Table 1 of the paper, for generator order."""

    combinations: int = 13
    frames: int | None = None
    boost_mode: BoostMode = "pairs"
    features: list[str] = field(default_factory=lambda: list(PAPER_FEATURES))

    def __post_init__(self) -> None:
        super().__post_init__()
        check_layer(self.combinations, self.frames, self.boost_mode, self.features)
        if not self.features:
            raise ValueError("features must name at least one feature")
