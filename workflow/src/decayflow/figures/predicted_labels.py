"""The label matrices that a network predicts."""

from decayflow.analysis.results import StudyResults, best_of
from decayflow.figures.by_role import role_matrices
from decayflow.figures.label_matrices import LABEL_COLOURS, label_scale
from decayflow.figures.matrices import colours_of, draw_matrix
from decayflow.figures.style import Drawn, panels


def draw(study: StudyResults) -> dict[str, Drawn]:
    best = best_of(model for model in study.select(edge_labels="decay") if model.alpha)
    inspection = best.inspection()
    probability = inspection["edge_probability"]
    matrices = role_matrices(best, inspection["event_id"], probability.argmax(axis=-1))
    side = 1 + 0.45 * max(len(matrix.roles) for matrix in matrices)
    figure, axes = panels(2, len(matrices), size=(side + 0.3, 0.9 * side))
    for (above, below), matrix in zip(axes.T, matrices, strict=True):
        pair = (above, matrix.mean, "predicted"), (below, matrix.true_labels, "true")
        for panel, values, kind in pair:
            colours = colours_of(values, LABEL_COLOURS, 0, probability.shape[-1] - 1)
            draw_matrix(panel, values, colours, matrix.roles, matrix.roles, int(panel is above))
            panel.set_title(f"{matrix.title}: {kind}")
    label_scale(figure, axes, probability.shape[-1])
    caption = (
        f"{best.full_label}, first seed, on test events: the most probable label of each pair of "
        "objects, averaged by their true roles. A network that cannot tell two roles or two "
        "trees apart gives a mixture of their labels."
    )
    return {"predicted_label_matrices": Drawn(figure, "Predicted label matrices", caption)}
