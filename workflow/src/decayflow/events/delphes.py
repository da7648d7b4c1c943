"""Reads Delphes ROOT files, from any card and any of its readers."""

from collections.abc import Iterator
from typing import Any

import awkward as ak
import numpy as np

from decayflow.events.chunk import COLLECTIONS, Batch, collection, flat, truth_collection
from decayflow.events.cutflow import CutFlow
from decayflow.events.identity import event_ids

LEAVES = {
    "pt": "PT", "eta": "Eta", "phi": "Phi", "mass": "Mass", "btag": "BTag", "flavor": "Flavor",
    "charge": "Charge",
}  # fmt: skip
# A full generator record has thousands of particles.
EVENTS_WITH_TRUTH, EVENTS_WITHOUT = 500, 50_000


def read_delphes(tree: Any) -> Iterator[Batch]:
    # A card may use one name twice, so a leaf is known by its own name, and the first one counts.
    leaves = {leaf.name: leaf for top in reversed(tree.branches) for leaf in top.branches}
    step = EVENTS_WITH_TRUTH if "Particle.PID" in leaves else EVENTS_WITHOUT
    sigma, source = _cross_section(leaves), None
    for start in range(0, max(tree.num_entries, 1), step):
        stop = min(start + step, tree.num_entries)

        def read(name: str, start: int = start, stop: int = stop) -> ak.Array:
            return leaves[name].array(entry_start=start, entry_stop=stop, array_cache=None)

        columns = _objects(leaves, read)
        if "Particle.PID" in leaves:
            columns["Truth"] = truth_collection(
                read("Particle.PID"),
                read("Particle.Status"),
                read("Particle.M1"),
                lambda kept: {
                    part: flat(read(f"Particle.{part.capitalize()}"))[kept]
                    for part in ("E", "px", "py", "pz")
                },
            )
        weight = np.ones(stop - start)
        if "Event.Weight" in leaves:
            weight = ak.to_numpy(ak.fill_none(ak.firsts(read("Event.Weight")), 1)).astype(float)
        # Named by content, an event keeps its identity when its file is moved or copied.
        source = source or [ak.to_list(column[:1]) for column in columns.values()]
        ids = event_ids(source, np.arange(start, stop))
        events = ak.Array({"event_id": ids, "weight": weight, **columns})
        yield Batch(events, CutFlow.starting_with(weight), sigma)


def _objects(leaves: dict[str, Any], read: Any) -> dict[str, ak.Array]:
    columns = {}
    for name in ("Jet", "Electron", "Muon", "Photon"):
        if f"{name}.PT" in leaves:
            wanted = {key: f"{name}.{LEAVES[key]}" for key in COLLECTIONS[name]}
            found = {key: read(leaf) for key, leaf in wanted.items() if leaf in leaves}
            # Early versions of Delphes store no flavour.
            columns[name] = collection(name, {"flavor": ak.zeros_like(found["pt"]), **found})
    if "MissingET.MET" in leaves:
        met = {"pt": read("MissingET.MET")[:, 0], "phi": read("MissingET.Phi")[:, 0]}
        columns["MissingET"] = collection("MissingET", met)
    return columns


def _cross_section(leaves: dict[str, Any]) -> float | None:
    """The generator's last, and best, estimate. Only the HepMC readers fill it in."""
    if "Event.CrossSection" not in leaves:
        return None
    last = flat(leaves["Event.CrossSection"].array(entry_start=-1))
    # An unfilled leaf holds whatever was in memory.
    return float(last[0]) if len(last) and 1e-15 < last[0] < 1e12 else None
