"""Truth for each object slot: its role, and the label matrix between the slots."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from decayflow.events.objects import Objects, allowed_roles
from decayflow.physics.decay_tree import DecayTrees
from decayflow.physics.kinematics import take, transverse_momentum
from decayflow.physics.matching import invert, nearest_roles, order_interchangeable
from decayflow.physics.truth import Array


@dataclass
class Truth:
    """(n, slots), but for `edge_label`, which is (n, slots, slots). -1 is no role or no label."""

    role: Array
    matched: Array
    parton_id: Array
    edge_label: Array

    def reordered(self, index: Array) -> "Truth":
        rows = take(self.edge_label + 1, index)
        return Truth(
            role=take(self.role + 1, index) - 1,
            matched=take(self.matched, index),
            parton_id=take(self.parton_id, index),
            edge_label=take(rows.swapaxes(1, 2), index) - 1,
        )


def label_slots(
    objects: Objects,
    p4: Array,
    kinds: Sequence[str],
    trees: DecayTrees | None,
    radius: float,
    nearest: Array,
) -> Truth:
    """In `nearest` slots, an object outside `radius` takes the nearest free role of its kind."""
    if trees is None:
        none = np.full(p4.shape[:2], -1, np.int8)
        return Truth(none, none >= 0, none + 1, np.repeat(none[:, :, None], len(kinds), axis=2))
    roles = len(trees.roles)
    distance = objects.distances(p4, allowed_roles(kinds, trees))
    near = np.where(distance < radius, distance, np.inf)
    found = nearest_roles(np.where(nearest[:, None], distance, near))
    matched = (found >= 0) & np.isfinite(np.take_along_axis(near, found[..., None], 2)[..., 0])

    role_pt = take(transverse_momentum(p4), invert(found, roles))
    new_name = np.argsort(order_interchangeable(role_pt, objects.tree, trees), axis=1)
    role = take(new_name + 1, found) - 1
    if neutrinos := trees.roles_seen_as("neutrino"):
        is_missing = np.isin(kinds, ["met", "neutrino"]) & (objects.tree >= 0)[:, None]
        role[is_missing], matched[is_missing] = neutrinos[0], True

    tree = objects.tree[:, None, None]
    edge_label = _label_table(trees)[tree, role[:, :, None], role[:, None, :]]
    return Truth(role.astype(np.int8), matched, take(objects.parton_ids, found), edge_label)


def _label_table(trees: DecayTrees) -> Array:
    """(trees, roles + 1, roles + 1), where index -1 gives -1.

    The first neutrino stands for all of them, at the distance of the nearest.
    """
    table = np.array(trees.label_matrices, np.int8)
    if neutrinos := trees.roles_seen_as("neutrino"):
        table[:, neutrinos[0]] = table[:, neutrinos].min(1)
        table[:, :, neutrinos[0]] = table[:, neutrinos[0]]
    return np.pad(table, ((0, 0), (0, 1), (0, 1)), constant_values=-1)
