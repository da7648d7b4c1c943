"""What each model is worth: its expected significance and limit, from a fit to its score."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from decayflow.analysis.likelihood import Likelihood, Sample, workspace
from decayflow.analysis.metrics import as_scores, read_scores
from decayflow.analysis.results import StudyResults
from decayflow.analysis.statistics import Array, Scores, effective_count
from decayflow.analysis.table import Cell, Table

TITLE = "Expected sensitivity"
MOST_BINS = 8
FEWEST_BACKGROUND_EVENTS = 20
FB_PER_PB = 1000


def tabulate(
    study: StudyResults, luminosity_fb: float, uncertainty: float
) -> tuple[Table, dict[str, Any]]:
    """The table, and the pyhf workspace of each variant."""
    columns = ["Model", "Bins", "Significance", "With unlimited simulation", "Limit on μ",
               "Limit on σ × BR (pb)"]  # fmt: skip
    processes = study.metadata()["processes"]
    if unknown := [name for name, found in processes.items() if found["cross_section_pb"] is None]:
        reason = (
            f"Not computed: the files of {', '.join(unknown)} state no cross section. "
            "Give the process a cross_section_pb."
        )
        return Table(TITLE, reason, columns, []), {}
    expected = {
        name: process["cross_section_pb"] * FB_PER_PB * luminosity_fb
        for name, process in processes.items()
    }
    signal = next(name for name, process in processes.items() if process["signal"])
    before_cuts = float(study.cutflow.sum_weights[study.cutflow.process == signal].iloc[0])

    rows: list[list[Cell]] = []
    workspaces = {}
    for model in study.best_models():
        validation, test = (
            read_scores(model.folders[0], split) for split in ("validation", "test")
        )
        totals = test.groupby("process").weight.sum()
        if lacking := [name for name in expected if not totals.get(name, 0) > 0]:
            reason = (
                f"Not computed: {', '.join(lacking)} has no test events of positive total weight."
            )
            return Table(TITLE, reason, columns, []), {}
        samples = binned_samples(test, bin_edges(as_scores(validation)), expected, signal)
        exact = [replace(sample, errors=0 * sample.errors) for sample in samples]
        workspaces[model.variant] = workspace(samples[0], samples[1:], uncertainty)
        likelihood = Likelihood(workspaces[model.variant])
        unlimited = Likelihood(workspace(exact[0], exact[1:], uncertainty))
        limit = likelihood.upper_limit()
        significances = likelihood.significance(), unlimited.significance()
        bins = len(samples[0].events)
        rows.append([model.full_label, bins, *significances, limit, limit * before_cuts])
    caption = (
        f"Median discovery significance and 95 % CLs upper limit at {luminosity_fb:g} / fb, from a "
        "binned fit to the first seed's score. Each background's normalisation is uncertain by "
        f"{100 * uncertainty:g} %, and each bin by the number of simulated test events, "
        "except with unlimited simulation. Shapes have no other uncertainty. "
        f"μ = 1 is σ × BR = {before_cuts:.3g} pb, as in the first row of the cut flow."
    )
    if study.metadata()["recipe"]["selection"]["match"]["required"] != "none":
        caption += " This selection requires a truth match, which no analysis of data can."
    return Table(TITLE, caption, columns, rows), workspaces


def bin_edges(scores: Scores) -> Array:
    """Inner edges at quantiles of the signal, as far as each bin keeps enough background."""
    signal = scores.score[scores.is_signal]
    shares = np.linspace(0, 1, MOST_BINS + 1)[1:-1]
    weight = np.abs(scores.weight[scores.is_signal])
    quantiles = np.quantile(signal, shares, weights=weight, method="inverted_cdf")

    def populated(low: float, high: float) -> bool:
        inside = scores.weight[~scores.is_signal & (scores.score >= low) & (scores.score < high)]
        return inside.sum() > 0 and effective_count(inside) >= FEWEST_BACKGROUND_EVENTS - 1e-9

    edges = [np.inf]
    for edge in quantiles[::-1]:
        if populated(edge, edges[-1]) and populated(-np.inf, edge):
            edges.append(edge)
    return np.array(edges[:0:-1])


def binned_samples(
    events: pd.DataFrame, edges: Array, expected: dict[str, float], signal: str
) -> list[Sample]:
    """Each process scaled to its expected events, the signal first."""
    samples = []
    for name in sorted(expected, key=lambda name: name != signal):
        own = events[events.process == name]
        weight = own.weight.to_numpy() * expected[name] / own.weight.sum()
        index = np.searchsorted(edges, own.score.to_numpy(), side="right")
        sums, squares = (np.bincount(index, x, len(edges) + 1) for x in (weight, weight**2))
        samples.append(Sample(name, sums, np.sqrt(squares)))
    # A likelihood needs positive expectations, so a bin without them joins its neighbour.
    background = np.sum([sample.events for sample in samples[1:]], axis=0)
    if len(bad := np.flatnonzero((background <= 0) | (samples[0].events < 0))):
        return binned_samples(events, np.delete(edges, max(bad[-1] - 1, 0)), expected, signal)
    return samples
