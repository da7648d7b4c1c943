"""Turns selected events into a model's inputs, in one of the views, and their truth labels."""

from dataclasses import dataclass

import numpy as np

from decayflow.config.recipe import JET_OBJECTS, Recipe
from decayflow.errors import InputError
from decayflow.events.labels import Truth, label_slots
from decayflow.events.objects import B_JET, EMPTY, JET, LEPTON, MISSING, Objects
from decayflow.physics.decay_tree import DecayTrees, leaves, resonances
from decayflow.physics.expressions import evaluate
from decayflow.physics.kinematics import as_vector, take, transverse_momentum
from decayflow.physics.lbn_variables import lbn_variables
from decayflow.physics.matching import invert
from decayflow.physics.neutrino import solve_neutrino
from decayflow.physics.truth import Array

KIND_CODES = {"lepton": LEPTON, "bjet": B_JET, "met": MISSING, "neutrino": MISSING}


@dataclass
class View:
    slots: list[str]
    p4: Array
    kind: Array
    variables: dict[str, Array]
    truth: Truth


def build_view(
    objects: Objects, recipe: Recipe, view: str, trees: DecayTrees | None, signal: DecayTrees | None
) -> View:
    """The `gen` view follows the `signal`'s trees, so that every process is treated alike."""
    radius = recipe.selection.match.delta_r
    missing = {"met": objects.met}
    if recipe.selection.leptons.min:
        lepton, how = objects.leptons[:, 0], recipe.neutrino
        missing["neutrino"] = solve_neutrino(lepton, objects.met, how.root, how.if_complex)
    invisible = "neutrino" if "neutrino" in recipe.objects else "met"
    listed = objects.fill_slots(recipe.objects, missing[invisible], trees, radius)

    kinds: list[str] = list(recipe.objects)
    slots, p4, top_jets = recipe.slots, listed, None
    if view != "pt":
        jets = objects.jets.shape[1] if view == "gen" else recipe.max_jets
        others = [(n, kind) for n, kind in enumerate(kinds) if kind not in JET_OBJECTS]
        if view == "gen":
            others = [(0, "lepton")] * objects.leptons.shape[1] + [(0, invisible)]
        slots = [f"jet{n + 1}" for n in range(jets)] + [recipe.slots[n] for n, _ in others]
        kinds = ["jet"] * jets + [kind for _, kind in others]
        p4 = objects.fill_slots(kinds, missing[invisible], trees, radius)
    kind = np.where(p4[..., 0] > 0, [KIND_CODES.get(name, JET) for name in kinds], EMPTY)
    kind[:, np.isin(kinds, ["met", "neutrino"])] = MISSING
    if view == "all_jets":
        tagged = objects.b_tagged[:, : recipe.max_jets]
        kind[:, : tagged.shape[1]][tagged] = B_JET
    nearest = np.full(len(kinds), view == "pt" and recipe.unmatched == "nearest")
    if view == "gen":  # The match is required of the quarks alone, so the lepton may lack one.
        nearest = np.isin(kinds, "lepton")
    truth = label_slots(objects, p4, kinds, trees, radius, nearest)

    if view == "gen":
        assert trees is not None
        assert signal is not None
        slots, index = _by_role(truth, trees, list(signal.roles))
        p4, kind, truth = take(p4, index), take(kind, index), truth.reordered(index)
        top_jets = _true_top_jets(p4, truth, slots, signal)
    variables = _variables(objects, recipe, listed, missing, top_jets)
    return View(slots, p4, kind.astype(np.int8), variables, truth)


def _by_role(truth: Truth, trees: DecayTrees, roles: list[str]) -> tuple[list[str], Array]:
    """Slot names and (n, slots) sources. Several neutrinos share one last slot."""
    neutrinos = [trees.roles[n] for n in trees.roles_seen_as("neutrino")]
    names = roles if len(neutrinos) < 2 else [r for r in roles if r not in neutrinos] + ["met"]
    source = [neutrinos[0] if name == "met" else name for name in names]
    return names, invert(truth.role, len(trees.roles))[:, [trees.roles.index(r) for r in source]]


def _true_top_jets(p4: Array, truth: Truth, slots: list[str], signal: DecayTrees) -> Array | None:
    """b_lep, b_had, the down-type and the up-type jet, for a semi-leptonic top pair."""
    tops = {
        "".join(sorted(leaf.kind[0] for leaf in leaves(top))): leaves(top)
        for top in resonances(signal.trees[0])
        if top.pid == 6
    }
    if not {"bln", "bqq"} <= set(tops):
        return None
    wanted = [
        slots.index(leaf.role)
        for top, kind in (("bln", "b"), ("bqq", "b"), ("bqq", "q"))
        for leaf in tops[top]
        if leaf.kind == kind
    ]
    jets = p4[:, wanted]
    first_is_up = truth.parton_id[:, wanted[2]] % 2 == 0
    jets[first_is_up] = jets[first_is_up][:, [0, 1, 3, 2]]
    return jets


def _variables(
    objects: Objects,
    recipe: Recipe,
    listed: Array,
    missing: dict[str, Array],
    top_jets: Array | None,
) -> dict[str, Array]:
    variables: dict[str, Array] = {}
    if "lbn" in recipe.variable_sets:
        jets = listed[:, np.isin(recipe.objects, JET_OBJECTS)]
        variables |= lbn_variables(jets, objects.leptons[:, 0], missing["neutrino"], top_jets)
    vectors = dict(zip(recipe.slots, listed.swapaxes(0, 1), strict=True)) | missing
    values = {name: as_vector(p4) for name, p4 in vectors.items()} | {
        "n_jets": (objects.jets[..., 0] > 0).sum(1, dtype=float),
        "n_bjets": objects.b_tagged.sum(1, dtype=float),
        "n_leptons": (objects.leptons[..., 0] > 0).sum(1, dtype=float),
        "ht": transverse_momentum(objects.jets).sum(1),
    }
    with np.errstate(all="ignore"):
        for name, text in recipe.variables.items():
            variables[name] = evaluate(text, values) + np.zeros(len(listed))
    for name, column in variables.items():
        if not np.isfinite(column).all():
            raise InputError(f"variable {name} is NaN or infinite in some events")
    return variables
