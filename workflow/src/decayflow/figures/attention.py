"""Where a graph network looks."""

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize

from decayflow.analysis.results import StudyResults, best_of
from decayflow.figures.by_role import role_matrices
from decayflow.figures.matrices import colours_of, draw_matrix
from decayflow.figures.style import Drawn, panels, safe

TITLE = "Attention by role"


def draw(study: StudyResults) -> dict[str, Drawn]:
    networks = study.select(model="gnn", edge_labels="decay")
    best = best_of([network for network in networks if network.alpha] or networks)
    plain = [
        network for network in networks if network.variant == best.variant and not network.alpha
    ]
    rows = []
    for network in dict.fromkeys([*plain, best]):
        inspection = network.inspection()
        if "attention" in inspection:
            shared = inspection["attention"][:, : network.settings["shared_blocks"]]
            percent = 100 * shared.mean(axis=1, dtype=np.float64)
            rows.append((network, role_matrices(network, inspection["event_id"], percent)))
    if not rows:
        reason = f"{best.settings['convolution']} reports no attention weights."
        figure, [[axes]] = panels(size=(6.0, 0.6))
        axes.text(0.5, 0.5, safe(reason), ha="center")
        axes.set_axis_off()
        return {"attention_by_role": Drawn(figure, TITLE, reason)}

    side = 1 + 0.45 * max(len(matrix.roles) for matrix in rows[0][1])
    figure, axes = panels(len(rows), len(rows[0][1]), size=(side + 0.4, side))
    highest = max(np.nan_to_num(matrix.mean).max() for _, row in rows for matrix in row) or 1
    for line, (network, matrices) in zip(axes, rows, strict=True):
        for panel, matrix in zip(line, matrices, strict=True):
            colours = colours_of(matrix.mean, "Blues", 0, highest)
            draw_matrix(panel, matrix.mean, colours, matrix.roles, matrix.roles)
            panel.set(title=f"{matrix.title}, α = {network.alpha:g}", xlabel="Attended to")
        line[0].set_ylabel("Attending")
    figure.colorbar(
        ScalarMappable(Normalize(0, highest), "Blues"), ax=axes, label="Attention [%]", aspect=35
    )
    caption = (
        f"{best.variant_label}, first seed, on test events: the mean attention of one role to "
        "another, over the heads and the blocks that both tasks share."
    )
    return {"attention_by_role": Drawn(figure, TITLE, caption)}
