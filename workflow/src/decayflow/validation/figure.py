"""Every input's distribution in the tuned and the stock chain."""

from pathlib import Path

import numpy as np

from decayflow.figures.style import use_style, wrapped_panels
from decayflow.files import atomic
from decayflow.validation.two_samples import Inputs


def draw_inputs(
    tuned: Inputs, stock: Inputs, p_values: dict[str, float], files: list[Path]
) -> None:
    use_style()
    figure, axes = wrapped_panels(len(tuned.names), 6, size=(2.8, 2.2))
    for index, (name, panel) in enumerate(zip(tuned.names, axes, strict=True)):
        values = stock.values[:, index]
        edges = np.linspace(np.quantile(values, 0.002), np.quantile(values, 0.99), 16)
        if (values == values.round()).all():
            edges = np.arange(values.min() - 0.5, values.max() + 1)
        share = tuned.weight / tuned.weight.sum()
        panel.stairs(
            np.histogram(tuned.values[:, index], edges, weights=share)[0], edges, label="Tuned"
        )
        share = stock.weight / stock.weight.sum()
        height, variance = (np.histogram(values, edges, weights=share**n)[0] for n in (1, 2))
        centres = (edges[1:] + edges[:-1]) / 2
        panel.errorbar(
            centres, height, np.sqrt(variance), fmt="o", color="black", ms=3, label="Stock"
        )
        panel.set(xlabel=f"{name} (p = {p_values[name]:.2f})", ylim=(0, None))
    axes[0].legend()
    figure.supylabel("Share of selected events")
    for file in files:
        with atomic(file) as partial:
            figure.savefig(partial, dpi=90)
