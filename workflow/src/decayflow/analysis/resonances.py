"""Whether a Lorentz boost layer's combinations are the resonances of the signal's decay tree."""

from itertools import combinations

import numpy as np

from decayflow.analysis.combinations import inspected_lbn, shares, signal_trees
from decayflow.analysis.results import StudyResults
from decayflow.analysis.statistics import Array
from decayflow.analysis.table import Cell, Table
from decayflow.physics.decay_tree import leaves, resonances

KINDS = {"particle": "particle_weights", "rest frame": "frame_weights"}


def best_overlaps(weights: Array, size: int) -> dict[tuple[int, ...], float]:
    """For each set of `size` inputs, how much of their plain sum the nearest combination holds."""
    held = np.minimum(shares(weights), 1 / size)
    return {
        members: float(held[list(members)].sum(axis=0).max())
        for members in combinations(range(len(weights)), size)
    }


def resemblance(seeds: list[Array], members: tuple[int, ...]) -> list[Cell]:
    """The least and greatest overlap of the seeds, that of the median set, and the rank."""
    overlaps = [best_overlaps(weights, len(members)) for weights in seeds]
    own = [100 * seed[members] for seed in overlaps]
    mean = {each: float(np.mean([seed[each] for seed in overlaps])) for each in overlaps[0]}
    # Sets that tie count against it, so that even weights never rank first.
    rank = sum(value >= mean[members] - 1e-6 for value in mean.values())
    typical = 100 * float(np.median(list(mean.values())))
    return [round(min(own)), round(max(own)), round(typical), rank, len(mean)]


def tabulate(study: StudyResults) -> dict[str, Table]:
    lbn = inspected_lbn(study)
    metadata = study.metadata(lbn.view)
    slots = metadata["slots"]
    seeds = [lbn.inspection(index) for index in range(len(lbn.runs))]
    rows: list[list[Cell]] = []
    for resonance in resonances(signal_trees(metadata).trees[0]):
        roles = [leaf.role for leaf in leaves(resonance)]
        if set(roles) < set(slots):
            members = tuple(sorted(map(slots.index, roles)))
            for kind, key in KINDS.items():
                cells = resemblance([seed[key] for seed in seeds], members)
                rows.append([f"{resonance.name}: {' + '.join(roles)}", kind, *cells])
    caption = (
        f"{lbn.full_label}. The overlap is the weight that the nearest combination has in common "
        "with the plain sum of a resonance's products: 100 % if it is that sum. Every other set of "
        "as many inputs is scored alike, and the rank is among those, by the mean over seeds."
    )
    columns = ["Resonance", "As a", "Worst seed [%]", "Best seed [%]", "Median set [%]", "Rank"]
    return {
        "resonances": Table("Resonances in the LBN's weights", caption, [*columns, "Sets"], rows)
    }
