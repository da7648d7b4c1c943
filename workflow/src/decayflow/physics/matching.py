"""Pairs reconstructed objects with the roles of a decay tree. Distances are (n, objects, roles)."""

import numpy as np

from decayflow.physics.decay_tree import DecayTrees
from decayflow.physics.truth import Array


def unambiguous(distance: Array, radius: float) -> Array:
    """Whether each role has exactly one object within `radius`, and no object has two roles."""
    near = distance < radius
    return (near.sum(1) == 1).all(1) & (near.sum(2) <= 1).all(1)


def nearest_roles(distance: Array) -> Array:
    """Each object's role, or -1: one to one, nearest pair first. Infinity forbids a pair."""
    remaining = distance.copy()
    events, objects, roles = distance.shape
    role_of = np.full((events, objects), -1)
    rows = np.arange(events)
    for _ in range(min(objects, roles)):
        chosen, role = np.divmod(remaining.reshape(events, objects * roles).argmin(1), roles)
        possible = np.isfinite(remaining[rows, chosen, role])
        role_of[rows[possible], chosen[possible]] = role[possible]
        remaining[rows, chosen, :] = remaining[rows, :, role] = np.inf
    return role_of


def invert(role_of: Array, roles: int) -> Array:
    """(n, objects) roles -> (n, roles) objects, with -1 for none."""
    object_of = np.full((len(role_of), roles + 1), -1)
    np.put_along_axis(object_of, role_of, np.arange(role_of.shape[1])[None], axis=1)
    return object_of[:, :roles]


def order_interchangeable(role_pt: Array, tree: Array, trees: DecayTrees) -> Array:
    """(n, roles): the role that should take each role's name, so that harder objects come first.

    The order in the generator record can reveal the process, so it must not survive.
    """
    order = np.tile(np.arange(len(trees.roles)), (len(tree), 1))
    for index, symmetries in enumerate(trees.symmetries):
        rows = np.flatnonzero(tree == index)
        pt = role_pt[rows]
        for symmetry in symmetries:
            gain = pt[:, symmetry] - np.take_along_axis(pt, order[rows], axis=1)
            first_change = np.take_along_axis(gain, (gain != 0).argmax(1)[:, None], axis=1)[:, 0]
            order[rows[first_change > 0]] = symmetry
    return order
