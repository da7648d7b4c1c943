"""Which inputs a Lorentz boost layer combines."""

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from decayflow.analysis.combinations import Group, correlations, inspected_lbn, shares, slot_groups
from decayflow.analysis.results import StudyResults
from decayflow.analysis.statistics import Array
from decayflow.figures.matrices import colours_of, draw_matrix
from decayflow.figures.style import Drawn, numbered, panels

# The paper has red and green, which not every reader can tell apart.
KINDS = {
    "Combined particles": ("particle_weights", "Oranges"),
    "Rest frames": ("frame_weights", "Blues"),
}


def draw(study: StudyResults) -> dict[str, Drawn]:
    lbn = inspected_lbn(study)
    inspection, metadata = lbn.inspection(), study.metadata(lbn.view)
    slots, groups = metadata["slots"], slot_groups(metadata)
    in_paper = study.reproduces == "lbn"
    source = f"{lbn.full_label}, first seed."
    by_parent = "The colour is the summed share of one parent, named on the right. "
    return {
        "lbn_weight_matrices": Drawn(
            _matrices(inspection, slots, groups),
            numbered(in_paper, 6, "Weights of the combinations"),
            f"{source} Each column is one combination, with its inputs' shares in per cent. "
            f"{by_parent * (lbn.ordering == 'gen')}Shares that round to zero stay white.",
        ),
        "lbn_weight_correlations": Drawn(
            _correlations(inspection, slots),
            numbered(in_paper, 7, "Correlations of the weights"),
            f"{source} The correlation, in per cent, of two inputs' shares over the combinations. "
            f"Shares sum to 1, so unrelated inputs have about −{100 / max(len(slots) - 1, 1):.0f}.",
        ),
    }


def _matrices(inspection: dict[str, Array], slots: list[str], groups: list[Group]) -> Figure:
    columns = max(inspection[key].shape[1] for key, _ in KINDS.values())
    size = (min(3.2 + 0.45 * columns, 18), 1 + 0.3 * len(slots))
    figure, axes = panels(2, 1, size=size)
    grouped = [name for name, _ in groups] != slots
    order = [slot for _, members in groups for slot in members]
    for panel, (title, (key, colormap)) in zip(axes.flat, KINDS.items(), strict=True):
        percent = 100 * shares(inspection[key])
        of_group = np.vstack([percent[group].sum(axis=0) for _, group in groups for _ in group])
        percent = np.where(percent[order] < 0.5, np.nan, percent[order])
        colours = colours_of(np.where(np.isnan(percent), np.nan, of_group), colormap, 0, 100)
        numbers = [str(column) for column in range(percent.shape[1])]
        draw_matrix(panel, percent, colours, [slots[slot] for slot in order], numbers)
        first = 0
        for name, members in groups if grouped else ():
            panel.axhline(first - 0.5, color="black", lw=1)
            middle = first + (len(members) - 1) / 2
            panel.text(1.01, middle, name, transform=panel.get_yaxis_transform(), va="center")
            first += len(members)
        panel.set(title=title, xlabel="Combination")
        scale = ScalarMappable(Normalize(0, 100), colormap)
        figure.colorbar(
            scale, ax=panel, label="Share of the parent [%]" if grouped else "Share [%]", pad=0.02
        )
    return figure


def _correlations(inspection: dict[str, Array], slots: list[str]) -> Figure:
    side = 1.2 + 0.42 * len(slots)
    figure, axes = panels(1, 2, size=(side + 0.6, side))
    for panel, (title, (key, _)) in zip(axes.flat, KINDS.items(), strict=True):
        percent = 100 * correlations(inspection[key])
        draw_matrix(panel, percent, colours_of(percent, "RdBu_r", -100, 100), slots, slots)
        panel.set_title(title)
    figure.colorbar(
        ScalarMappable(Normalize(-100, 100), "RdBu_r"), ax=axes, label="Correlation [%]"
    )
    return figure
