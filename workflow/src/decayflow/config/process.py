"""Where a process's events come from."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from decayflow.config.base import Name, Number, OneOrMore, Positive, Strict
from decayflow.physics.decay_tree import DecayTrees


def _parsed(texts: list[str]) -> list[str]:
    if texts:
        DecayTrees(texts)
    return texts


def _of_an_object(branch: str) -> str:
    if not branch.startswith(("Electron_", "Muon_", "Jet_")):
        raise ValueError("must be a branch that starts with Electron_, Muon_ or Jet_")
    return branch


class NanoAOD(Strict):
    """Branches that differ between versions. None picks the first known one that a file has."""

    met: str | None = None
    b_tag: str | None = None
    b_tag_threshold: Number | None = None
    # Branch -> the lowest value that an object must have; None drops a default.
    quality: dict[Annotated[str, AfterValidator(_of_an_object)], Number | None] = {}


class Process(Strict):
    label: str | None = None
    tree: Annotated[OneOrMore[str], AfterValidator(_parsed)] = []
    madgraph: str | None = None
    parameters: dict[Name, Number] = {}
    scan: Annotated[dict[Name, list[Number]], Field(max_length=1)] = {}
    pythia: str | None = None
    decays: Annotated[OneOrMore[str], Field(max_length=16)] = []
    radiated_b_jets: bool = False
    files: OneOrMore[str] = []
    nanoaod: NanoAOD = NanoAOD()
    cross_section_pb: Positive | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.madgraph and self.files:
            raise ValueError("give either madgraph or files, not both")
        if not (self.madgraph or self.files or self.pythia):
            raise ValueError("needs a source of events: madgraph, pythia or files")
        if (self.parameters or self.scan) and not self.madgraph:
            raise ValueError("parameters and scan need a madgraph card")
        return self


class Detector(Strict):
    card: str = "cards/delphes/cms.tcl"
    pileup: Annotated[Number, Field(ge=0, le=300)] = 0
