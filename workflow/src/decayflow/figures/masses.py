"""The masses of the resonances, from the jets that each method assigns to them."""

from typing import Any

import numpy as np

from decayflow.analysis.assignments import (
    FIT,
    TRANSFORMER,
    Assignment,
    Assignments,
    assignments_of,
)
from decayflow.analysis.mass_fit import masses
from decayflow.analysis.results import StudyResults, best_of
from decayflow.analysis.statistics import Array
from decayflow.figures.histograms import even_edges, shape
from decayflow.figures.style import (
    COLOURS,
    SYMBOLS,
    Drawn,
    legend_above,
    process_labels,
    safe,
    wrapped_panels,
)
from decayflow.models.transformer.grammar import measured_roles
from decayflow.physics.decay_tree import JET_ROLES, DecayTrees, leaves, resonances

Resonance = tuple[str, tuple[int, ...]]  # Its name and its roles.


def _with_jets(trees: DecayTrees) -> dict[Resonance, list[int]]:
    """The trees that hold each. Without a jet, there is nothing to assign."""
    found: dict[Resonance, list[int]] = {}
    for number, tree in enumerate(trees.trees):
        for resonance in resonances(tree):
            products = sorted(trees.roles.index(leaf.role) for leaf in leaves(resonance))
            roles = tuple(measured_roles(trees, products))
            if set(roles) & set(trees.roles_seen_as(*JET_ROLES)):
                found.setdefault((resonance.name, roles), []).append(number)
    return found


def _draw_resonance(axes: Any, found: Assignments, resonance: Resonance, trees: list[int]) -> None:
    name, roles = resonance
    events = found.events
    kept = events["complete"] if events["complete"].any() else np.ones(len(found.jets), bool)

    def measured(assignment: Assignment) -> tuple[Array, Array]:
        own = kept & np.isin(assignment[0], trees)
        return masses(events["p4"][own], assignment[1][own][:, roles]), events["weight"][own]

    shown = (method for method in (TRANSFORMER, FIT) if method in found.by_method)
    lines = {method: measured(found.by_method[method]) for method in shown}
    values = np.concatenate([line[0] for line in lines.values()])
    centre = np.median(values) if len(values) else 1
    edges = even_edges(values, (0.4 * centre, 1.8 * centre))
    true, _ = shape(*measured(found.truth), edges)
    axes.stairs(true, edges, fill=True, color="0.85", label="True jets")
    for (method, line), colour, dashes in zip(lines.items(), COLOURS, ("-", "--"), strict=False):
        axes.stairs(shape(*line, edges)[0], edges, color=colour, ls=dashes, lw=1.6, label=method)
    products = " ".join(found.trees.roles[role] for role in roles)
    axes.set(xlim=edges[[0, -1]], xlabel=safe(f"m({SYMBOLS.get(name, name)} → {products}) [GeV]"))


def draw(study: StudyResults) -> dict[str, Drawn]:
    model = best_of(study.best_models(model="transformer"))
    labels = process_labels(study.metadata())
    shown = [
        (found, *resonance)
        for found in assignments_of(model)
        for resonance in _with_jets(found.trees).items()
    ]
    figure, axes = wrapped_panels(max(1, len(shown)), 4, size=(3.6, 2.9))
    for panel, (found, resonance, trees) in zip(axes, shown, strict=False):
        _draw_resonance(panel, found, resonance, trees)
        panel.set_ylabel(f"Share of {labels[found.process]} events")
    if shown:
        legend_above(figure, 3)
    else:
        axes[0].remove()
    caption = (
        f"{model.label}, first seed, on the test events in which every role is matched, or on all "
        "if none is. The fit pulls wrong jets into the peak too, so a narrower peak than the true "
        "jets' is no merit. The outer bins hold the overflow."
    )
    return {"reconstructed_masses": Drawn(figure, "Reconstructed masses", caption)}
