"""Distributions of a few inputs."""

import re

import numpy as np

from decayflow.analysis.results import StudyResults
from decayflow.analysis.statistics import Array, separation
from decayflow.figures.histograms import HISTOGRAM_NOTE, compare_processes
from decayflow.figures.style import Drawn, numbered, process_labels, wrapped_panels

PT = r"$p_\mathrm{{T}}$ of {} [GeV]"
LBN_PAPER = {
    PT.format("b1"): PT.format("jet b1"),
    "max_delta_eta_jl": r"Largest $|\Delta\eta|$ of a jet and the lepton",
    "closest_pair_mass": "Mass of the closest jet pair [GeV]",
    "sphericity": "Sphericity",
}


def draw(study: StudyResults) -> dict[str, Drawn]:
    view = "gen" if "gen" in study.views else "pt"
    metadata = study.metadata(view)
    events = study.events(view, "train", "p4", "kind", *metadata["variables"])
    quantities = {name: events[name] for name in metadata["variables"]}
    pt = np.where(events["kind"] > 0, np.hypot(events["p4"][..., 1], events["p4"][..., 2]), np.nan)
    quantities |= {PT.format(slot): pt[:, index] for index, slot in enumerate(metadata["slots"])}

    as_in_paper = study.reproduces == "lbn" and set(LBN_PAPER) <= set(quantities)
    shown = LBN_PAPER
    if not as_in_paper:
        expressions = metadata["recipe"]["variables"]
        best = _most_separating(quantities, events)
        shown = {name: name + _unit(name, expressions.get(name)) for name in best}
    figure, axes = wrapped_panels(len(shown), 2, size=(5.0, 3.3))
    for panel, (name, label) in zip(axes, shown.items(), strict=True):
        compare_processes(panel, quantities[name], events, process_labels(metadata))
        panel.set_xlabel(label)
    which = (
        "The paper's four examples"
        if as_in_paper
        else "The variables and transverse momenta that separate best"
    )
    caption = f"{which}, on training events. {HISTOGRAM_NOTE}"
    title = numbered(as_in_paper, 4, "Input distributions")
    return {"input_distributions": Drawn(figure, title, caption)}


def _most_separating(quantities: dict[str, Array], events: dict[str, Array]) -> list[str]:
    def power(name: str) -> float:
        return separation(events["label"] == 1, np.nan_to_num(quantities[name]), events["weight"])

    return sorted(quantities, key=power, reverse=True)[:4]


def _unit(name: str, expression: str | None) -> str:
    """Where the definition, or the name of a built-in variable, leaves no doubt."""
    if expression is None:
        in_gev = re.fullmatch(r"ht|\w+_(pt|mass)", name)
    else:
        in_gev = re.fullmatch(r"(mass|pt|pz|energy)\([^()]*\)", expression.strip())
    return " [GeV]" if in_gev else ""
