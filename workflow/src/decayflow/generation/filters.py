"""Pythia hooks that drop an event as soon as it is clear that no selection will keep it.

The parton filter acts when the shower has come down to 10 GeV. By then the recoil that moves the
decay products is known, and nine tenths of the work is still ahead. The shower filter acts on jets
of partons, before hadronisation and the detector. `validate` measures what both lose.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pythia8

from decayflow.generation.fates import HARD_PROCESS, PASSED, SHOWER
from decayflow.generation.pythia_record import view
from decayflow.physics.decay_tree import DecayTrees
from decayflow.physics.truth import find_roles, hard_process

DECISION_SCALE = 10.0
# Two partons this close end in one jet of radius 0.4.
MERGED = 0.25
# Partons this close to a quark can feed its jet.
NEIGHBOURHOOD = 0.6
# Margins are measured at low thresholds, so higher ones filter no harder than these.
HIGHEST_LEPTON_PT, HIGHEST_JET_PT = 40.0, 60.0
NO_CUT = {"pt": 0.0, "eta": 0.0, "min": 0}
ANTI_KT, VISIBLE, TRUE_MASSES = -1, 2, 2


class Topology(NamedTuple):
    """Entries of the process record. `outermost` maps each to the particle that it comes from."""

    leptons: list[int]
    quarks: list[int]
    decay_products: list[int]
    outermost: dict[int, int]


class Filters(pythia8.UserHooks):
    """With `enforce` off it only records each event's `fate`."""

    def __init__(self, settings: dict[str, Any] | None, enforce: bool) -> None:
        super().__init__()
        self.enforce, self.fate = enforce, PASSED
        self.process: Any = None
        settings = settings or {}
        self.leptons: dict[str, Any] = settings.get("leptons") or NO_CUT
        self.jets: dict[str, Any] = settings.get("jets") or NO_CUT
        self.match: float = settings.get("match") or 0.0
        self.radiated = settings.get("radiated_b_jets")
        self.trees = DecayTrees(settings["trees"]) if self.match else None
        self.quarks: dict[int, Any] = {}
        self.parentless: set[int] = set()
        self.jet_pt = min(self.jets["pt"], HIGHEST_JET_PT)
        self.softest_jet = 0.7 * self.jet_pt - 7
        reach = self.jets["eta"] + 1
        self.finder = pythia8.SlowJet(ANTI_KT, 0.4, self.softest_jet, reach, VISIBLE, TRUE_MASSES)

    def canVetoPT(self) -> bool:
        return bool(self.match or self.leptons["min"])

    def scaleVetoPT(self) -> float:
        return DECISION_SCALE

    def doVetoPT(self, position: int, event: Any) -> bool:
        # Position 5 is a resonance's own shower, which comes later.
        return position < 5 and self._decide(HARD_PROCESS, self._partons_pass(event))

    def canVetoPartonLevel(self) -> bool:
        # Without a match, nearly every event has the jets asked for, and clustering does not pay.
        return bool(self.match and self.softest_jet > 0)

    def doVetoPartonLevel(self, event: Any) -> bool:
        return self.fate == PASSED and self._decide(SHOWER, self._jets_pass(event))

    def _decide(self, stage: int, passes: bool) -> bool:
        self.fate = PASSED if passes else stage
        return self.enforce and not passes

    def _partons_pass(self, event: Any) -> bool:
        record = view(self.process)
        topology = _topology(
            self.trees, *(tuple(record[k].tolist()) for k in ("pid", "status", "mother"))
        )
        leptons = self._after_recoil(event, topology, topology.leptons)
        # Without enough prompt leptons, an event's chance lies in others, which we cannot foresee.
        needed = self.leptons["min"] if len(leptons) >= self.leptons["min"] else 0
        pt, eta = 0.85 * min(self.leptons["pt"], HIGHEST_LEPTON_PT) - 1, self.leptons["eta"] + 0.05
        if sum(p.pT() > pt and abs(p.eta()) < eta for p in leptons) < needed:
            return False
        quarks = self._after_recoil(event, topology, topology.quarks)
        self.quarks = dict(zip(topology.quarks, quarks, strict=True))
        self.parentless = set(topology.quarks) - set(topology.decay_products)
        if not quarks:
            return True
        apart = quarks + (leptons if len(leptons) == needed else [])
        if any(abs(quark.eta()) > self.jets["eta"] + 0.8 * self.match for quark in quarks) or any(
            pythia8.REtaPhi(a, b) < MERGED for a, b in combinations(apart, 2)
        ):
            return False
        showered = view(event)
        is_parton = (showered["status"] > 0) & (
            (abs(showered["pid"]) <= 5) | (showered["pid"] == 21)
        )
        partons = [event[n].p() for n in np.flatnonzero(is_parton).tolist()]
        partons += self._after_recoil(event, topology, topology.decay_products)
        return all(
            sum(p.pT() for p in _near(quark, partons, NEIGHBOURHOOD)) > 0.7 * self.jet_pt - 2
            for quark in quarks
        )

    def _after_recoil(self, event: Any, topology: Topology, entries: list[int]) -> list[Any]:
        """Pythia will boost each decay along with its resonance; this does so ahead of it."""
        momenta = []
        for entry in entries:
            momentum, source = self.process[entry].p(), topology.outermost[entry]
            recoiled = event[event[source].iBotCopyId()].p()
            if source != entry:
                boost = pythia8.RotBstMatrix()
                boost.bst(self.process[source].p(), recoiled)
                momentum.rotbst(boost)
            else:
                momentum = recoiled
            momenta.append(momentum)
        return momenta

    def _jets_pass(self, event: Any) -> bool:
        if self.radiated:
            particles = view(event)
            final_b = (particles["status"] > 0) & (abs(particles["pid"]) == 5)
            if final_b.sum() < 2 + (abs(view(self.process)["pid"]) == 5).sum():
                return False
        self.finder.analyze(event)
        jets = [self.finder.p(n) for n in range(self.finder.sizeJet())]
        # A parentless quark has moved on since the parton filter saw it.
        axes = [
            event[event[entry].iBotCopyId()].p() if entry in self.parentless else momentum
            for entry, momentum in self.quarks.items()
        ]
        return all(_near(axis, jets, self.match + 0.2) for axis in axes)


def _near(axis: Any, momenta: Iterable[Any], radius: float) -> list[Any]:
    return [momentum for momentum in momenta if pythia8.REtaPhi(axis, momentum) < radius]


@lru_cache(maxsize=65_536)
def _topology(
    trees: DecayTrees | None, pid: tuple[int, ...], status: tuple[int, ...], mother: tuple[int, ...]
) -> Topology:
    found, parent = hard_process(np.array(pid), np.array(status), np.array(mother))
    entries, codes = found.tolist(), [abs(pid[entry]) for entry in found]
    outermost: dict[int, int] = {}
    for entry, above in zip(entries, parent.tolist(), strict=True):
        outermost[entry] = entry if above < 0 else outermost[entries[above]]
    quarks = []
    if trees and (roles := find_roles(trees, tuple(codes), tuple(parent.tolist()))):
        quarks = [entries[roles[1][role]] for role in trees.roles_seen_as("bjet", "light_jet")]
    visible = [e for e in entries if status[e] > 0 and abs(pid[e]) not in (12, 14, 16)]
    # A tau may decay to the lepton that the selection wants.
    leptons = [] if 15 in codes else [e for e in visible if abs(pid[e]) in (11, 13)]
    return Topology(leptons, quarks, [e for e in visible if outermost[e] != e], outermost)
