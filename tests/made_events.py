"""Small chunks with known content: top pairs whose jets lie on their partons."""

import awkward as ak
import numpy as np

from decayflow.events.chunk import Batch, collection, no_objects
from decayflow.events.cutflow import CutFlow
from decayflow.events.identity import event_ids
from decayflow.physics.kinematics import COMPONENTS, from_detector

TREE = "[t -> b_lep (W -> lep nu)] [t -> b_had (W -> q1 q2)]"
# t, b, W, e, nu; then t, b, W, u, d.
PID = [6, 5, 24, -11, 12, -6, -5, -24, -2, 1]
PARENT = [-1, 0, 0, 2, 2, -1, 5, 5, 7, 7]
QUARKS, LEPTON, NEUTRINO = [1, 6, 8, 9], 3, 4


def top_pairs(count, seed=0, weight=None, cross_section_pb=None):
    random = np.random.default_rng(seed)
    pt, eta = random.uniform(30, 200, (count, 10)), random.uniform(-2, 2, (count, 10))
    phi = np.tile(np.linspace(-2.8, 2.8, 10), (count, 1))

    def lists(name, **columns):
        return collection(name, {key: ak.from_regular(value) for key, value in columns.items()})

    def directions(entries):
        return {"pt": pt[:, entries], "eta": eta[:, entries], "phi": phi[:, entries]}

    tags, ones = np.tile([1, 3, 0, 2], (count, 1)), np.ones((count, 1))
    momenta = dict(
        zip(COMPONENTS, np.moveaxis(from_detector(pt, eta, phi, 0 * pt), -1, 0), strict=True)
    )
    weight = np.ones(count) if weight is None else np.asarray(weight, float)
    columns = {
        "event_id": event_ids(seed, np.arange(count)),
        "weight": weight,
        "Jet": lists("Jet", **directions(QUARKS), mass=0.0 * tags, btag=tags, flavor=0 * tags),
        "Electron": lists("Electron", **directions([LEPTON]), charge=ones),
        "Muon": no_objects("Muon", count),
        "MissingET": collection("MissingET", directions(NEUTRINO)),
        "Truth": lists(
            "Truth", pid=np.tile(PID, (count, 1)), parent=np.tile(PARENT, (count, 1)), **momenta
        ),
    }
    return Batch(ak.Array(columns), CutFlow.starting_with(weight), cross_section_pb)
