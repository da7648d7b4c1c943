"""Semi-leptonic top pairs: which jet is which, and the W helicity angles."""

from itertools import combinations, permutations

import numpy as np

from decayflow.physics.kinematics import as_vector, mass, take
from decayflow.physics.neutrino import W_MASS
from decayflow.physics.truth import Array

TOP_MASS = 173.0
# Typical mass resolutions in GeV; only their ratios matter.
W_RESOLUTION, HADRONIC_TOP_RESOLUTION, LEPTONIC_TOP_RESOLUTION = 12.0, 20.0, 25.0


def fit_jets(jets: Array, leptonic_w: Array) -> Array:
    """(n, 4, 4): the jets b_lep, b_had, q1, q2 of least χ² in the W and top masses."""
    count = jets.shape[1]
    leptonic = ((mass(jets + leptonic_w[:, None]) - TOP_MASS) / LEPTONIC_TOP_RESOLUTION) ** 2
    best = np.full(len(jets), np.inf)
    choice = np.zeros((len(jets), 4), int)
    for q1, q2 in combinations(range(count), 2):
        w = jets[:, q1] + jets[:, q2]
        hadronic = ((mass(jets + w[:, None]) - TOP_MASS) / HADRONIC_TOP_RESOLUTION) ** 2
        hadronic += ((mass(w)[:, None] - W_MASS) / W_RESOLUTION) ** 2
        for b_lep, b_had in permutations(sorted(set(range(count)) - {q1, q2}), 2):
            chi2 = leptonic[:, b_lep] + hadronic[:, b_had]
            better = chi2 < best
            best[better], choice[better] = chi2[better], (b_lep, b_had, q1, q2)
    return take(jets, choice)


def is_softer(first: Array, second: Array, b: Array) -> Array:
    """Which of a W's jets has less energy in the top frame: more often than not, the down-type one.

    In the W frame the two have the same energy, but for their masses.
    """
    top = as_vector(first + second + b)
    return as_vector(first).dot(top) < as_vector(second).dot(top)


def cos_theta_star(analyser: Array, partner: Array, b: Array) -> Array:
    """Of the angle between `analyser` in the W frame and the W in the top frame."""
    top = as_vector(analyser + partner + b)
    w = as_vector(analyser + partner).boostCM_of_p4(top)
    # Going through the top frame keeps the two frames' axes parallel.
    in_w = as_vector(analyser).boostCM_of_p4(top).boostCM_of_p4(w)
    return np.cos(in_w.deltaangle(w))
