"""A quantity of object pairs, averaged by the objects' true roles."""

from typing import NamedTuple

from decayflow.analysis.edges import mean_by_role
from decayflow.analysis.results import Configuration
from decayflow.analysis.statistics import Array
from decayflow.figures.label_matrices import by_kind, tree_title
from decayflow.figures.style import process_labels
from decayflow.physics.decay_tree import trees_of


class RoleMatrix(NamedTuple):
    title: str
    roles: list[str]
    mean: Array
    true_labels: Array


def role_matrices(model: Configuration, event_id: Array, values: Array) -> list[RoleMatrix]:
    """One for each decay tree of each process, from `values` of shape (events, slots, slots)."""
    metadata = model.study.metadata(model.view)
    events = model.study.inspected_events(model.view, event_id, "tree", "role")
    found = []
    for name, label in process_labels(metadata).items():
        if (trees := trees_of(metadata["processes"][name]["trees"])) is None:
            continue
        for tree, labels in enumerate(trees.label_matrices):
            own = (events["process"] == name) & (events["tree"] == tree)
            role, weight = events["role"][own], events["weight"][own]
            roles, mean = by_kind(trees, mean_by_role(values[own], role, weight, len(trees.roles)))
            title = tree_title(label, tree, len(trees.trees))
            found.append(RoleMatrix(title, roles, mean, by_kind(trees, labels)[1]))
    return found
