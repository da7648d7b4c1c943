"""Pythia hooks that drop an event as soon as it is clear that no selection will keep it.

The parton filter acts when the shower has come down to 10 GeV. By then the recoil that moves the
decay products is known, and nine tenths of the work is still ahead. The shower filter acts on the
quarks' jets before hadronisation, and on leptons after it. `validate` measures what they lose.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pythia8

from decayflow.generation import odds
from decayflow.generation.fates import HARD_PROCESS, PASSED, SHOWER
from decayflow.generation.odds import LEAST_ODDS, Particles
from decayflow.generation.pythia_record import view
from decayflow.physics.decay_tree import JET_ROLES, DecayTrees
from decayflow.physics.truth import Array, find_roles, hard_process

DECISION_SCALE = 10.0
NO_CUT = {"pt": 0.0, "eta": 0.0, "min": 0}
# Isolation counts nothing softer.
SOFTEST_HADRON = 0.5
RECORD_KEYS = ("pid", "status", "mother")


class Topology(NamedTuple):
    """The visible end products of a hard process: the leptons, the tree's quarks, the rest."""

    entries: list[int]  # in the process record
    outermost: list[int]  # the particle that each comes from
    leptons: slice
    quarks: slice
    flavours: Array  # of the leptons
    decay_partons: Array  # a mask: the shower does not hold these yet
    # A top quark from a decay radiates later, and that recoil moves its products again.
    settled: bool


class Filters(pythia8.UserHooks):
    """With `enforce` off it only records each event's `fate`.

    `isolation` is the detector's largest isolation ratio by lepton flavour, if it is known.
    """

    def __init__(
        self, settings: dict[str, Any] | None, isolation: dict[str, float] | None, enforce: bool
    ) -> None:
        super().__init__()
        self.enforce, self.fate = enforce, PASSED
        self.process: Any = None
        settings = settings or {}
        self.leptons: dict[str, Any] = settings.get("leptons") or NO_CUT
        self.match: float = settings.get("match") or 0.0
        self.jets: dict[str, Any] = (settings.get("jets") or NO_CUT) | {"match": self.match}
        self.isolation = isolation if self.leptons["min"] else None
        self.radiated = settings.get("radiated_b_jets")
        self.trees = DecayTrees(settings["trees"]) if self.match else None

    def canVetoPT(self) -> bool:
        return bool(self.match or self.leptons["min"])

    def scaleVetoPT(self) -> float:
        return DECISION_SCALE

    def doVetoPT(self, position: int, event: Any) -> bool:
        # Position 5 is a resonance's own shower, which comes later.
        return position < 5 and self._vetoes(HARD_PROCESS, self._partons_pass(event))

    def canVetoPartonLevel(self) -> bool:
        # Without a match, nearly every event has the jets asked for.
        return bool(self.match)

    def doVetoPartonLevel(self, event: Any) -> bool:
        return self.fate == PASSED and self._vetoes(SHOWER, self._jets_pass(event))

    def vetoes_hadrons(self, particles: Array) -> bool:
        """For a finished event. This sees every lepton, also those from a hadron's decay."""
        applies = self.isolation is not None and self.fate == PASSED
        return applies and self._vetoes(SHOWER, self._leptons_pass(particles))

    def _vetoes(self, stage: int, passes: bool) -> bool:
        self.fate = PASSED if passes else stage
        return self.enforce and not passes

    def _partons_pass(self, event: Any) -> bool:
        record = view(self.process)
        topology = _topology(self.trees, *(record[key].tobytes() for key in RECORD_KEYS))
        momenta = self._after_recoil(event, topology)
        products = Particles.of(momenta)
        leptons, quarks = products.take(topology.leptons), products.take(topology.quarks)
        # Without enough prompt leptons, an event's chance lies in others, which we cannot foresee.
        needed = self.leptons["min"] if len(leptons.pt) >= self.leptons["min"] else 0
        margin = odds.AFTER_RECOIL if topology.settled else odds.BEFORE_RECOIL
        usable = odds.leptons_in_reach(leptons, self.leptons, margin)
        if usable.sum() < needed:
            return False
        isolates, matches = bool(needed and self.isolation), len(quarks.pt) > 0
        if not topology.settled or not (isolates or matches):
            return True
        chance = odds.odds_of_directions(quarks, self.jets) if matches else 1.0
        if matches and isolates and len(leptons.pt) == needed:
            chance *= odds.odds_of_leptons(leptons, quarks, self.leptons)
        if chance < LEAST_ODDS:
            return False
        showered = view(event)
        code = np.abs(showered["pid"])
        loose = showered["p"][(showered["status"] > 0) & ((code <= 5) | (code == 21))]
        partons = Particles.of(np.concatenate([loose, momenta[topology.decay_partons]]))
        if isolates:
            allowed = self._allowed(topology.flavours)
            if (usable & odds.may_be_isolated(leptons, allowed, partons, margin)).sum() < needed:
                return False
        if matches:
            chance *= odds.odds_of_jets(quarks, partons, self.jets, odds.BEFORE_SHOWER)
        return chance > LEAST_ODDS

    def _after_recoil(self, event: Any, topology: Topology) -> Array:
        """Pythia will boost each decay along with its resonance; this does so ahead of it."""
        momenta = np.empty((len(topology.entries), 4))
        last = {source: event[event[source].iBotCopyId()].p() for source in set(topology.outermost)}
        boosts = {}
        for row, (entry, source) in enumerate(zip(*topology[:2], strict=True)):
            momentum = last[source]
            if source != entry:
                if source not in boosts:
                    boosts[source] = pythia8.RotBstMatrix()
                    boosts[source].bst(self.process[source].p(), momentum)
                momentum = self.process[entry].p()
                momentum.rotbst(boosts[source])
            momenta[row] = momentum.px(), momentum.py(), momentum.pz(), momentum.e()
        return momenta

    def _jets_pass(self, event: Any) -> bool:
        particles = view(event)
        if self.radiated:
            final_b = (particles["status"] > 0) & (abs(particles["pid"]) == 5)
            if final_b.sum() < 2 + (abs(view(self.process)["pid"]) == 5).sum():
                return False
        entries, parent = hard_process(*(particles[key] for key in RECORD_KEYS))
        quarks = entries[_tree_quarks(self.trees, particles["pid"][entries], parent)]
        axes = Particles.of(particles["p"][quarks])
        code = np.abs(particles["pid"])
        seen = (particles["status"] > 0) & (code != 12) & (code != 14) & (code != 16)
        final = Particles.of(particles["p"][seen])
        chance = odds.odds_of_directions(axes, self.jets)
        return chance * odds.odds_of_jets(axes, final, self.jets, odds.AFTER_SHOWER) > LEAST_ODDS

    def _leptons_pass(self, particles: Array) -> bool:
        final = particles["status"] > 0
        code, found = np.abs(particles["pid"][final]), Particles.of(particles["p"][final])
        margin = odds.AMONG_HADRONS
        usable = ((code == 11) | (code == 13)) & odds.leptons_in_reach(found, self.leptons, margin)
        hadrons = found.take((code > 16) & (found.pt > SOFTEST_HADRON))
        alone = odds.may_be_isolated(
            found.take(usable), self._allowed(code[usable]), hadrons, margin
        )
        return bool(alone.sum() >= self.leptons["min"])

    def _allowed(self, flavours: Array) -> Array:
        assert self.isolation is not None
        return np.where(flavours == 11, self.isolation["Electron"], self.isolation["Muon"])


def _tree_quarks(trees: DecayTrees | None, pid: Array, parent: Array) -> list[int]:
    """Their positions in a hard process; none if the event does not hold the tree."""
    roles = trees and find_roles(trees, tuple(np.abs(pid).tolist()), tuple(parent.tolist()))
    if not trees or not roles:
        return []
    return [roles[1][role] for role in trees.roles_seen_as(*JET_ROLES)]


@lru_cache(maxsize=65_536)
def _topology(trees: DecayTrees | None, *columns: bytes) -> Topology:
    pid, status, mother = (np.frombuffer(column, np.int32) for column in columns)
    entries, parent = hard_process(pid, status, mother)
    code = np.abs(pid[entries])
    source = np.arange(len(entries))
    for place in np.flatnonzero(parent >= 0):
        source[place] = source[parent[place]]
    visible = np.flatnonzero((status[entries] > 0) & ~np.isin(code, (12, 14, 16))).tolist()
    # A tau may decay to the lepton that the selection wants.
    leptons = [] if 15 in code else [place for place in visible if code[place] in (11, 13)]
    quarks = _tree_quarks(trees, code, parent)
    order = np.array([*leptons, *quarks, *sorted({*visible} - {*leptons, *quarks})], int)
    inner = np.unique(parent[parent >= 0])
    return Topology(
        entries=entries[order].tolist(),
        outermost=entries[source[order]].tolist(),
        leptons=slice(len(leptons)),
        quarks=slice(len(leptons), len(leptons) + len(quarks)),
        flavours=code[leptons],
        decay_partons=(parent[order] >= 0) & ((code[order] <= 5) | (code[order] == 21)),
        settled=not any(_radiates(int(code[place])) for place in inner if parent[place] >= 0),
    )


def _radiates(code: int) -> bool:
    """Whether a resonance may be coloured: any but the bosons that Pythia numbers 23 to 37."""
    return not 23 <= code <= 37
