"""What the weight of the edge task does to the classification."""

from typing import Any

from decayflow.analysis.edges import edge_auc
from decayflow.analysis.results import Configuration, StudyResults, best_of
from decayflow.analysis.table import as_text
from decayflow.figures.style import COLOURS, Drawn, numbered, safe, wrapped_panels
from decayflow.figures.trends import BAND_NOTE, draw_trend

LABELS = {
    "decay": {"label": "Decay labels", "color": COLOURS[2], "marker": "o", "ls": "-"},
    "random": {"label": "Random labels", "color": COLOURS[4], "marker": "s", "ls": "--"},
    "class": {"label": "Event class as label", "color": COLOURS[0], "marker": "^", "ls": "-."},
}


def draw(study: StudyResults) -> dict[str, Drawn]:
    scanned = [m for m in study.best_models() if len(study.select(variant=m.variant)) > 1]
    figure, axes = wrapped_panels(len(scanned), 2, size=(6.0, 4.5), sharey=True)
    notes = [_draw_scan(panel, study, model) for panel, model in zip(axes, scanned, strict=True)]
    caption = (
        f"The loss is L(event) + α L(edges). {BAND_NOTE} All points share their test events, so "
        "differences are known better than the bands suggest. The ring marks the best α > 0 on "
        f"validation events. {' '.join(notes)}"
    )
    title = numbered(study.reproduces not in (None, "lbn"), 4, "AUC against α")
    return {"auc_against_alpha": Drawn(figure, title, caption)}


def _draw_scan(axes: Any, study: StudyResults, model: Configuration) -> str:
    """Returns a sentence on the edge task."""
    plain = study.select(variant=model.variant, alpha=0)
    for labels, style in LABELS.items():
        found = [c for c in study.select(variant=model.variant, edge_labels=labels) if c.alpha]
        if found:
            draw_trend(axes, [point.alpha for point in plain + found], plain + found, **style)
    for other in study.select(
        model=model.model, inputs=model.inputs, ordering=model.ordering, alpha=0
    ):
        if other.variant != model.variant:
            label = f"{safe(other.label)}, α = 0"
            axes.axhline(other.auc.value, color="0.3", ls=":", label=label)
    best = best_of(c for c in study.select(variant=model.variant, edge_labels="decay") if c.alpha)
    axes.plot(best.alpha, best.auc.value, "o", ms=13, mfc="none", color="black")
    axes.set(xlabel="Weight of the edge task, α", title=safe(model.variant_label))
    axes.margins(y=0.3)
    axes.legend(loc="lower center", ncols=2)
    return f"{best.full_label}: the edge task's weighted AUC is {as_text(edge_auc(best))}."
