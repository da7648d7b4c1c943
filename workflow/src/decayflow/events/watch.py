"""Catches a set-up that silently keeps nothing: a tree or a b-tag that never occurs."""

from collections.abc import Sequence
from pathlib import Path

import awkward as ak

from decayflow.config.recipe import Recipe
from decayflow.errors import InputError
from decayflow.events.selection import find_partons
from decayflow.physics.decay_tree import DecayTrees


class Watch:
    """Notes, over a whole sample, whether what the recipe relies on ever occurs."""

    def __init__(self, recipe: Recipe, trees: DecayTrees | None) -> None:
        self.cuts, self.trees = recipe.selection.jets, trees
        self.jets = self.with_truth = 0
        self.tag_fired, self.tree_found = not self.cuts.min_b_tagged, trees is None

    def note(self, events: ak.Array) -> None:
        if not self.tag_fired:
            self.jets += ak.count(events.Jet.btag)
            self.tag_fired = ak.any((events.Jet.btag >> self.cuts.b_tag_bit) & 1, axis=None)
        if not self.tree_found and "Truth" in events.fields:
            self.with_truth += len(events)
            self.tree_found = bool((find_partons(events, self.trees)[0] >= 0).any())

    def complain(self, files: Sequence[Path]) -> None:
        name = f"{files[0]}" + f" and {len(files) - 1} more" * (len(files) > 1)
        if not self.tree_found and self.with_truth:
            raise InputError(
                f"{name}: none of its {self.with_truth:,} events holds the decay tree {self.trees}"
            )
        if not self.tag_fired and self.jets >= 100:
            raise InputError(
                f"{name}: none of its {self.jets:,} jets is b-tagged; check "
                f"selection.jets.b_tag_bit ({self.cuts.b_tag_bit}), the detector card, or the "
                "process's nanoaod.b_tag"
            )
