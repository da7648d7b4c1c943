"""The validation AUC of every trial of the searches."""

from typing import Any

import numpy as np

from decayflow.analysis.results import Configuration, StudyResults, best_of
from decayflow.figures.style import ORDERING_TITLES, Drawn, model_style, numbered, panels, safe

FEWEST_FOR_A_VIOLIN = 10


def draw(study: StudyResults) -> dict[str, Drawn]:
    most = max(len(study.best_models(ordering=ordering)) for ordering in study.orderings)
    figure, axes = panels(1, len(study.orderings), size=(max(6.0, 0.55 * most), 4.8), sharey=True)
    for panel, ordering in zip(axes.flat, study.orderings, strict=True):
        labels = []
        for position, model in enumerate(study.best_models(ordering=ordering)):
            trials = study.select("search", variant=model.variant)
            _draw_trials(panel, position, trials or study.select(variant=model.variant)[:1])
            labels.append(f"{safe(model.variant_label)} ({len(trials) or 1})")
        panel.set_xticks(
            range(len(labels)), labels, rotation=35, ha="right", rotation_mode="anchor"
        )
        panel.tick_params(axis="x", which="minor", bottom=False, top=False)
        panel.set_xlim(-0.6, len(labels) - 0.4)
        if len(study.orderings) > 1:
            panel.set_title(ORDERING_TITLES[ordering])
    axes[0, 0].set_ylabel("Validation AUC")
    caption = (
        "A point for each trial, with their number in brackets; a model without a search shows "
        "its one configuration, and each is at its smallest α. The black line marks the best, and "
        "its band the uncertainty from the validation events, which all trials share."
    )
    title = numbered(study.reproduces == "lbn", 5, "All runs of the hyperparameter searches")
    return {"search": Drawn(figure, title, caption)}


def _draw_trials(axes: Any, position: int, trials: list[Configuration]) -> None:
    aucs = np.array([trial.validation_auc for trial in trials])
    colour = model_style(trials[0])["color"]
    if len(aucs) >= FEWEST_FOR_A_VIOLIN and np.ptp(aucs):
        [body] = axes.violinplot(aucs, [position], widths=0.8, showextrema=False)["bodies"]
        body.set(color=colour, alpha=0.25)
    offsets = np.linspace(-0.25, 0.25, len(aucs) + 2)[1:-1]
    axes.plot(position + offsets, aucs, "o", color=colour, ms=5 if len(aucs) < 30 else 2)
    best = best_of(trials)
    auc, error = best.validation_auc, best.runs.validation_auc_error.mean()
    span = [position - 0.4, position + 0.4]
    axes.fill_between(span, auc - error, auc + error, color="0.5", alpha=0.15, lw=0)
    axes.plot(span, [auc, auc], color="black")
