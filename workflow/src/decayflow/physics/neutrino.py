"""The neutrino's p_z, from the W mass."""

import numpy as np

from decayflow.physics.kinematics import as_vector
from decayflow.physics.truth import Array

W_MASS = 80.4


def solve_neutrino(
    lepton: Array, met: Array, root: str = "smaller_pz", if_complex: str = "real_part"
) -> Array:
    """The massless four-vector, for a massless lepton and MET, both (n, 4).

    When the transverse mass exceeds m_W there is no real root. `real_part` keeps the MET;
    `scale_met` shrinks it until there is one.
    """
    ell, nu = as_vector(lepton), as_vector(met)
    overlap = ell.px * nu.px + ell.py * nu.py
    scale = np.ones(len(lepton))
    if if_complex == "scale_met":
        scale = W_MASS**2 / np.maximum(2 * (ell.pt * nu.pt - overlap), W_MASS**2)
    mu = W_MASS**2 / 2 + scale * overlap
    centre = mu * ell.pz / ell.pt2
    spread = ell.E * np.sqrt(np.maximum(mu**2 - ell.pt2 * (scale * nu.pt) ** 2, 0)) / ell.pt2
    towards = {
        "smaller_pz": -centre,
        "larger_pz": centre,
        "closer_to_lepton": ell.pz - centre,
    }[root]
    pz = centre + np.copysign(spread, towards)
    return np.stack([np.hypot(scale * nu.pt, pz), scale * nu.px, scale * nu.py, pz], axis=-1)
