"""Between `(..., 4)` arrays of E, px, py, pz and `vector`'s arrays, always in float64."""

from typing import Any

import numpy as np
import vector

from decayflow.physics.truth import Array

COMPONENTS = ("E", "px", "py", "pz")


def as_vector(p4: Array) -> Any:
    return vector.array({name: p4[..., n].astype(float) for n, name in enumerate(COMPONENTS)})


def as_array(vectors: Any) -> Array:
    return np.stack([getattr(vectors, name) for name in COMPONENTS], axis=-1)


def from_detector(pt: Array, eta: Array, phi: Array, mass: Array) -> Array:
    """Detectors and generators write a negative mass where rounding made m² negative."""
    parts = {"pt": pt, "eta": eta, "phi": phi, "mass": np.maximum(mass, 0)}
    return as_array(vector.array({name: part.astype(float) for name, part in parts.items()}))


def transverse_momentum(p4: Array) -> Array:
    return np.hypot(p4[..., 1], p4[..., 2])


def mass(p4: Array) -> Array:
    return np.sqrt(np.maximum(p4[..., 0] ** 2 - (p4[..., 1:] ** 2).sum(-1), 0))


def separations(a: Array, b: Array) -> tuple[Array, Array]:
    """ΔR and |Δη| of every pair: (n, A, 4) and (n, B, 4) give two (n, A, B)."""
    first, second = as_vector(a), as_vector(b)
    with np.errstate(invalid="ignore"):
        delta_eta = np.abs(first.eta[:, :, None] - second.eta[:, None, :])
    delta_phi = np.pi - np.abs(np.pi - np.abs(first.phi[:, :, None] - second.phi[:, None, :]))
    return np.hypot(delta_eta, delta_phi), delta_eta


def take(values: Array, index: Array) -> Array:
    """values[event, index[event]] for (n, A, ...) and (n, B); zero where the index is -1."""
    padded = np.concatenate(
        [values, np.zeros((len(values), 1, *values.shape[2:]), values.dtype)], 1
    )
    return padded[np.arange(len(values))[:, None], index]
