"""Learned scores of the parts of a decay tree: an object's for a leaf, a mass's for a resonance."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from decayflow.models.invariants import log_mass
from decayflow.models.transformer.encoder import Linear
from decayflow.models.transformer.grammar import LOST, Array
from decayflow.models.transformer.parse import Parse, constant

# A resonance's score is piecewise linear in the logarithm of its mass, between these in GeV.
LIGHTEST, HEAVIEST, KNOTS = 8.0, 14_000.0, 160
# It is a sum of bumps of these widths in knots, so that a few events already move a whole peak.
BUMPS = (3, 9)


def _numbered(parse: Parse, rows: slice) -> tuple[Array, int]:
    """For each row the number of its part's key, and how many keys there are."""
    keys = [str(parse.grammar.parts[part].key) for part in parse.part_of[rows]]
    distinct, numbers = np.unique(keys, return_inverse=True)
    return numbers, len(distinct)


class LeafScores(nn.Module):
    source: Tensor

    def __init__(self, parse: Parse, width: int) -> None:
        super().__init__()
        key, keys = _numbered(parse, slice(parse.leaf_rows))
        slots = len(parse.grammar.slots)
        self.of_object, self.of_loss = Linear(width, keys), Linear(width, keys)
        slot = np.where(parse.slot_of == LOST, slots, parse.slot_of)
        constant(self, "source", key * (slots + 1) + slot, torch.long)

    def forward(self, tokens: Tensor, pooled: Tensor) -> Tensor:
        """tokens (W, N, B) and pooled (W, B) to (leaves' rows, B)."""
        scores = [self.of_object(tokens), self.of_loss(pooled)[:, None]]
        return torch.cat(scores, 1).flatten(0, 1).index_select(0, self.source)


class MassScores(nn.Module):
    """A resonance has one curve for its complete candidates, and one for those short of a jet."""

    bumps: Tensor
    first_knot: Tensor

    def __init__(self, parse: Parse) -> None:
        super().__init__()
        key, keys = _numbered(parse, slice(parse.leaf_rows, None))
        constant(self, "first_knot", KNOTS * (2 * key + parse.is_complete())[:, None], torch.long)
        knots = np.arange(KNOTS)
        bumps = [
            np.exp(-0.5 * ((knots - centre) / width) ** 2)
            for width in BUMPS
            for centre in np.arange(0, KNOTS, width)
        ]
        constant(self, "bumps", bumps, torch.float32)
        self.heights = nn.Parameter(torch.zeros(2 * keys, len(bumps)))

    def forward(self, momenta: Tensor) -> Tensor:
        """(4, resonances' rows, B) to (rows, B)."""
        per_log = (KNOTS - 1) / math.log(HEAVIEST / LIGHTEST)
        place = ((log_mass(momenta) - math.log(LIGHTEST)) * per_log).clamp(0.0, KNOTS - 1.001)
        below = place.floor()
        knot, curves = (below.long() + self.first_knot).flatten(), self.heights @ self.bumps
        left, right = (curves.flatten()[n:].gather(0, knot).view_as(place) for n in (0, 1))
        return left + (right - left) * (place - below)
