"""What more training events bring."""

from typing import Any

from decayflow.analysis.decay_aware_paper import TRAINING_EVENTS, published_auc
from decayflow.analysis.results import Configuration, StudyResults
from decayflow.figures.style import (
    INPUT_TITLES,
    ORDERING_TITLES,
    Drawn,
    model_style,
    safe,
    wrapped_panels,
)
from decayflow.figures.trends import BAND_NOTE, draw_trend


def draw(study: StudyResults) -> dict[str, Drawn]:
    models = [model for model in study.best_models() if model.smaller]
    groups = {
        (ordering, inputs): found
        for ordering in study.orderings
        for inputs in INPUT_TITLES
        if (found := [m for m in models if (m.ordering, m.inputs) == (ordering, inputs)])
    }
    figure, axes = wrapped_panels(len(groups), 3, size=(4.2, 4.8), sharex=True, sharey=True)
    for panel, ((ordering, inputs), group) in zip(axes, groups.items(), strict=True):
        for model in group:
            _draw_model(panel, model)
        order = f"{ORDERING_TITLES[ordering]}: " if len(study.orderings) > 1 else ""
        panel.set(xscale="log", xlabel="Training events", title=order + INPUT_TITLES[inputs])
        panel.tick_params(labelleft=True, labelbottom=True)
        panel.xaxis.set_minor_formatter("")
    # A tick label in each decade needs a whole one in view.
    low, high = axes[0].get_xlim()
    axes[0].set_xlim(min(low, high / 12), high)
    caption = (
        "Each model keeps the settings, epochs and α that were chosen with all training events, "
        f"and each smaller set is part of the larger ones. {BAND_NOTE}"
    )
    if any(map(published_auc, models)):
        caption += " A star is the paper's Table 1, for the model of its colour."
    return {"auc_against_training_size": Drawn(figure, "AUC against training-set size", caption)}


def _draw_model(axes: Any, model: Configuration) -> None:
    points, colour = [*model.smaller, model], model_style(model)["color"]
    label = safe(model.study.labels[model.experiment]) + f", α = {model.alpha:g}" * bool(
        model.alpha
    )
    draw_trend(axes, [p.n_train for p in points], points, label=label, color=colour, marker="o")
    if paper := published_auc(model):
        axes.plot(TRAINING_EVENTS, paper, "*", ms=12, color=colour)
    axes.legend(loc="lower right")
