"""What more training events bring."""

from matplotlib.ticker import NullLocator

from decayflow.analysis.results import StudyResults
from decayflow.figures.style import Drawn, model_marker, model_style, panels, safe
from decayflow.figures.trends import BAND_NOTE, draw_trend, legend_beside


def draw(study: StudyResults) -> dict[str, Drawn]:
    figure, [[axes]] = panels(size=(8.0, 4.4))
    sizes = set()
    for model in study.best_models():
        if smaller := study.select("size", variant=model.variant):
            points = [*smaller, model]
            events = [point.n_train for point in points]
            style = model_style(model) | {"marker": model_marker(model)}
            draw_trend(axes, events, points, label=safe(model.full_label), **style)
            sizes.update(events)
    axes.set(xscale="log", xlabel="Training events")
    axes.set_xticks(sorted(sizes), [f"{size:,}" for size in sorted(sizes)])
    axes.xaxis.set_minor_locator(NullLocator())
    legend_beside(axes)
    caption = (
        "Each model keeps the settings and α that were chosen with all training events, and each "
        f"smaller set is part of the larger ones. {BAND_NOTE}"
    )
    return {"auc_against_training_size": Drawn(figure, "AUC against training-set size", caption)}
