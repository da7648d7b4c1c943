"""Weighted distributions, one line per process."""

import math
from typing import Any

import numpy as np

from decayflow.analysis.statistics import Array
from decayflow.figures.style import COLOURS, LINES, cycled

HISTOGRAM_NOTE = (
    "Each process is normalised to 1, the outer bins hold the overflow, and the bands are the "
    "simulation's statistical uncertainty."
)


def even_edges(values: Array, limits: tuple[float, float] | None = None) -> Array:
    """As many bins as the sample can fill, over all but its outermost per cent."""
    finite = values[np.isfinite(values)]
    low, high = limits or (np.quantile(finite, [0.002, 0.99]) if finite.size else (0, 1))
    # A lopsided range would make a symmetric quantity, such as η, look skewed.
    if not limits and 0 < high / 2 < -low < 2 * high:
        low, high = -max(high, -low), max(high, -low)
    bins = int(np.clip(math.sqrt(len(values)) * 0.7, 6, 40))
    return np.linspace(low, high if high > low else low + 1, bins + 1)


def shape(values: Array, weight: Array, edges: Array) -> tuple[Array, Array]:
    """Each bin's share of the weight, and its uncertainty."""
    inside, share = values.clip(edges[0], edges[-1]), weight / (weight.sum() or 1)
    sums, squares = (np.histogram(inside, edges, weights=x)[0] for x in (share, share**2))
    return sums, np.sqrt(squares.clip(0))


def compare_processes(
    axes: Any,
    values: Array,
    events: dict[str, Array],
    labels: dict[str, str],
    limits: tuple[float, float] | None = None,
) -> None:
    """NaN marks an event that has no such value."""
    edges = even_edges(values, limits)
    lowest = 0.0
    for index, (name, label) in enumerate(labels.items()):
        own = (events["process"] == name) & ~np.isnan(values)
        sums, errors = shape(values[own], events["weight"][own], edges)
        colour = cycled(COLOURS, index)
        axes.stairs(
            sums + errors, edges, baseline=sums - errors, fill=True, color=colour, alpha=0.2
        )
        axes.stairs(sums, edges, color=colour, ls=cycled(LINES, index), lw=1.6, label=label)
        lowest = min(lowest, sums.min())
    axes.set(xlim=edges[[0, -1]], ylim=(1.2 * lowest, 1.25 * axes.get_ylim()[1]))
    axes.set_ylabel("Share of events")
    axes.legend(loc="upper right", ncols=min(len(labels), 3))
