"""How events are selected and turned into a model's inputs."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from decayflow.config.base import Count, Name, NonNegative, OneOrMore, Positive, Strict
from decayflow.physics.expressions import check_expression

ObjectType = Literal["lepton", "met", "neutrino", "jet", "bjet", "light_jet", "matched_jet"]
JET_OBJECTS = ("jet", "bjet", "light_jet", "matched_jet")
RESERVED_COLUMNS = {"event_id", "process", "label", "split", "weight", "p4", "kind", "tree", "role",
                    "matched", "edge_label", "jets", "leptons", "met", "partons"}  # fmt: skip


class ObjectCuts(Strict):
    pt: NonNegative = 20
    eta: Positive = 2.5
    min: Count = 0


class LeptonCuts(ObjectCuts):
    max: Count | None = None


class JetCuts(ObjectCuts):
    max: Count | None = None
    min_b_tagged: Count = 0
    min_untagged: Count = 0
    b_tag_bit: Annotated[Count, Field(le=31)] = 0

    @property
    def fewest(self) -> int:
        return max(self.min, self.min_b_tagged + self.min_untagged)


def _as_requirement(value: Any) -> Any:
    if value is None or isinstance(value, bool):
        return "partons" if value else "none"
    return value


class Match(Strict):
    required: Annotated[Literal["none", "partons", "objects"], BeforeValidator(_as_requirement)] = (
        "none"
    )
    delta_r: Positive = 0.4


class Selection(Strict):
    leptons: LeptonCuts = LeptonCuts()
    jets: JetCuts = JetCuts()
    met: NonNegative = 0
    match: Match = Match()


class Acceptance(Strict):
    """The loosest selection that a sample must serve."""

    leptons: ObjectCuts = ObjectCuts()
    jets: ObjectCuts = ObjectCuts()
    match: Positive | None = None

    def violations(self, selection: Selection) -> list[str]:
        """For each way in which `selection` is looser, the setting that would cover it."""
        needed = []
        # Jets are filtered only through the match.
        for name, used in (("leptons", self.leptons.min > 0), ("jets", self.match is not None)):
            mine, cuts = getattr(self, name), getattr(selection, name)
            if used and cuts.pt < mine.pt:
                needed.append(f"acceptance.{name}.pt to {cuts.pt:g}")
            if used and cuts.eta > mine.eta:
                needed.append(f"acceptance.{name}.eta to {cuts.eta:g}")
        if selection.leptons.min < self.leptons.min:
            needed.append(f"acceptance.leptons.min to {selection.leptons.min}")
        if self.match is not None and selection.match.required != "partons":
            needed.append("acceptance.match to null")
        elif self.match is not None and selection.match.delta_r > self.match:
            needed.append(f"acceptance.match to {selection.match.delta_r:g}")
        return needed


class Neutrino(Strict):
    root: Literal["smaller_pz", "larger_pz", "closer_to_lepton"] = "smaller_pz"
    if_complex: Literal["real_part", "scale_met"] = "real_part"


class Recipe(Strict):
    """All that a saved model needs in order to score new files."""

    selection: Selection = Selection()
    objects: Annotated[list[ObjectType], Field(min_length=1)]
    max_jets: Annotated[Count, Field(ge=1, le=30)] = 10
    neutrino: Neutrino = Neutrino()
    unmatched: Literal["nearest", "mask"] = "nearest"
    variable_sets: OneOrMore[Literal["lbn"]] = []
    variables: dict[Name, str] = {}

    @property
    def slots(self) -> list[str]:
        """The objects' names: jet1, jet2, lepton1, met."""
        seen: Counter[str] = Counter()
        names = []
        for kind in self.objects:
            seen[kind] += 1
            names.append(kind if kind in ("met", "neutrino") else f"{kind}{seen[kind]}")
        return names

    @model_validator(mode="after")
    def _objects_exist(self) -> Self:
        cuts, count = self.selection, Counter[str](self.objects)
        if count["met"] + count["neutrino"] > 1:
            raise ValueError("objects: list met or neutrino at most once")
        if count["neutrino"] and not cuts.leptons.min:
            raise ValueError(
                "objects: a neutrino needs a lepton; set selection.leptons.min or use met"
            )
        if count["matched_jet"] and cuts.match.required != "partons":
            raise ValueError("objects: matched_jet needs selection.match.required: partons")
        if (
            sum(map(bool, (count["jet"], count["matched_jet"], count["bjet"] + count["light_jet"])))
            > 1
        ):
            raise ValueError("objects: use only one of jet, matched_jet, or bjet with light_jet")
        jets = sum(count[kind] for kind in JET_OBJECTS)
        filled = (
            count["bjet"] <= cuts.jets.min_b_tagged
            and count["light_jet"] <= cuts.jets.min_untagged
            and jets <= cuts.jets.fewest
        )
        if self.variable_sets and not (cuts.leptons.min and filled and jets >= 4):
            raise ValueError(
                "variable_sets: lbn needs a lepton and four or more jets, "
                "all required by the selection"
            )
        return self

    @model_validator(mode="after")
    def _variables_parse(self) -> Self:
        vectors = {*self.slots, "met"} | ({"neutrino"} if self.selection.leptons.min else set())
        for name, expression in self.variables.items():
            if name in RESERVED_COLUMNS:
                raise ValueError(f"variables.{name}: that name is taken by a column of the dataset")
            try:
                check_expression(expression, vectors)
            except ValueError as error:
                raise ValueError(f"variables.{name}: {error}") from None
        return self
