"""The 26 high-level variables of the LBN paper."""

import numpy as np

from decayflow.physics.event_shapes import event_shapes
from decayflow.physics.kinematics import mass, separations, take, transverse_momentum
from decayflow.physics.top_pair import cos_theta_star, fit_jets, is_softer
from decayflow.physics.truth import Array

HIGGS_MASS = 125.0


def lbn_variables(
    jets: Array, lepton: Array, neutrino: Array, top_jets: Array | None = None
) -> dict[str, Array]:
    """`top_jets` is b_lep, b_had, the down-type and the up-type jet; by default from a fit."""
    if top_jets is None:
        top_jets = fit_jets(jets, lepton + neutrino)
        swap = ~is_softer(top_jets[:, 2], top_jets[:, 3], top_jets[:, 1])
        top_jets[swap] = top_jets[swap][:, [0, 1, 3, 2]]
    b_lep, b_had, down, up = top_jets.swapaxes(0, 1)
    variables = event_shapes(np.concatenate([jets, lepton[:, None]], axis=1))
    variables["cos_theta_lep"] = cos_theta_star(lepton, neutrino, b_lep)
    variables["cos_theta_had"] = cos_theta_star(down, up, b_had)

    first, second = np.triu_indices(jets.shape[1], 1)
    delta_r, delta_eta = (pairs[:, first, second] for pairs in separations(jets, jets))
    lepton_r, lepton_eta = (pairs[:, :, 0] for pairs in separations(jets, lepton[:, None]))
    for name, values, summaries in [
        ("delta_r_jj", delta_r, ("min", "max", "mean")),
        ("delta_eta_jj", delta_eta, ("min", "max", "mean")),
        ("delta_r_jl", lepton_r, ("min", "max")),
        ("delta_eta_jl", lepton_eta, ("min", "max", "mean")),
    ]:
        variables |= {f"{how}_{name}": getattr(values, how)(axis=1) for how in summaries}
    variables["ht"] = transverse_momentum(jets).sum(1)

    pairs = jets[:, first] + jets[:, second]
    for name, distance in [("closest", delta_r), ("higgs", np.abs(mass(pairs) - HIGGS_MASS))]:
        pair = take(pairs, distance.argmin(1)[:, None])[:, 0]
        variables |= {f"{name}_pair_pt": transverse_momentum(pair), f"{name}_pair_mass": mass(pair)}
    return variables
