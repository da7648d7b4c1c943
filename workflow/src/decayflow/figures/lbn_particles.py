"""What the combined particles of a Lorentz boost layer look like in signal and background."""

import textwrap
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from decayflow.analysis.combinations import (
    Combinations,
    content,
    inspected_lbn,
    kinematics,
    opening_cosines,
    shares,
    slot_groups,
)
from decayflow.analysis.results import StudyResults
from decayflow.analysis.statistics import Array, separation
from decayflow.figures.histograms import HISTOGRAM_NOTE, compare_processes, even_edges, shape
from decayflow.figures.style import Drawn, numbered, panels, process_labels

AXES = {"m": "$m$ [a.u.]", "pt": r"$p_\mathrm{T}$ [a.u.]", "eta": r"$\eta$"}
MAP_AXES = AXES | {"m": "$m$ / its median", "pt": r"$p_\mathrm{T}$ / its median"}
RANKED_EVENTS = 20_000
# Pairs grow with the square of the outputs, of which other boost modes have hundreds.
MOST_PAIRED = 32


class Particles:
    """The layer's outputs on test events, and their ranking on validation events."""

    def __init__(self, study: StudyResults) -> None:
        lbn = inspected_lbn(study)
        inspection, metadata = lbn.inspection(), study.metadata(lbn.view)
        layer = Combinations.of(inspection)
        self.source = f"{lbn.full_label}, first seed, on test events."
        self.labels = process_labels(metadata)
        self.events = study.inspected_events(lbn.view, inspection["event_id"])
        self.boosted = inspection["boosted"]
        self.values = kinematics(self.boosted)

        def contents(weights: Array) -> list[str]:
            return [content(s, metadata["slots"], slot_groups(metadata)) for s in shares(weights).T]

        names = zip(contents(layer.particles), contents(layer.frames), strict=True)
        self.titles = [
            f"{n}: {what} in the frame of {frame}" for n, (what, frame) in enumerate(names)
        ]

        validation = study.events(lbn.view, "validation", "p4")
        thinned = slice(None, None, 1 + len(validation["label"]) // RANKED_EVENTS)
        is_signal, weight = validation["label"][thinned] == 1, validation["weight"][thinned]

        def powers(values: Array) -> Array:
            return np.array([separation(is_signal, column, weight) for column in values.T])

        boosted = layer.boost(validation["p4"][thinned])
        power = {name: powers(values) for name, values in kinematics(boosted).items()}
        self.by_mass = np.argsort(-power["m"], kind="stable")
        self.by_motion = np.argsort(-power["pt"] - power["eta"], kind="stable")
        pairs = list(combinations(sorted(self.by_motion[:MOST_PAIRED].tolist()), 2)) or [(0, 0)]
        ranks = np.argsort(-powers(opening_cosines(boosted, pairs)), kind="stable")
        self.pairs = [pairs[rank] for rank in ranks[:2]]

    def title(self, index: int) -> str:
        return textwrap.fill(self.titles[index], 58)

    def maps(self, quantity: str) -> tuple[Array, Array, Array]:
        """Bin edges, and the shares in per cent (bins, outputs) of signal and of background."""
        values, is_signal = self.values[quantity], self.events["label"] == 1
        if quantity != "eta":
            # Each combination has units of its own.
            values = values / np.median(values, axis=0).clip(1e-30)
        edges = even_edges(values)
        signal, background = (
            np.array(
                [shape(column, self.events["weight"][own], edges)[0] for column in values[own].T]
            )
            for own in (is_signal, ~is_signal)
        )
        return edges, 100 * signal.T, 100 * background.T


def draw(study: StudyResults) -> dict[str, Drawn]:
    particles = Particles(study)
    units = "Weights scale the momenta, so the units are arbitrary."
    scaled = "Medians are over all events, and the outer bins hold the overflow."
    named = "Titles name the inputs that hold most of the weight."
    drawings = {
        "lbn_masses": (
            8,
            _masses(particles),
            "Masses of all combined particles",
            f"Each column is normalised to 100 %. {scaled}",
        ),
        "lbn_distributions": (
            9,
            _distributions(particles),
            "Two combined particles in their rest frames",
            "Chosen on validation events: on the left, the one whose mass separates best; on the "
            f"right, the best other one in pT and η. {named} {units} {HISTOGRAM_NOTE}",
        ),
        "lbn_differences": (
            10,
            _differences(particles),
            "Differences in the rest frames",
            f"Signal minus background, each normalised to 100 % per column. {scaled}",
        ),
        "lbn_opening_angles": (
            11,
            _opening_angles(particles),
            "Opening angles",
            "The pairs whose angle separates best on validation events, with each particle in its "
            f"own rest frame. {named} {HISTOGRAM_NOTE}",
        ),
    }
    return {
        name: Drawn(
            figure, numbered(study.reproduces == "lbn", number, title), f"{particles.source} {text}"
        )
        for name, (number, figure, title, text) in drawings.items()
    }


def _draw_map(axes: Any, quantity: str, edges: Array, values: Array, **colours: Any) -> Any:
    mesh = axes.pcolormesh(np.arange(values.shape[1] + 1) - 0.5, edges, values, **colours)
    axes.set(xlabel="Combination", ylabel=MAP_AXES[quantity])
    axes.minorticks_off()
    axes.tick_params(direction="out", top=False, right=False, length=3, labelsize=9.5)
    axes.xaxis.set_major_locator(MaxNLocator(14, integer=True))
    return mesh


def _draw_difference(figure: Figure, axes: Any, particles: Particles, quantity: str) -> None:
    edges, signal, background = particles.maps(quantity)
    limit = np.abs(signal - background).max() or 1
    colours = {"cmap": "RdBu", "vmin": -limit, "vmax": limit}
    mesh = _draw_map(axes, quantity, edges, signal - background, **colours)
    figure.colorbar(mesh, ax=axes, label="Signal − background [%]")


def _masses(particles: Particles) -> Figure:
    figure, [axes] = panels(1, 3, size=(4.3, 3.8))
    edges, signal, background = particles.maps("m")
    signal_label, *others = particles.labels.values()
    colours = {"cmap": "cividis", "vmin": 0, "vmax": max(signal.max(), background.max())}
    for panel, values in zip(axes[:2], (signal, background), strict=True):
        mesh = _draw_map(panel, "m", edges, values, **colours)
    figure.colorbar(mesh, ax=axes[1], label="Share of events [%]")
    _draw_difference(figure, axes[2], particles, "m")
    for panel, title in zip(axes, (signal_label, " + ".join(others), "Difference"), strict=True):
        panel.set_title(title)
    return figure


def _differences(particles: Particles) -> Figure:
    figure, [axes] = panels(1, 2, size=(5.4, 3.9))
    for panel, quantity in zip(axes, ("pt", "eta"), strict=True):
        _draw_difference(figure, panel, particles, quantity)
    return figure


def _distributions(particles: Particles) -> Figure:
    first = particles.by_mass[0]
    shown = [first, *particles.by_motion[particles.by_motion != first][:1]]
    figure, axes = panels(3, len(shown), size=(5.2, 2.9))
    for column, index in zip(axes.T, shown, strict=True):
        column[0].set_title(particles.title(index), size=11)
        for panel, (quantity, label) in zip(column, AXES.items(), strict=True):
            values = particles.values[quantity][:, index]
            compare_processes(panel, values, particles.events, particles.labels)
            panel.set_xlabel(label)
    return figure


def _opening_angles(particles: Particles) -> Figure:
    figure, [axes] = panels(1, len(particles.pairs), size=(5.2, 4.0))
    cosines = opening_cosines(particles.boosted, particles.pairs)
    for panel, pair, values in zip(axes, particles.pairs, cosines.T, strict=True):
        compare_processes(panel, values, particles.events, particles.labels, (-1, 1))
        panel.set_xlabel(f"Cosine of the angle between {pair[0]} and {pair[1]}")
        panel.set_title("\n".join(map(particles.title, pair)), size=11)
    return figure
