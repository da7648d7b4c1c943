"""The whole configuration, and the checks that span its parts."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from decayflow.config.base import Count, Name, OneOrMore, Positive, PositiveCount, Strict
from decayflow.config.experiments import Comparison
from decayflow.config.process import Detector, Process
from decayflow.config.recipe import Acceptance, Recipe
from decayflow.errors import InputError
from decayflow.models.transformer.grammar import Grammar
from decayflow.physics.decay_tree import DecayTrees

Scale = Literal["smoke", "quick", "reference", "paper"]


class Split(Strict):
    train: Positive = 4
    validation: Positive = 1
    test: Positive = 1


class Study(Recipe, Comparison):
    title: str | None = None
    signal: Name
    backgrounds: Annotated[OneOrMore[Name], Field(min_length=1)]
    events: PositiveCount | None = None
    split: Split = Split()
    acceptance: Acceptance | None = None
    expected_efficiency: dict[Name, Annotated[Positive, Field(le=1)]] = {}
    # Set on the studies that a scan expands into: (the study as written, parameter, value).
    scan_point: tuple[str, str, float] | None = None

    @property
    def processes(self) -> list[str]:
        return [self.signal, *self.backgrounds]

    @property
    def recipe(self) -> Recipe:
        return Recipe(**{name: getattr(self, name) for name in Recipe.model_fields})

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(set(self.processes)) < len(self.processes):
            raise ValueError("a process appears twice among signal and backgrounds")
        if self.acceptance and (needed := self.acceptance.violations(self.selection)):
            raise ValueError(
                "the selection is looser than the acceptance, so generation would drop events that "
                f"it keeps. Set {' and '.join(needed)}; that simulates new events"
            )
        return self


def _check_transformer(study: Study, inputs: Sequence[str], trees: list[DecayTrees]) -> None:
    if not trees:
        raise ValueError("needs a process with a tree")
    slots = study.slots
    if "all_jets" in inputs:
        if "matched_jet" in study.objects and (study.variables or study.variable_sets):
            raise ValueError("all_jets would learn the true jets from variables of matched_jet")
        slots = ["jet"] * study.max_jets + [slot for slot in slots if "jet" not in slot]
    Grammar(trees, slots)


class Validation(Strict):
    """Sizes of the `validate` target, in selected events."""

    processes: OneOrMore[Name] | None = None
    stock_events: PositiveCount = 1200
    tuned_events: PositiveCount = 4500
    audit_events: PositiveCount = 1000


class Config(Strict):
    scale: Scale = "quick"
    seed: Count = 1
    run: Annotated[OneOrMore[Name], Field(min_length=1)]
    store: str | None = None
    generators: str | None = None
    request_gpus: bool = True
    energy_gev: Positive = 13000
    detector: Detector = Detector()
    processes: dict[Name, Process]
    studies: dict[Name, Study]
    validation: Validation = Validation()

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        studies = [("run", name) for name in self.run]
        studies += [
            (f"studies.{n}.matched_study", s.matched_study)
            for n, s in self.studies.items()
            if s.matched_study
        ]
        for key, name in studies:
            if name not in self.studies:
                raise ValueError(f"{key}: no study '{name}'; there are {', '.join(self.studies)}")
        named = {f"studies.{name}": study.processes for name, study in self.studies.items()}
        for key, processes in {**named, "validation": self.validation.processes or []}.items():
            for process in processes:
                if process not in self.processes:
                    known = ", ".join(self.processes)
                    raise ValueError(f"{key}: no process '{process}'; there are {known}")
        for name in self.run:
            self._check_study(name, self.studies[name])
        return self

    def _check_study(self, name: str, study: Study) -> None:
        processes = {process: self.processes[process] for process in study.processes}
        if study.events is None and not all(process.files for process in processes.values()):
            raise ValueError(
                f"studies.{name}.events: give the number of selected events per process"
            )
        for process_name, process in processes.items():
            if study.selection.match.required != "none" and not process.tree:
                raise ValueError(f"processes.{process_name}.tree: {name} needs it, to match jets")
        for key, experiment in study.models.items():
            if any(experiment.alpha) and not any(process.tree for process in processes.values()):
                raise ValueError(
                    f"studies.{name}.models.{key}.alpha: above 0 needs processes with a tree"
                )
            if experiment.model == "transformer":
                trees = [DecayTrees(each.tree) for each in processes.values() if each.tree]
                try:
                    _check_transformer(study, experiment.inputs, trees)
                except (ValueError, InputError) as error:
                    raise ValueError(f"studies.{name}.models.{key}: {error}") from None
        if "gen" in self.views(name) and (
            study.selection.match.required != "partons"
            or len(set().union(*(DecayTrees(p.tree).role_swaps for p in processes.values()))) > 1
        ):
            raise ValueError(
                f"studies.{name}: ordering gen needs selection.match.required: partons, and in "
                "every tree the same roles, interchangeable in the same way; otherwise the order "
                "would reveal the process"
            )

    def views(self, study: str) -> list[str]:
        """The datasets that a study's models read; always the p_T-ordered one."""
        experiments = self.studies[study].models.values()
        views = ["pt"]
        if any("gen" in experiment.ordering for experiment in experiments):
            views.append("gen")
        if any("all_jets" in experiment.inputs for experiment in experiments):
            views.append("all_jets")
        return views
