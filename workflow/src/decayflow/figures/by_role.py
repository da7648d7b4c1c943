"""A quantity of object pairs, averaged by the objects' true roles."""

from typing import NamedTuple

from decayflow.analysis.edges import mean_by_role
from decayflow.analysis.results import Configuration
from decayflow.analysis.statistics import Array
from decayflow.figures.label_matrices import tree_title
from decayflow.figures.style import process_labels
from decayflow.physics.decay_tree import DecayTrees


class RoleMatrix(NamedTuple):
    title: str
    roles: list[str]
    mean: Array
    true_labels: list[list[int]]


def role_matrices(model: Configuration, event_id: Array, values: Array) -> list[RoleMatrix]:
    """One for each decay tree of each process, from `values` of shape (events, slots, slots)."""
    metadata = model.study.metadata(model.view)
    events = model.study.inspected_events(model.view, event_id, "tree", "role")
    found = []
    for name, label in process_labels(metadata).items():
        roles, texts = (metadata["processes"][name][key] for key in ("roles", "trees"))
        for tree, labels in enumerate(DecayTrees(texts).label_matrices if texts else []):
            own = (events["process"] == name) & (events["tree"] == tree)
            mean = mean_by_role(values[own], events["role"][own], events["weight"][own], len(roles))
            found.append(RoleMatrix(tree_title(label, tree, len(texts)), roles, mean, labels))
    return found
