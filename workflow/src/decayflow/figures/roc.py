"""ROC curves of all models, and the best one's score."""

import numpy as np
from matplotlib.ticker import LogLocator, NullFormatter

from decayflow.analysis.metrics import read_scores
from decayflow.analysis.results import StudyResults, best_of
from decayflow.analysis.statistics import background_efficiency, effective_count
from decayflow.analysis.table import as_text
from decayflow.figures.histograms import HISTOGRAM_NOTE, compare_processes
from decayflow.figures.style import (
    ORDERING_TITLES,
    Drawn,
    model_style,
    panels,
    process_labels,
    safe,
)

SIGNAL_EFFICIENCIES = np.linspace(0, 1, 201)
INCHES_PER_LEGEND_ENTRY = 0.36


def draw(study: StudyResults) -> dict[str, Drawn]:
    return {"roc": _roc(study), "score_distribution": _score_distribution(study)}


def _roc(study: StudyResults) -> Drawn:
    entries = max(len(study.best_models(ordering=ordering)) for ordering in study.orderings)
    height = max(4.2, 0.6 + INCHES_PER_LEGEND_ENTRY * entries)
    figure, axes = panels(len(study.orderings), 2, size=(6.2, height))
    for (linear, logarithmic), ordering in zip(axes, study.orderings, strict=True):
        for model in study.best_models(ordering=ordering):
            seeds = model.test_scores
            kept = np.mean([background_efficiency(s, SIGNAL_EFFICIENCIES) for s in seeds], axis=0)
            label = f"{safe(model.label)}\nAUC {as_text(model.auc.estimate)}"
            linear.plot(kept, SIGNAL_EFFICIENCIES, **model_style(model))
            # A rejection that rests on fewer than five events is noise.
            known = kept * effective_count(seeds[0].weight[~seeds[0].is_signal]) >= 5
            logarithmic.plot(
                SIGNAL_EFFICIENCIES[known], 1 / kept[known], label=label, **model_style(model)
            )
        linear.plot([0, 1], [0, 1], color="0.7", lw=0.8)
        linear.set(
            xlabel="Background efficiency", ylabel="Signal efficiency", xlim=(0, 1), ylim=(0, 1)
        )
        logarithmic.set(xlabel="Signal efficiency", ylabel="Background rejection", xlim=(0, 1))
        logarithmic.set(ylim=(1, max(10, 1.2 * logarithmic.get_ylim()[1])), yscale="log")
        logarithmic.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        logarithmic.yaxis.set_major_formatter("{x:g}")
        logarithmic.yaxis.set_minor_formatter(NullFormatter())
        logarithmic.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=9, labelspacing=0.3)
        if len(study.orderings) > 1:
            for panel in (linear, logarithmic):
                panel.set_title(ORDERING_TITLES[ordering])
    caption = (
        "Test events, averaged over seeds, with each model at its best α on validation events. "
        "The rejection is 1 / background efficiency, drawn where five or more events remain."
    )
    return Drawn(figure, "ROC curves", caption)


def _score_distribution(study: StudyResults) -> Drawn:
    figure, axes = panels(1, len(study.orderings), size=(5.2, 3.6))
    for panel, ordering in zip(axes.flat, study.orderings, strict=True):
        best = best_of(study.best_models(ordering=ordering))
        table = read_scores(best.folders[0], "test")
        events = {name: table[name].to_numpy() for name in ("process", "weight", "score")}
        compare_processes(panel, events["score"], events, process_labels(study.metadata()), (0, 1))
        panel.set(xlabel="Score", title=safe(best.full_label))
    caption = f"The model that is best on validation events, on test events. {HISTOGRAM_NOTE}"
    return Drawn(figure, "Score of the best model", caption)
