"""Lorentz boosts whose values and gradients stay finite for any physical input."""

from collections.abc import Sequence

import torch
from torch import Tensor

# In GeV². Keeps the slope of a square root finite at exactly zero.
TINY = 1e-12

Components = Sequence[Tensor]  # E, px, py, pz, each of the same shape


def mass_squared(energy: Tensor, momentum2: Tensor) -> Tensor:
    """m², held above its own rounding error, which is relative to E²."""
    energy2 = energy * energy
    floor = 4 * torch.finfo(energy.dtype).eps * energy2 + TINY
    return torch.maximum(energy2 - momentum2, floor)


def boost_components(particle: Components, frame: Components) -> Components:
    energy, px, py, pz = particle
    frame_energy, fx, fy, fz = frame
    momentum2 = fx * fx + fy * fy + fz * fz
    mass2 = mass_squared(frame_energy, momentum2)
    mass = mass2.sqrt()
    # Back on the mass shell, so that a frame whose mass was raised still gives a true boost.
    frame_energy = (mass2 + momentum2).sqrt()
    boosted_energy = (frame_energy * energy - fx * px - fy * py - fz * pz) / mass
    # This form never divides by the frame's speed.
    shift = (energy + boosted_energy) / (frame_energy + mass)
    return boosted_energy, px - shift * fx, py - shift * fy, pz - shift * fz


def at_least_float32(values: Tensor) -> Tensor:
    return values.to(torch.promote_types(values.dtype, torch.float32))


def boost(particle: Tensor, frame: Tensor) -> Tensor:
    """`particle` in the rest frame of `frame`; both (..., 4) of E, px, py, pz, broadcast.

    A massless frame is given the least mass that its precision resolves, and a zero frame
    leaves the particle as it is.
    """
    particle, frame = at_least_float32(particle), at_least_float32(frame)
    return torch.stack(list(boost_components(particle.unbind(-1), frame.unbind(-1))), dim=-1)
