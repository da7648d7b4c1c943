"""Applies a study's cuts and its truth match to one batch of events."""

from collections.abc import Iterator

import awkward as ak
import numpy as np

from decayflow.config.recipe import JET_OBJECTS, ObjectCuts, Recipe, Selection
from decayflow.errors import InputError
from decayflow.events.chunk import flat, no_objects
from decayflow.events.cutflow import CutFlow
from decayflow.events.objects import Objects, allowed_roles
from decayflow.physics.decay_tree import JET_ROLES, DecayTrees
from decayflow.physics.matching import nearest_roles, unambiguous
from decayflow.physics.truth import Array, find_roles

LEPTON_FLAVOURS = {"Electron": 11, "Muon": 13}


def needed_collections(recipe: Recipe) -> list[str]:
    cuts, objects = recipe.selection, set(recipe.objects)
    text = " ".join(recipe.variables.values())
    leptons = cuts.leptons.min or cuts.leptons.max is not None or "lepton" in f"{objects}{text}"
    met = (
        cuts.met
        or recipe.variable_sets
        or any(x in f"{objects}{text}" for x in ("met", "neutrino"))
    )
    wanted = {"Jet": True, "Electron": leptons, "Muon": leptons, "MissingET": met}
    return [name for name, needed in wanted.items() if needed]


def select(events: ak.Array, recipe: Recipe, trees: DecayTrees | None) -> tuple[ak.Array, CutFlow]:
    """The events that pass, with only their selected objects, and the count after each cut."""
    cuts = recipe.selection
    if missing := [name for name in needed_collections(recipe) if name not in events.fields]:
        raise InputError(f"has no {', '.join(missing)}, which the selection needs")
    if cuts.match.required != "none" and "Truth" not in events.fields:
        raise InputError("has no generator record (Particle or GenPart), which the match needs")
    if cuts.match.required != "none" and trees is None:
        raise InputError("the match needs a process with a decay tree")
    _refuse_non_finite(events)

    jets = events.Jet[_within(events.Jet, cuts.jets)]
    jets = ak.with_field(jets, (jets.btag >> cuts.jets.b_tag_bit) & 1 == 1, "btag")
    leptons, met = _leptons(events, cuts.leptons), _met(events)
    weight, passed, flow = ak.to_numpy(events.weight), np.ones(len(events), bool), CutFlow()
    for step, keeps in _cuts(cuts, leptons, jets, met):
        passed &= ak.to_numpy(keeps)
        flow.record(step, weight[passed])

    tree, partons = find_partons(events[passed], trees)
    kept = {"jets": _hardest_first(jets[passed]), "leptons": _hardest_first(leptons[passed])}
    selected = ak.Array(
        {
            "event_id": events.event_id[passed],
            "weight": weight[passed],
            **kept,
            "met": met[passed],
            "tree": tree,
            "partons": partons,
        }
    )
    if cuts.match.required != "none":
        assert trees is not None
        selected = selected[_matched(Objects.of(selected, len(trees.roles)), recipe, trees)]
        flow.record(f"truth match within ΔR < {cuts.match.delta_r:g}", ak.to_numpy(selected.weight))
    return selected, flow


def _refuse_non_finite(events: ak.Array) -> None:
    for name in ("weight", "Jet", *LEPTON_FLAVOURS, "MissingET"):
        if name in events.fields and not np.isfinite(ak.to_numpy(ak.ravel(events[name]))).all():
            raise InputError(f"{name} holds NaN or infinite values")


def _within(objects: ak.Array, cuts: ObjectCuts) -> ak.Array:
    return (objects.pt > cuts.pt) & (abs(objects.eta) < cuts.eta)


def _hardest_first(objects: ak.Array) -> ak.Array:
    return objects[ak.argsort(objects.pt, ascending=False)]


def _leptons(events: ak.Array, cuts: ObjectCuts) -> ak.Array:
    found = []
    for name, flavour in LEPTON_FLAVOURS.items():
        leptons = events[name] if name in events.fields else no_objects(name, len(events))
        leptons = leptons[_within(leptons, cuts)]
        found.append(ak.with_field(leptons, ak.full_like(leptons.charge, flavour), "flavor"))
    return ak.concatenate(found, axis=1)


def _met(events: ak.Array) -> ak.Array:
    if "MissingET" in events.fields:
        return events.MissingET
    return ak.zip(dict.fromkeys(("pt", "phi"), np.zeros(len(events), np.float32)))


def _cuts(
    cuts: Selection, leptons: ak.Array, jets: ak.Array, met: ak.Array
) -> Iterator[tuple[str, ak.Array]]:
    tagged = ak.sum(jets.btag, axis=1)
    for name, count, fewest, most in [
        ("lepton", ak.num(leptons), cuts.leptons.min, cuts.leptons.max),
        ("jet", ak.num(jets), cuts.jets.min, cuts.jets.max),
        ("b-tagged jet", tagged, cuts.jets.min_b_tagged, None),
        ("untagged jet", ak.num(jets) - tagged, cuts.jets.min_untagged, None),
    ]:
        if most is not None:
            amount = f"exactly {most}" if fewest == most else f"{fewest} to {most}"
            yield f"{amount} {name}{'s' * (most != 1)}", (count >= fewest) & (count <= most)
        elif fewest:
            yield f"at least {fewest} {name}{'s' * (fewest != 1)}", count >= fewest
    if cuts.met:
        yield f"MET above {cuts.met:g} GeV", met.pt > cuts.met


def find_partons(events: ak.Array, trees: DecayTrees | None) -> tuple[Array, ak.Array]:
    """Which tree each event holds (-1 for none), and its partons in the order of the roles."""
    truth = events.Truth if "Truth" in events.fields else no_objects("Truth", len(events))
    tree = np.full(len(events), -1, np.int8)
    entries: list[int] = []
    if trees is not None:
        codes, parents = np.abs(flat(truth.pid)).tolist(), flat(truth.parent).tolist()
        start = 0
        for event, stop in enumerate(np.cumsum(ak.to_numpy(ak.num(truth))).tolist()):
            if found := find_roles(trees, tuple(codes[start:stop]), tuple(parents[start:stop])):
                tree[event] = found[0]
                entries += [start + entry for entry in found[1]]
            start = stop
    partons = ak.flatten(truth)[np.array(entries, int)][["pid", "E", "px", "py", "pz"]]
    return tree, ak.unflatten(partons, (tree >= 0) * (len(trees.roles) if trees else 0))


def _matched(objects: Objects, recipe: Recipe, trees: DecayTrees) -> Array:
    radius = recipe.selection.match.delta_r
    if recipe.selection.match.required == "partons":
        distance = objects.distances(objects.jets)[:, :, trees.roles_seen_as(*JET_ROLES)]
        return (objects.tree >= 0) & unambiguous(distance, radius)
    kinds = [kind for kind in recipe.objects if kind in JET_OBJECTS]
    jets = objects.fill_slots(kinds, objects.met, trees, radius)
    distance = objects.distances(jets, allowed_roles(kinds, trees))
    has_role = nearest_roles(np.where(distance < radius, distance, np.inf)) >= 0
    return (objects.tree >= 0) & (has_role | (jets[..., 0] == 0)).all(1)
