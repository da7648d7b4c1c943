"""Distributions of a few inputs."""

import numpy as np

from decayflow.analysis.results import StudyResults
from decayflow.analysis.statistics import Array, separation
from decayflow.figures.histograms import HISTOGRAM_NOTE, compare_processes
from decayflow.figures.style import Drawn, numbered, process_labels, wrapped_panels
from decayflow.figures.variable_labels import variable_label

PT = r"$p_\mathrm{{T}}$ of {} [GeV]"
LBN_PAPER = [PT.format("b1"), "max_delta_eta_jl", "closest_pair_mass", "sphericity"]


def draw(study: StudyResults) -> dict[str, Drawn]:
    view = "gen" if "gen" in study.views else "pt"
    metadata = study.metadata(view)
    events = study.events(view, "train", "p4", "kind", *metadata["variables"])
    quantities = {name: events[name] for name in metadata["variables"]}
    pt = np.where(events["kind"] > 0, np.hypot(events["p4"][..., 1], events["p4"][..., 2]), np.nan)
    quantities |= {PT.format(slot): pt[:, index] for index, slot in enumerate(metadata["slots"])}

    as_in_paper = study.reproduces == "lbn" and set(LBN_PAPER) <= set(quantities)
    shown = LBN_PAPER if as_in_paper else _most_separating(quantities, events)
    expressions = metadata["recipe"]["variables"]
    labels = {name: variable_label(name, expressions.get(name)) for name in metadata["variables"]}
    figure, axes = wrapped_panels(len(shown), 2, size=(5.0, 3.3))
    for panel, name in zip(axes, shown, strict=True):
        compare_processes(panel, quantities[name], events, process_labels(metadata))
        panel.set_xlabel(labels.get(name, name))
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
