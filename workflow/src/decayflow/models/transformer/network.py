"""The decay transformer. docs/transformer.md describes it."""

import numpy as np
import torch
from torch import Tensor

from decayflow.models import invariants
from decayflow.models.inputs import Layout
from decayflow.models.network import Network, Prediction
from decayflow.models.transformer.encoder import FORBIDDEN, Encoder, two_layers
from decayflow.models.transformer.grammar import Array, Grammar
from decayflow.models.transformer.parse import Parse, constant
from decayflow.models.transformer.scores import LeafScores, MassScores
from decayflow.models.transformer.settings import TransformerSettings
from decayflow.physics.decay_tree import DecayTrees
from decayflow.physics.matching import invert
from decayflow.training.data import Events

USUAL_OBJECTS = 8


class DecayTransformer(Network):
    steps_to_trace = 3000
    own_trees: Tensor
    sides: Tensor
    signs: Tensor

    def __init__(self, settings: TransformerSettings, layout: Layout) -> None:
        super().__init__(layout)
        self.require_objects("transformer")
        self.assignment_weight = settings.assignment_weight
        self.processes = {p.name: DecayTrees(p.trees) for p in layout.processes}
        self.parse = Parse(Grammar(list(self.processes.values()), layout.slot_names))
        grammar, width = self.parse.grammar, settings.width
        inputs = invariants.OBJECT_COLUMNS + layout.variables
        sizes = width, settings.layers, settings.heads, settings.pair_width
        self.encoder = Encoder(inputs, invariants.PAIR_COLUMNS, *sizes)
        self.leaves, self.masses = LeafScores(self.parse, width), MassScores(self.parse)
        self.head = two_layers(width + len(self.processes), width, 1)
        process = np.array([tree.process for tree in grammar.trees])
        own = process == np.arange(len(self.processes))[:, None]
        constant(self, "own_trees", np.where(own, 0, FORBIDDEN)[..., None], torch.float32)
        signal = np.array([each.signal for each in layout.processes])
        constant(self, "sides", np.where([signal, ~signal], 0, FORBIDDEN)[..., None], torch.float32)
        constant(self, "signs", [1.0 * signal.any(), -1.0 * (~signal).any()], torch.float32)

    def prepare(self, p4: Tensor, kind: Tensor, variables: Tensor) -> tuple[Tensor, ...]:
        standardized = self.standardize(self.columns(p4, kind, variables))
        return *invariants.objects_of(p4, kind), standardized

    def forward(self, *prepared: Tensor) -> Prediction:
        pooled, scores = self._scores(*prepared)
        with torch.autocast(scores.device.type, enabled=False):
            sums = (self.parse.log_sums(scores) + self.own_trees).logsumexp(1)
            # The likelihood ratio of the signal's trees and the backgrounds'.
            ratio = self.signs @ (sums + self.sides).logsumexp(1)
            logit = ratio + self.head(torch.cat([pooled, sums - sums.mean(0)]))[0]
            return Prediction(logit, costs=(self.assignment_weight * torch.cat([-scores, sums])).T)

    def _scores(self, *prepared: Tensor) -> tuple[Tensor, Tensor]:
        """The event's features (W, B), and the table of the parse (rows, B)."""
        p4, objects, present, variables = (
            each.permute(*reversed(range(each.dim()))).contiguous() for each in prepared
        )
        pairs = invariants.pair_columns(p4, eta=objects[1])
        objects = torch.cat([objects, variables[:, None].expand(-1, *present.shape)])
        tokens = self.encoder(objects, pairs, present).float()
        with torch.autocast(tokens.device.type, enabled=False):
            pooled = (tokens * present).sum(1) / USUAL_OBJECTS**0.5
            leaves = self.leaves(tokens, pooled) + self.parse.vetoes(present)
            return pooled, torch.cat([leaves, self.masses(self.parse.momenta(p4))])

    def part_to_trace(self, device: torch.device) -> Network:
        return self

    def side_targets(self, events: Events) -> Array:
        """The rows of `costs` that make the true assignment's negative log-likelihood."""
        process, tree, role = events.process, events.tree, events.role
        grammar = self.parse.grammar
        rows = np.full((len(tree), 1 + len(self.parse.sizes)), -1, np.int32)
        widest = 0
        for number, found in enumerate(grammar.trees):
            name, trees = list(self.processes.items())[found.process]
            chosen = np.flatnonzero((process == name) & (tree == found.number))
            own = self.parse.rows_of(number, invert(role[chosen], len(trees.roles)))
            known = (own >= 0).all(1)
            rows[chosen[known], 0] = self.parse.rows + found.process
            rows[chosen[known], 1 : 1 + own.shape[1]] = own[known]
            widest = max(widest, 1 + own.shape[1])
        return rows[:, :widest].copy()

    def inspect_events(self, *prepared: Tensor) -> dict[str, Tensor]:
        """Under each process's hypothesis, (B, 1 + roles): the likeliest tree, and its slots."""
        _, scores = self._scores(*prepared)
        present = prepared[2].T
        found = {name: self.parse.best(scores, present, n) for n, name in enumerate(self.processes)}
        return {
            f"assignment_{name}": torch.from_numpy(np.column_stack(parts).astype(np.int8))
            for name, parts in found.items()
        }


def build(model: str, settings: TransformerSettings, layout: Layout) -> DecayTransformer:
    return DecayTransformer(settings, layout)
