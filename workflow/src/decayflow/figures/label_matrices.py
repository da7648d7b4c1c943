"""Each decay tree, above the edge labels that follow from it."""

from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from decayflow.analysis.results import StudyResults
from decayflow.analysis.statistics import Array
from decayflow.figures.matrices import colours_of, draw_matrix
from decayflow.figures.style import COLOURS, SYMBOLS, Drawn, numbered, panels, process_labels, safe
from decayflow.physics.decay_tree import DecayTrees, Leaf, Node, leaves

LABEL_COLOURS = "cividis_r"
KINDS = ["lepton", "neutrino", "bjet", "light_jet"]


def tree_title(label: str, tree: int, trees: int) -> str:
    return f"{label}, tree {tree + 1}" if trees > 1 else label


def by_kind(trees: DecayTrees, matrix: ArrayLike) -> tuple[list[str], Array]:
    """Roles and `matrix` in the order ℓ, ν, b, q, so that processes compare at a glance."""
    order = sorted(range(len(trees.roles)), key=lambda role: KINDS.index(trees.seen_as[role]))
    roles = [trees.roles[role] for role in order]
    return roles, np.asarray(matrix, dtype=float)[np.ix_(order, order)]


def label_scale(figure: Figure, axes: Any, classes: int) -> None:
    scale = ScalarMappable(Normalize(0, classes - 1), LABEL_COLOURS)
    ticks = MaxNLocator(integer=True)
    figure.colorbar(
        scale, ax=axes, label="Vertices between", ticks=ticks, pad=0.02
    ).minorticks_off()


def draw(study: StudyResults) -> dict[str, Drawn]:
    metadata = study.metadata()
    shown = [
        (label, DecayTrees(texts), index)
        for name, label in process_labels(metadata).items()
        if (texts := metadata["processes"][name]["trees"])
        for index in range(len(texts))
    ]
    side = max(3.4, 0.52 * max(len(trees.roles) for _, trees, _ in shown))
    figure, axes = panels(2, len(shown), size=(side + 0.3, 0.85 * side))
    for (above, below), (label, trees, index) in zip(axes.T, shown, strict=True):
        tree = trees.trees[index]
        _draw_branch(above, tree, [leaf.role for leaf in leaves(tree)], 0, _depth(tree))
        above.set(title=tree_title(label, index, len(trees.trees)), xlim=(-0.2, _depth(tree) + 0.9))
        above.invert_yaxis()
        above.set_axis_off()
        roles, matrix = by_kind(trees, trees.label_matrices[index])
        colours = colours_of(matrix, LABEL_COLOURS, 0, metadata["edge_classes"] - 1)
        draw_matrix(below, matrix, colours, roles, roles)
    label_scale(figure, axes[1], metadata["edge_classes"])
    caption = (
        "Each label counts the vertices (dots) on the path between two objects; the leftmost is "
        "the collision. The matrices are derived from the decay trees in the configuration."
    )
    title = numbered(study.reproduces not in (None, "lbn"), 2, "Decay trees and label matrices")
    return {"label_matrices": Drawn(figure, title, caption)}


def _depth(node: Node) -> int:
    return 0 if isinstance(node, Leaf) else 1 + max(map(_depth, node.products))


def _draw_branch(
    axes: Any, node: Node, roles: list[str], depth: int, deepest: int
) -> tuple[int, float]:
    """Draws `node` and all below it, and returns where it lies."""
    if isinstance(node, Leaf):
        axes.text(deepest + 0.08, roles.index(node.role), node.role, va="center", size=11)
        return deepest, roles.index(node.role)
    ends = [_draw_branch(axes, child, roles, depth + 1, deepest) for child in node.products]
    height = (ends[0][1] + ends[-1][1]) / 2
    for child, (x, y) in zip(node.products, ends, strict=True):
        axes.plot([depth, depth + 0.3, x], [height, y, y], color="0.3", lw=1.2)
        if not isinstance(child, Leaf):
            name = safe(SYMBOLS.get(child.name, child.name))
            axes.text(depth + 0.62, y - 0.05, name, ha="center", va="bottom", color=COLOURS[0])
    axes.plot(depth, height, "o", color=COLOURS[1], ms=7, zorder=3)
    return depth, height
