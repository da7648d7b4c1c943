"""What the weight of the edge task does to the classification."""

from typing import Any

from matplotlib.ticker import FixedLocator, NullLocator

from decayflow.analysis.edges import edge_auc
from decayflow.analysis.results import Configuration, StudyResults, best_of
from decayflow.analysis.table import as_text
from decayflow.figures.style import COLOURS, Drawn, legend_above, numbered, safe, wrapped_panels
from decayflow.figures.trends import BAND_NOTE, draw_trend

LABELS = {
    "decay": {"label": "Decay labels", "color": COLOURS[2], "marker": "o", "ls": "-"},
    "random": {"label": "Random labels", "color": COLOURS[4], "marker": "s", "ls": "--"},
    "class": {"label": "Event class as label", "color": COLOURS[0], "marker": "^", "ls": "-."},
}


def draw(study: StudyResults) -> dict[str, Drawn]:
    scanned = [m for m in study.best_models() if len(study.select(variant=m.variant)) > 1]
    figure, axes = wrapped_panels(len(scanned), 3, size=(4.4, 4.4), sharex=True, sharey=True)
    notes = [_draw_scan(panel, study, model) for panel, model in zip(axes, scanned, strict=True)]
    for panel, model in zip(axes, scanned, strict=True):
        _draw_unscanned(panel, study, model, scanned)
    alphas = sorted({point.alpha for one in scanned for point in study.select(variant=one.variant)})
    for panel in axes:
        panel.set_xscale("symlog", linthresh=min(filter(None, alphas)), linscale=0.4)
        panel.xaxis.set_major_locator(FixedLocator(alphas, nbins=5))
        panel.xaxis.set_major_formatter("{x:g}")
        panel.xaxis.set_minor_locator(NullLocator())
        panel.tick_params(labelleft=True, labelbottom=True)
        panel.margins(0.08)
    legend_above(figure, 1 + min(len(axes), 3))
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
    alphas = sorted({point.alpha for point in study.select(variant=model.variant)})
    for labels, style in LABELS.items():
        found = [c for c in study.select(variant=model.variant, edge_labels=labels) if c.alpha]
        # A control at one α of several says nothing about the others.
        points = plain + found if len(plain + found) == len(alphas) else found
        if found:
            draw_trend(axes, [point.alpha for point in points], points, **style)
    best = best_of(c for c in study.select(variant=model.variant, edge_labels="decay") if c.alpha)
    axes.plot(best.alpha, best.auc.value, "o", ms=13, mfc="none", color="black")
    axes.set(xlabel="Weight of the edge task, α", title=safe(model.variant_label))
    return f"{best.full_label}: the edge task's weighted AUC is {as_text(edge_auc(best))}."


def _draw_unscanned(
    axes: Any, study: StudyResults, model: Configuration, scanned: list[Configuration]
) -> None:
    """The same network's entries that have no panel of their own."""
    for other in study.best_models(model=model.model, inputs=model.inputs, ordering=model.ordering):
        if other not in scanned:
            label = safe(other.label) + ", α = 0" * (not other.alpha)
            axes.axhline(other.auc.value, color="0.3", ls=":", label=label)
