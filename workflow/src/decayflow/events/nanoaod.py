"""Reads CMS NanoAOD."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import awkward as ak
import numpy as np
import vector

from decayflow.config.process import NanoAOD
from decayflow.errors import InputError
from decayflow.events.chunk import Batch, collection, flat, truth_collection
from decayflow.events.cutflow import CutFlow
from decayflow.events.identity import event_ids, scramble
from decayflow.physics.kinematics import COMPONENTS, from_detector

MET_BRANCHES = ("PFMET", "MET", "PuppiMET")
# Medium working points, roughly: each data-taking period has its own.
B_TAGGERS = {
    "Jet_btagDeepFlavB": 0.2783,
    "Jet_btagPNetB": 0.245,
    "Jet_btagUParTAK4B": 0.1272,
    "Jet_btagDeepB": 0.4168,
    "Jet_btagCSVV2": 0.8838,
}
# Medium electrons, medium and loosely isolated muons, tight jets; each where a file has the branch.
QUALITY = {"Electron_cutBased": 3, "Muon_mediumId": 1, "Muon_pfIsoId": 2, "Jet_jetId": 2}
# NanoAOD lists a lepton as a jet too.
JET_LEPTON_OVERLAP = 0.4
BATCH_EVENTS = 20_000


def read_nanoaod(tree: Any, options: NanoAOD) -> Iterator[Batch]:
    names = set(tree.keys())
    asked = [options.b_tag, options.met and f"{options.met}_pt", *options.quality]
    if missing := [name for name in asked if name and name not in names]:
        raise InputError(f"has no branch {missing[0]}, which the nanoaod settings name")
    met = options.met or _first(name for name in MET_BRANCHES if f"{name}_pt" in names)
    # Converted open data keeps the branches of taggers that it never ran, with negative values.
    tagger = options.b_tag or _first(
        name
        for name in B_TAGGERS
        if name in names and ak.any(tree[name].array(entry_stop=BATCH_EVENTS) >= 0)
    )
    threshold = (
        B_TAGGERS.get(tagger or "") if options.b_tag_threshold is None else options.b_tag_threshold
    )
    if tagger and threshold is None:
        raise InputError(f"set nanoaod.b_tag_threshold for {tagger}")
    quality = {
        name: lowest
        for name, lowest in {**QUALITY, **options.quality}.items()
        if name in names and lowest is not None
    }

    for start in range(0, tree.num_entries, BATCH_EVENTS):
        stop = min(start + BATCH_EVENTS, tree.num_entries)

        def read(name: str, start: int = start, stop: int = stop) -> ak.Array:
            return tree[name].array(entry_start=start, entry_stop=stop, array_cache=None)

        columns = {
            name: _identified(name, {"charge": read(f"{name}_charge")}, read, quality)
            for name in ("Electron", "Muon")
            if f"{name}_pt" in names
        }
        if "Jet_pt" in names:
            nothing = ak.zeros_like(read("Jet_pt"))
            extra = {
                "mass": read("Jet_mass"),
                "btag": read(tagger) > threshold if tagger else nothing,
                "flavor": read("Jet_hadronFlavour") if "Jet_hadronFlavour" in names else nothing,
            }
            jets = _identified("Jet", extra, read, quality)
            columns["Jet"] = _away_from(jets, list(columns.values()))
        if met:
            parts = {"pt": read(f"{met}_pt"), "phi": read(f"{met}_phi")}
            columns["MissingET"] = collection("MissingET", parts)
        if "GenPart_pdgId" in names:
            links = (read(f"GenPart_{name}") for name in ("pdgId", "status", "genPartIdxMother"))
            columns["Truth"] = truth_collection(*links, partial(_momenta, read))  # type: ignore[call-arg]
        weight = np.ones(stop - start)
        if "genWeight" in names:
            weight = ak.to_numpy(read("genWeight")).astype(float)
        events = ak.Array({"event_id": _ids(read, names, start, stop), "weight": weight, **columns})
        yield Batch(events, CutFlow.starting_with(weight))


def _first(names: Iterable[str]) -> str | None:
    return next(iter(names), None)


def _identified(name: str, extra: dict[str, Any], read: Any, quality: dict[str, float]) -> ak.Array:
    objects = collection(name, {key: read(f"{name}_{key}") for key in ("pt", "eta", "phi")} | extra)
    good = ak.ones_like(objects.pt, dtype=bool)
    for branch, lowest in quality.items():
        if branch.startswith(f"{name}_"):
            good = good & (read(branch) >= lowest)
    return objects[good]


def _away_from(jets: ak.Array, lepton_lists: list[ak.Array]) -> ak.Array:
    for leptons in lepton_lists:
        axes = [vector.zip({key: x[key] for key in ("pt", "eta", "phi")}) for x in (jets, leptons)]
        jet, lepton = ak.unzip(ak.cartesian(axes, nested=True))
        jets = jets[ak.all(jet.deltaR(lepton) > JET_LEPTON_OVERLAP, axis=2)]
    return jets


def _momenta(read: Any, kept: Any) -> dict[str, Any]:
    parts = {
        key: flat(read(f"GenPart_{key}"))[kept].astype(float)
        for key in ("pt", "eta", "phi", "mass")
    }
    # A particle along the beam has p_T = 0 and an enormous η.
    parts["eta"] = np.clip(parts["eta"], -20, 20)
    return dict(zip(COMPONENTS, from_detector(**parts).T, strict=True))


def _ids(read: Any, names: set[str], start: int, stop: int) -> Any:
    """Simulated samples reuse their event numbers, so some of the content goes in too."""
    keys = [key for key in ("run", "luminosityBlock", "event") if key in names]
    ids = np.zeros(stop - start, np.uint64) if keys else np.arange(start, stop, dtype=np.uint64)
    for key in keys:
        ids = scramble(ids + ak.to_numpy(read(key)).astype(np.uint64))
    if "Jet_phi" in names:
        phi = ak.to_numpy(ak.fill_none(ak.firsts(read("Jet_phi")), 0)).astype(np.float32)
        ids += phi.view(np.uint32)
    return event_ids("nanoaod", ids)
