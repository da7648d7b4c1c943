"""The models that a study compares."""

from typing import Any, Literal

from decayflow.config.base import Name, OneOrMore, Strict


class Experiment(Strict):
    model: str | None = None
    inputs: OneOrMore[Literal["low", "high", "combined", "all_jets"]] = ["low"]
    ordering: OneOrMore[Literal["gen", "pt"]] = ["pt"]
    settings: dict[str, Any] = {}


class Comparison(Strict):
    """The keys of a study that concern training and the report."""

    models: dict[Name, Experiment]
