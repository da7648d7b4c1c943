"""Selected events as dense arrays, and the slots that a study's object list makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import awkward as ak
import numpy as np

from decayflow.events.chunk import flat
from decayflow.physics.decay_tree import JET_ROLES, DecayTrees
from decayflow.physics.kinematics import COMPONENTS, from_detector, separations, take
from decayflow.physics.truth import Array

EMPTY, LEPTON, B_JET, JET, MISSING = range(5)
# The roles that each kind of object may take.
ROLES_OF = {
    "lepton": ("lepton",),
    "bjet": ("bjet",),
    "light_jet": ("light_jet",),
    "jet": JET_ROLES,
    "matched_jet": JET_ROLES,
}


@dataclass
class Objects:
    """Hardest first, and zero in an empty place: jets (n, J, 4), leptons (n, L, 4), met (n, 4).

    `partons` is (n, roles, 4), and zero where `tree` is -1.
    """

    jets: Array
    b_tagged: Array
    leptons: Array
    met: Array
    tree: Array
    partons: Array
    parton_ids: Array

    @classmethod
    def of(cls, events: ak.Array, roles: int) -> Self:
        jets, leptons, partons = events.jets, events.leptons, events.partons
        met_pt, met_phi = ak.to_numpy(events.met.pt), ak.to_numpy(events.met.phi)
        directions = [flat(leptons[key]) for key in ("pt", "eta", "phi")]
        return cls(
            jets=_dense(
                from_detector(*(flat(jets[k]) for k in ("pt", "eta", "phi", "mass"))), jets
            ),
            b_tagged=_dense(flat(jets.btag), jets),
            leptons=_dense(from_detector(*directions, mass=0 * directions[0]), leptons),  # type: ignore[misc]
            met=from_detector(met_pt, 0 * met_pt, met_phi, 0 * met_pt),
            tree=ak.to_numpy(events.tree),
            partons=_dense(np.stack([flat(partons[k]) for k in COMPONENTS], -1), partons, roles),
            parton_ids=_dense(flat(partons.pid), partons, roles),
        )

    def distances(self, p4: Array, allowed: Array | bool = True) -> Array:
        """ΔR as (n, objects, roles); infinite where either is absent, or the pair not allowed."""
        exists = (p4[:, :, :1] > 0) & (self.partons[:, None, :, 0] > 0) & allowed
        return np.where(exists, separations(p4, self.partons)[0], np.inf)

    def fill_slots(
        self, kinds: Sequence[str], missing: Array, trees: DecayTrees | None, radius: float
    ) -> Array:
        """(n, slots, 4), each slot with the hardest remaining object of its kind."""
        slots = np.zeros((len(self.met), len(kinds), 4))
        for kind in set(kinds):
            places = [n for n, other in enumerate(kinds) if other == kind]
            if kind in ("met", "neutrino"):
                slots[:, places] = missing[:, None]
                continue
            source = self.leptons if kind == "lepton" else self.jets
            eligible = source[..., 0] > 0
            if kind in JET_ROLES:
                eligible &= self.b_tagged == (kind == "bjet")
            elif kind == "matched_jet":
                assert trees is not None
                distance = self.distances(self.jets)[:, :, trees.roles_seen_as(*JET_ROLES)]
                eligible &= (distance < radius).any(2)
            slots[:, places] = take(source, _first(eligible, len(places)))
        return slots


def allowed_roles(kinds: Sequence[str], trees: DecayTrees) -> Array:
    """(slots, roles): which role each slot may take."""
    return np.array([[seen in ROLES_OF.get(kind, ()) for seen in trees.seen_as] for kind in kinds])


def _dense(values: Array, lists: ak.Array, width: int = 1) -> Array:
    sizes = ak.to_numpy(ak.num(lists))
    filled = np.arange(sizes.max(initial=width)) < sizes[:, None]
    dense = np.zeros(filled.shape + values.shape[1:], values.dtype)
    dense[filled] = values
    return dense


def _first(eligible: Array, count: int) -> Array:
    """(n, count): where the first `count` true entries are, then -1."""
    padded = np.pad(eligible, ((0, 0), (0, count)))
    order = np.argsort(~padded, axis=1, kind="stable")[:, :count]
    return np.where(np.take_along_axis(padded, order, axis=1), order, -1)
