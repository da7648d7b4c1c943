"""A test AUC, with its uncertainty, along some axis."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from decayflow.analysis.results import Configuration

BAND_NOTE = "Bands are one standard error, from the test events and the seeds."


def draw_trend(
    axes: Any, x: Sequence[float], points: Sequence[Configuration], **style: Any
) -> None:
    values, errors = np.array([point.auc.estimate for point in points]).T
    axes.plot(x, values, **style)
    axes.fill_between(x, values - errors, values + errors, color=style["color"], alpha=0.13, lw=0)
    if len(points) == 1:
        axes.errorbar(x, values, errors, color=style["color"])
    axes.set_ylabel("Test AUC")
