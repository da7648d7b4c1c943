"""The studies of a parameter scan, side by side."""

from decayflow.analysis.results import StudyResults
from decayflow.figures.style import Drawn, model_marker, model_style, panels, safe
from decayflow.figures.trends import BAND_NOTE, draw_trend


def draw(parameter: str, studies: dict[float, StudyResults]) -> dict[str, Drawn]:
    figure, [[axes]] = panels(size=(8.0, 4.4))
    values = sorted(studies)
    for points in zip(*(studies[value].best_models() for value in values), strict=True):
        model = points[0]
        ordering = f" ({model.ordering})" if len(model.study.orderings) > 1 else ""
        style = model_style(model) | {"marker": model_marker(model)}
        style |= {"mfc": "white"} if model.ordering == "gen" else {}
        draw_trend(axes, values, points, label=safe(model.variant_label) + ordering, **style)
    axes.set_xlabel(parameter)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    caption = f"Each point has its own signal sample, search and training. {BAND_NOTE}"
    return {"auc_against_parameter": Drawn(figure, f"AUC against {parameter}", caption)}
