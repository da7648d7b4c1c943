"""Which jet is which in a process's test events: by the transformer, by χ² fits, and in truth."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from decayflow.analysis.mass_fit import MassFit
from decayflow.analysis.results import Configuration
from decayflow.analysis.statistics import Array
from decayflow.events.objects import B_JET, JET
from decayflow.models.transformer.grammar import LOST
from decayflow.physics.decay_tree import JET_ROLES, DecayTrees
from decayflow.physics.matching import invert
from decayflow.physics.neutrino import solve_neutrino

METHODS = TRANSFORMER, FIT, FIT_WITHOUT_TAGS = "Transformer", "χ² fit", "χ² fit without b-tags"
COLUMNS = ("p4", "kind", "tree", "role", "matched")

Assignment = tuple[Array, Array]  # The tree (events,) and the slots (events, roles).


@dataclass
class Assignments:
    process: str
    trees: DecayTrees
    events: dict[str, Array]
    by_method: dict[str, Assignment]

    @property
    def truth(self) -> Assignment:
        return self.events["tree"], self.events["slots"]

    @property
    def jets(self) -> Array:
        return np.isin(self.events["kind"], (B_JET, JET)).sum(1)

    def is_right(self, method: str) -> Array:
        """Every jet and lepton has its true role, but for swaps that leave the tree unchanged."""
        (tree, slots), (true_tree, true_slots) = self.by_method[method], self.truth
        seen, right = self.trees.roles_seen_as("lepton", *JET_ROLES), np.zeros(len(tree), bool)
        for number, symmetries in enumerate(self.trees.symmetries):
            for order in symmetries:
                same = (slots[:, order] == true_slots)[:, seen].all(1)
                right |= same & (tree == number) & (true_tree == number)
        return right & self.events["complete"]


def assignments_of(model: Configuration) -> Iterator[Assignments]:
    """For each process with a tree, from the model's first seed."""
    metadata, inspection = model.study.metadata(model.view), model.inspection()
    slots = metadata["slots"]
    train = model.study.events(model.view, "train", *COLUMNS)
    test = model.study.inspected_events(model.view, inspection["event_id"], *COLUMNS)
    for process, about in metadata["processes"].items():
        if not about["trees"]:
            continue
        trees = DecayTrees(about["trees"])
        known, events = (_of_process(each, process, trees, slots) for each in (train, test))
        known = {name: values[known["complete"]] for name, values in known.items()}
        found = inspection[f"assignment_{process}"][test["process"] == process]
        by_method = {TRANSFORMER: (found[:, 0], found[:, 1:])}
        for method in (FIT, FIT_WITHOUT_TAGS):
            fit = MassFit(trees, slots, known, with_tags=method == FIT)
            if not fit.unknown.all():
                by_method[method] = fit.assign(events["p4"], events["kind"])
        yield Assignments(process, trees, events, by_method)


def _of_process(
    events: dict[str, Array], process: str, trees: DecayTrees, slots: list[str]
) -> dict[str, Array]:
    own = {name: values[events["process"] == process] for name, values in events.items()}
    own["slots"] = invert(np.where(own["matched"], own["role"], -1), len(trees.roles))
    seen = trees.roles_seen_as("lepton", *JET_ROLES)
    own["complete"] = (own["tree"] >= 0) & (own["slots"][:, seen] != LOST).all(1)
    if {"met", "lepton1"} <= set(slots) and len(trees.roles_seen_as("neutrino")) == 1:
        lepton, met = slots.index("lepton1"), slots.index("met")
        p4, has_lepton = own["p4"], own["kind"][:, lepton] > 0
        p4[has_lepton, met] = solve_neutrino(p4[has_lepton, lepton], p4[has_lepton, met])
    return own
