"""Event shapes of (n, objects, 4) four-vectors."""

import numpy as np
from numpy.polynomial.legendre import Legendre

from decayflow.physics.kinematics import transverse_momentum
from decayflow.physics.truth import Array


def _eigenvalues(momenta: Array) -> Array:
    """Of the momentum tensor, in rising order, summing to one."""
    values = np.maximum(np.linalg.eigvalsh(momenta.swapaxes(1, 2) @ momenta), 0)
    return values / values.sum(1, keepdims=True)


def event_shapes(p4: Array) -> dict[str, Array]:
    spatial = _eigenvalues(p4[..., 1:])
    size = np.linalg.norm(p4[..., 1:], axis=-1)
    sizes = size[:, :, None] * size[:, None, :]
    cosines = p4[..., 1:] @ p4[..., 1:].swapaxes(1, 2) / sizes
    shares = sizes / sizes.sum((1, 2), keepdims=True)
    return {
        "sphericity": 1.5 * (spatial[:, 0] + spatial[:, 1]),
        "transverse_sphericity": 2 * _eigenvalues(p4[..., 1:3])[:, 0],
        "aplanarity": 1.5 * spatial[:, 0],
        "centrality": transverse_momentum(p4).sum(1) / p4[..., 0].sum(1),
        # Normalised to the zeroth moment, which is then constant and left out.
        **{
            f"fox_wolfram_{n}": (shares * Legendre.basis(n)(cosines)).sum((1, 2))
            for n in (1, 2, 3, 4)
        },
    }
