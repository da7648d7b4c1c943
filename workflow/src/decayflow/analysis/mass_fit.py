"""The usual way to assign jets: the least χ² of the resonances' masses."""

import numpy as np
import torch

from decayflow.analysis.statistics import Array
from decayflow.events.objects import B_JET
from decayflow.models.network import EVENTS_PER_PASS
from decayflow.models.transformer.encoder import FORBIDDEN
from decayflow.models.transformer.grammar import LOST, Grammar, measured_roles
from decayflow.models.transformer.parse import Parse
from decayflow.physics.decay_tree import DecayTrees
from decayflow.physics.kinematics import mass

# So that a bad fit still ranks above an incomplete one.
LARGEST_TERM = 500.0
NARROWEST_GEV = 1.0
# With fewer known events, a tree has no peaks to fit.
FEWEST_EVENTS = 5


class MassFit:
    """Peaks, widths and tagging rates come from events with a known, complete assignment."""

    def __init__(
        self, trees: DecayTrees, slots: list[str], known: dict[str, Array], with_tags: bool
    ) -> None:
        """`known` holds p4, kind, tree, and slots (events, roles)."""
        self.parse = parse = Parse(Grammar([trees], slots))
        self.peak, self.width = np.zeros((2, parse.rows, 1))
        self.tagging = np.full((parse.rows, 1), 0.5)
        self.unknown = np.zeros((parse.rows, 1), bool)
        for number, tree in enumerate(parse.grammar.trees):
            own = {name: values[known["tree"] == number] for name, values in known.items()}
            if len(own["tree"]) < FEWEST_EVENTS:
                self.unknown[np.isin(parse.part_of, tree.parts)] = True
                continue
            for index in set(tree.parts) & set(parse.sizes):
                part, rows = parse.grammar.parts[index], parse.part_of == index
                if part.pid:
                    held = own["slots"][:, measured_roles(trees, part.roles)]
                    low, peak, high = np.quantile(masses(own["p4"], held), [0.25, 0.5, 0.75])
                    # That of a Gaussian with these quartiles.
                    self.peak[rows], self.width[rows] = (
                        peak,
                        max((high - low) / 1.35, NARROWEST_GEV),
                    )
                elif with_tags:
                    tagged = (
                        np.take_along_axis(own["kind"], own["slots"][:, part.roles], 1) == B_JET
                    )
                    self.tagging[rows] = (tagged.sum() + 0.5) / (len(tagged) + 1)

    def assign(self, p4: Array, kind: Array) -> tuple[Array, Array]:
        """The tree (events,) and the slots (events, roles)."""
        cuts = range(EVENTS_PER_PASS, len(p4), EVENTS_PER_PASS)
        trees, slots = zip(*map(self._best, np.split(p4, cuts), np.split(kind, cuts)), strict=True)
        return np.concatenate(trees), np.concatenate(slots)

    def _best(self, p4: Array, kind: Array) -> tuple[Array, Array]:
        """By -χ² / 2 and the logarithm of each tag's probability."""
        parse, split = self.parse, self.parse.leaf_rows
        seen, rate = kind.T[parse.slot_of], self.tagging[:split]
        leaves = np.log(np.where(seen == B_JET, rate, 1 - rate))
        leaves[parse.slot_of == LOST] = 0
        peak, width = self.peak[split:], self.width[split:]
        pulls = (mass(parse.counted[split:] @ p4).T - peak) / np.where(width > 0, width, np.inf)
        terms = np.minimum(pulls**2, LARGEST_TERM) * parse.is_complete()[:, None]
        scores = torch.from_numpy(np.concatenate([leaves, -terms / 2]) + FORBIDDEN * self.unknown)
        present = torch.from_numpy(kind.T > 0)
        scores[:split] += parse.vetoes(present)
        return parse.best(scores, present, 0)


def masses(p4: Array, slots: Array) -> Array:
    """Of the objects in `slots` (events, any), without those that are lost."""
    held = np.take_along_axis(p4, slots[..., None].astype(int), 1)
    return mass((held * (slots != LOST)[..., None]).sum(1))
