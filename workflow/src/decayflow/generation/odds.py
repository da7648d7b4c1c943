"""Whether generator particles can still become the leptons and jets of an acceptance.

The constants were fitted to events in the CMS card; `validate` measures what they lose.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from decayflow.physics.truth import Array

# Margins are measured at low thresholds, so higher ones filter no harder than these.
HIGHEST_LEPTON_PT, HIGHEST_JET_PT = 40.0, 60.0
FITTED_JET_PT, FITTED_MATCH = 25.0, 0.3
# Of the product over an event's quarks, where 1 is an event with nothing against it.
LEAST_ODDS = 0.002
# Now and then an unrelated jet or lepton stands in, so no one reason rules an event out.
FLOOR, FLOOR_FOR_PT = 0.005, 0.0005


class Particles(NamedTuple):
    pt: Array
    eta: Array
    phi: Array

    @classmethod
    def of(cls, momenta: Array) -> "Particles":
        """From (n, 4) of px, py, pz, E, as Pythia orders them."""
        px, py, pz, _ = momenta.T
        pt = np.sqrt(px * px + py * py) + 1e-9
        return cls(pt, np.arcsinh(pz / pt), np.arctan2(py, px))

    def take(self, rows: Any) -> "Particles":
        return Particles(self.pt[rows], self.eta[rows], self.phi[rows])

    def distances(self, others: "Particles") -> Array:
        """ΔR as (self, others)."""
        along = self.eta[:, None] - others.eta
        around = np.pi - np.abs(np.pi - np.abs(self.phi[:, None] - others.phi))
        return np.sqrt(along * along + around * around)


class LeptonMargin(NamedTuple):
    pt_share: float
    eta: float
    # A lepton is lost with this many times the p_T that its isolation allows, within this radius.
    cone: float
    crowding: float
    # The detector may lose or merge any one particle, so the hardest in the cone is not counted.
    spares_hardest: bool = False


AFTER_RECOIL = LeptonMargin(0.85, 0.05, 0.4, 5.0)
BEFORE_RECOIL = LeptonMargin(0.6, 0.5, 0.0, 1.0)
AMONG_HADRONS = LeptonMargin(0.85, 0.02, 0.5, 1.4, spares_hardest=True)


class JetMargin(NamedTuple):
    radius: float  # beyond that of the match
    # Where the odds are a half, and their width, in the logarithm of p_T over the cut.
    log_share: float
    width: float


BEFORE_SHOWER = JetMargin(0.2, 0.16, 0.155)
AFTER_SHOWER = JetMargin(0.1, 0.06, 0.14)


def leptons_in_reach(leptons: Particles, cuts: dict[str, Any], margin: LeptonMargin) -> Array:
    least_pt = margin.pt_share * min(cuts["pt"], HIGHEST_LEPTON_PT) - 1
    return (leptons.pt > least_pt) & (np.abs(leptons.eta) < cuts["eta"] + margin.eta)


def may_be_isolated(
    leptons: Particles, allowed: Array, others: Particles, margin: LeptonMargin
) -> Array:
    """`allowed` is each lepton's largest ratio of nearby p_T to its own."""
    near = (leptons.distances(others) < margin.cone) * others.pt
    around = near.sum(1) - (near.max(1, initial=0) if margin.spares_hardest else 0)
    return around < margin.crowding * allowed * leptons.pt


def _rising(values: Array, centre: float, width: float, floor: float = FLOOR) -> float:
    """The product of logistic steps from `floor` to 1."""
    return float((1 - (1 - floor) / 2 * (1 - np.tanh((values - centre) / (2 * width)))).prod())


def odds_of_directions(quarks: Particles, cuts: dict[str, Any]) -> float:
    """That each quark can be alone in a jet within the detector."""
    pairs = quarks.distances(quarks)[_each_pair(len(quarks.pt))]
    # A wider match reaches further beyond the edge, and into a neighbour's jet.
    slack = max(cuts["match"] / FITTED_MATCH, 1)
    inside = _rising(-np.abs(quarks.eta), -cuts["eta"], 0.038 * slack)
    return inside * _rising(pairs, 0.45, 0.045 * slack)


@cache
def _each_pair(count: int) -> Array:
    return np.tri(count, k=-1, dtype=bool)


def odds_of_leptons(leptons: Particles, quarks: Particles, cuts: dict[str, Any]) -> float:
    """That every one of them passes the cuts, and stays isolated from the quarks' jets."""
    hard = _rising(np.log(leptons.pt / min(max(cuts["pt"], 1), HIGHEST_LEPTON_PT)), 0.03, 0.04)
    inside = _rising(-np.abs(leptons.eta), -cuts["eta"] - 0.01, 0.005)
    # A very hard lepton stays isolated with a jet beside it.
    crowded = quarks.distances(leptons)[quarks.pt[:, None] > 0.25 * leptons.pt]
    return hard * inside * _rising(crowded, 0.57, 0.045)


def odds_of_jets(
    quarks: Particles, partons: Particles, cuts: dict[str, Any], margin: JetMargin
) -> float:
    """That each quark has the p_T around it for a selected jet."""
    # Unlike its resolution, what a jet gains from the underlying event does not shrink with p_T.
    cut = min(cuts["pt"], HIGHEST_JET_PT) - max(FITTED_JET_PT - cuts["pt"], 0) / 2
    if cut < 5:
        return 1.0
    radius = max(cuts["match"], FITTED_MATCH) + margin.radius
    pt = (quarks.distances(partons) < radius) @ partons.pt
    return _rising(np.log(pt / cut + 1e-9), margin.log_share, margin.width, FLOOR_FOR_PT)
