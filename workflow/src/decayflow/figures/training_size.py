"""What more training events bring."""

from typing import Any

from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from decayflow.analysis.decay_aware_paper import TRAINING_EVENTS, published_auc
from decayflow.analysis.results import Configuration, StudyResults
from decayflow.figures.style import (
    INPUT_TITLES,
    MARKERS,
    ORDERING_TITLES,
    Drawn,
    cycled,
    legend_above,
    model_style,
    safe,
    wrapped_panels,
)
from decayflow.figures.trends import BAND_NOTE, draw_trend


def draw(study: StudyResults) -> dict[str, Drawn]:
    models = study.best_models()
    groups = {
        (ordering, inputs): found
        for ordering in study.orderings
        for inputs in INPUT_TITLES
        if (found := [m for m in models if (m.ordering, m.inputs) == (ordering, inputs)])
    }
    figure, axes = wrapped_panels(len(groups), 3, size=(4.2, 4.6), sharex=True, sharey=True)
    for panel, ((ordering, inputs), group) in zip(axes, groups.items(), strict=True):
        for model in group:
            _draw_model(panel, model)
        order = f"{ORDERING_TITLES[ordering]}: " if len(study.orderings) > 1 else ""
        panel.set(xscale="log", xlabel="Training events", title=order + INPUT_TITLES[inputs])
        panel.tick_params(labelleft=True, labelbottom=True)
        low, high = panel.get_xlim()
        panel.xaxis.set_major_locator(LogLocator(subs=(1,) if high > 100 * low else (1, 2, 5)))
        panel.xaxis.set_major_formatter(EngFormatter(sep=""))
        panel.xaxis.set_minor_formatter(NullFormatter())
    if any(map(published_auc, models)):
        axes[-1].plot([], [], "*", ms=12, color="0.4", label="The paper's Table 1")
    legend_above(figure, 2 + min(len(axes), 3))
    caption = (
        "Each model keeps the settings, epochs and α that were chosen with all training events, "
        f"and each smaller set is part of the larger ones. {BAND_NOTE}"
    )
    return {"auc_against_training_size": Drawn(figure, "AUC against training-set size", caption)}


def _draw_model(axes: Any, model: Configuration) -> None:
    points, colour = [*model.smaller, model], model_style(model)["color"]
    marker = cycled(MARKERS, list(model.study.labels).index(model.experiment))
    label = safe(model.study.labels[model.experiment]) + f", α = {model.alpha:g}" * bool(
        model.alpha
    )
    draw_trend(axes, [p.n_train for p in points], points, label=label, color=colour, marker=marker)
    if paper := published_auc(model):
        axes.plot(TRAINING_EVENTS, paper, "*", ms=12, color=colour)
