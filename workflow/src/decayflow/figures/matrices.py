"""A matrix with its numbers written in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Normalize

from decayflow.analysis.statistics import Array

MOST_NUMBERS = 500


def colours_of(values: Array, colormap: str, low: float, high: float) -> Array:
    """RGBA; white for NaN."""
    return colormaps[colormap].with_extremes(bad="white")(Normalize(low, high)(values))


def draw_matrix(
    axes: Any,
    values: Array,
    colours: Array,
    rows: Sequence[str],
    columns: Sequence[str],
    decimals: int = 0,
) -> None:
    """NaN stays blank."""
    axes.pcolormesh(*(np.arange(n + 1) - 0.5 for n in values.shape[::-1]), colours, ec="w", lw=0.5)
    axes.invert_yaxis()
    axes.minorticks_off()
    axes.tick_params(length=0, pad=4, labelsize=10)
    upright = sum(map(len, columns)) > 3.5 * len(columns) and len(columns) > 6
    axes.set_xticks(range(len(columns)), columns, rotation=90 * upright)
    axes.set_yticks(range(len(rows)), rows)
    if values.size > MOST_NUMBERS:
        return
    for (row, column), value in np.ndenumerate(values):
        if np.isfinite(value):
            dark = colours[row, column, :3] @ [0.299, 0.587, 0.114] < 0.5
            text = f"{value:z.{decimals}f}".replace("-", "−")
            options = {"ha": "center", "va": "center", "size": 9.5, "in_layout": False}
            axes.text(column, row, text, color="white" if dark else "black", **options)
