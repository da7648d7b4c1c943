"""The models that a study compares, and what its report says about them."""

from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from decayflow.config.base import (
    Count,
    Name,
    NonNegative,
    OneOrMore,
    Positive,
    PositiveCount,
    Strict,
)
from decayflow.config.model_settings import known_model, typed_settings, typed_value
from decayflow.config.search import trial_settings
from decayflow.models.settings import settings_class

WITHOUT_EDGE_TASK = ("lbn", "dnn", "mlp", "bdt", "transformer", "lgatr")
NEEDING_OBJECTS = ("lbn", "gnn", "transformer", "lgatr")

Inputs = Literal["low", "high", "combined", "all_jets"]
Ordering = Literal["gen", "pt"]
EdgeLabels = Literal["decay", "random", "class"]


def _distinct(values: list[Any]) -> list[Any]:
    if not values:
        raise ValueError("needs at least one value")
    return list(dict.fromkeys(values))


class Search(Strict):
    trials: Count | None = None  # None tries the whole grid.
    space: dict[str, OneOrMore[Any]] = {}


class Experiment(Strict):
    """One model. Each pair of `inputs` and `ordering` is a variant, with a search of its own."""

    model: Annotated[str, AfterValidator(known_model)]
    label: str | None = None
    enabled: bool = True
    inputs: Annotated[OneOrMore[Inputs], AfterValidator(_distinct)] = ["low"]
    ordering: Annotated[OneOrMore[Ordering], AfterValidator(_distinct)] = ["pt"]
    alpha: Annotated[OneOrMore[NonNegative], AfterValidator(_distinct)] = [0.0]
    edge_labels: Annotated[OneOrMore[EdgeLabels], AfterValidator(_distinct)] = ["decay"]
    control_alpha: Positive | None = None
    train_fractions: OneOrMore[Annotated[Positive, Field(lt=1)]] = []
    seeds: PositiveCount | None = None
    start_from: Name | None = None
    settings: dict[str, Any] = {}
    settings_for: dict[str, dict[str, Any]] = {}
    search: Search = Search()

    @property
    def variants(self) -> list[tuple[str, str]]:
        """(inputs, ordering). Only the study's own objects have a generator order."""
        pairs = product(self.inputs, self.ordering)
        return [pair for pair in pairs if pair != ("all_jets", "gen")]

    def labels_at(self, alpha: float) -> list[EdgeLabels]:
        """The controls run at the α > 0 that is nearest to `control_alpha`, or else at each."""
        controlled = [value for value in self.alpha if value]
        if controlled and (wanted := self.control_alpha):
            controlled = [min(controlled, key=lambda value: abs(value - wanted))]
        return self.edge_labels if alpha in controlled else ["decay"]

    def own_settings(self, inputs: str, ordering: str) -> dict[str, Any]:
        settings = dict(self.settings)
        for key in (ordering, inputs, f"{inputs}_{ordering}"):
            settings |= self.settings_for.get(key, {})
        return settings

    @field_validator("settings", "settings_for", "search")
    @classmethod
    def _typed(cls, given: Any, info: ValidationInfo) -> Any:
        if (model := info.data.get("model")) is None:
            return given
        if info.field_name == "settings":
            return typed_settings(model, given)
        if info.field_name == "settings_for":
            return {key: typed_settings(model, settings) for key, settings in given.items()}
        if empty := [key for key, values in given.space.items() if not values]:
            raise ValueError(f"space.{empty[0]}: needs at least one value")
        space = {
            key: [typed_value(model, key, value) for value in values]
            for key, values in given.space.items()
        }
        return Search(trials=given.trials, space=space)

    @model_validator(mode="after")
    def _fits_the_model(self) -> Self:
        if self.model in WITHOUT_EDGE_TASK and any(self.alpha):
            raise ValueError(f"alpha: must be 0, since {self.model} predicts no edge labels")
        if self.model in NEEDING_OBJECTS and "high" in self.inputs:
            raise ValueError(f"inputs: {self.model} needs objects; use low, combined or all_jets")
        if self.model == "transformer" and "gen" in self.ordering:
            raise ValueError("ordering: must be pt, since transformer takes jets in any order")
        if "all_jets" in self.inputs and "pt" not in self.ordering:
            raise ValueError("ordering: inputs all_jets needs pt")
        if "decay" not in self.edge_labels:
            raise ValueError("edge_labels: must include decay; random and class are its controls")
        valid = {*self.inputs, *self.ordering, *map("_".join, self.variants)}
        if unknown := [key for key in self.settings_for if key not in valid]:
            known = ", ".join(sorted(valid))
            raise ValueError(f"settings_for.{unknown[0]}: unknown key. Valid here: {known}")
        return self


class Comparison(Strict):
    """The keys of a study that concern training and the report."""

    models: dict[Name, Experiment]
    seeds: PositiveCount = 1
    reproduces: Literal["lbn", "decay_2hdm", "decay_zprime"] | None = None
    matched_study: Name | None = None
    luminosity_fb: Positive = 300
    background_uncertainty: Annotated[NonNegative, Field(lt=1)] = 0.1

    def trains(self, model: str, ordering: str | None = None) -> bool:
        return any(
            experiment.model == model and ordering in (None, *experiment.ordering)
            for experiment in self.models.values()
        )

    def settings_of(self, name: str, inputs: str, ordering: str) -> dict[str, Any]:
        """A variant's settings as written, on top of those that it starts from."""
        experiment = self.models[name]
        parent = experiment.start_from
        inherited = self.models[parent].own_settings(inputs, ordering) if parent else {}
        return inherited | experiment.own_settings(inputs, ordering)

    def trials_of(self, name: str, inputs: str, ordering: str) -> list[dict[str, Any]]:
        """The settings of each trial of a variant's search."""
        experiment = self.models[name]
        settings = self.settings_of(name, inputs, ordering)
        search = experiment.search
        return trial_settings(experiment.model, settings, search.space, search.trials)

    @field_validator("models", mode="before")
    @classmethod
    def _named_after_their_model(cls, models: Any) -> Any:
        if not isinstance(models, dict):
            return models
        return {
            name: {"model": name, **(keys or {})} if isinstance(keys, dict | None) else keys
            for name, keys in models.items()
        }

    @field_validator("models")
    @classmethod
    def _enabled(cls, models: dict[str, Experiment]) -> dict[str, Experiment]:
        enabled = {name: experiment for name, experiment in models.items() if experiment.enabled}
        if not enabled:
            raise ValueError("needs at least one enabled model, such as bdt: {}")
        return enabled

    @model_validator(mode="after")
    def _trainable(self) -> Self:
        # A study is also a recipe, which says what variables there are.
        has_variables = getattr(self, "variables", None) or getattr(self, "variable_sets", None)
        for name, experiment in self.models.items():
            try:
                if not has_variables and {"high", "combined"} & set(experiment.inputs):
                    raise ValueError("inputs: high and combined need variables in the study")
                self._check_parent(experiment)
                for variant in experiment.variants:
                    written = self.settings_of(name, *variant)
                    settings_class(experiment.model)(**written)
                    for settings in self.trials_of(name, *variant):
                        settings_class(experiment.model)(**settings)
            except ValueError as error:
                raise ValueError(f"models.{name}: {error}") from None
        return self

    def _check_parent(self, experiment: Experiment) -> None:
        valid = [
            name
            for name, other in self.models.items()
            if other.model == experiment.model
            and other.start_from is None
            and set(experiment.variants) <= set(other.variants)
        ]
        if experiment.start_from not in (None, *valid):
            raise ValueError(
                "start_from: must name an enabled entry with the same model, inputs and ordering, "
                f"and no start_from of its own; there is {', '.join(valid) or 'none'}"
            )
