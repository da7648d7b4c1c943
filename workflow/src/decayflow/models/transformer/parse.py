"""Sums and maxima over all assignments of objects to decay trees.

An assignment's score is the sum of its parts' scores: one for each leaf's object, and one for each
resonance's set of objects. Scores come as one table (rows, B), a row per candidate of each part.
"""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decayflow.models.transformer.encoder import FORBIDDEN
from decayflow.models.transformer.grammar import LOST, Array, Grammar

# Below any real split, even one of forbidden objects.
PADDING = 100 * FORBIDDEN
# Far above any score, and yet better than an empty slot.
LOSS_PENALTY = 0.3 * FORBIDDEN
LOG2_E = math.log2(math.e)


def constant(module: nn.Module, name: str, values: object, dtype: torch.dtype) -> None:
    """A tensor that moves with the module's device, and is not saved with its weights."""
    module.register_buffer(name, torch.tensor(np.array(values), dtype=dtype), persistent=False)


def _log_sum(ways: Tensor) -> Tensor:
    """logsumexp(1). In base 2, since exp is many times slower where it underflows."""
    highest = ways.detach().amax(1)
    return highest + (ways - highest[:, None]).mul_(LOG2_E).exp2_().sum(1).log()


class Parse(nn.Module):
    """The table's rows are the leaves' candidates, and then the resonances'."""

    needed: Tensor  # (leaves' rows, N)
    members: Tensor  # (resonances' rows, N)
    lost_leaves: Tensor  # (leaves' rows, 1)

    def __init__(self, grammar: Grammar) -> None:
        super().__init__()
        self.grammar, parts = grammar, grammar.parts
        self.leaves = [n for n, part in enumerate(parts) if not part.sources]
        self.resonances = [n for n, part in enumerate(parts) if part.pid]
        self.sizes = {n: len(parts[n].masks) for n in self.leaves + self.resonances}
        self.starts = dict(zip(self.sizes, np.cumsum([0, *self.sizes.values()]), strict=False))
        self.rows = sum(self.sizes.values())
        # For each row: its part, and its slots.
        self.part_of = np.repeat(np.array(list(self.sizes), int), list(self.sizes.values()))
        masks = np.concatenate([np.zeros(0, int), *(parts[n].masks for n in self.sizes)])
        self.holds = grammar.members(masks)
        self.leaf_rows = sum(self.sizes[n] for n in self.leaves)
        self.slot_of = np.where(masks > 0, self.holds.argmax(1), LOST)[: self.leaf_rows]
        exempt = np.array([part.exempt for part in parts])[self.part_of]
        self.counted = grammar.members(masks & ~exempt)
        constant(self, "needed", self.counted[: self.leaf_rows], torch.float32)
        constant(self, "members", self.counted[self.leaf_rows :], torch.float32)
        constant(self, "lost_leaves", self.slot_of[:, None] == LOST, torch.float32)
        for number, part in enumerate(parts):
            if part.splits is not None:
                constant(self, f"splits{number}", part.splits.reshape(2, -1), torch.long)

    def is_complete(self) -> Array:
        """For each of the resonances' rows, whether no candidate of its part has more objects."""
        count, part = self.holds.sum(1), self.part_of
        most = np.zeros(len(self.grammar.parts), int)
        np.maximum.at(most, part, count)
        return (count == most[part])[self.leaf_rows :]

    def vetoes(self, present: Tensor) -> Tensor:
        """(N, B) to what the leaves' rows lose by an empty slot, (rows, B)."""
        return FORBIDDEN * self.needed @ (~present).float()

    def momenta(self, p4: Tensor) -> Tensor:
        """(4, N, B) to that of each of the resonances' rows, (4, rows, B)."""
        return self.members @ p4

    def log_sums(self, scores: Tensor) -> Tensor:
        """(trees, B): the logarithm of the sum of exp(score) over each tree's assignments."""
        return self._inside(scores, _log_sum)

    def _inside(self, scores: Tensor, combine: Callable[[Tensor], Tensor]) -> Tensor:
        own = dict(zip(self.sizes, scores.split(list(self.sizes.values())), strict=True))
        found: list[Tensor] = []
        for number, part in enumerate(self.grammar.parts):
            if not part.sources:
                found.append(own[number])
                continue
            first, second = (
                functional.pad(found[source], (0, 0, 0, 1), value=PADDING).index_select(0, rows)
                for source, rows in zip(part.sources, getattr(self, f"splits{number}"), strict=True)
            )
            total = combine((first + second).unflatten(0, (len(part.masks), -1)))
            found.append(total + own[number] if part.pid else total)
        return torch.cat([combine(found[tree.parts[-1]][None]) for tree in self.grammar.trees])

    def best(self, scores: Tensor, present: Tensor, process: int) -> tuple[Array, Array]:
        """The tree (B,) and slots (B, roles) of the best of the most complete assignments."""
        trees = [n for n, tree in enumerate(self.grammar.trees) if tree.process == process]
        with torch.enable_grad():
            scores = scores.detach().double().requires_grad_()
            penalty = functional.pad(self.lost_leaves, (0, 0, 0, len(self.members)))
            totals = self._inside(scores + LOSS_PENALTY * penalty, lambda ways: ways.max(1)[0])
            highest, tree = totals[trees].max(0)
            # A maximum's gradient marks the terms that it is made of.
            (chosen,) = torch.autograd.grad(highest.sum(), scores)
        row, event = chosen[: self.leaf_rows].cpu().numpy().nonzero()
        role_of = np.array([part.roles[0] for part in self.grammar.parts])[self.part_of]
        slots = np.full((len(tree), len(self.grammar.processes[process].roles)), LOST, np.int8)
        slot = self.slot_of[row]
        slots[event, role_of[row]] = np.where(present.cpu().numpy()[slot, event], slot, LOST)
        return tree.cpu().numpy(), slots

    def rows_of(self, tree: int, slots: Array) -> Array:
        """(events, scored parts): the rows of assignments (events, roles); -1 if there is none."""
        rows = []
        for number in self.grammar.trees[tree].parts:
            if number in self.starts:
                found = self.grammar.candidates(self.grammar.parts[number], slots)
                rows.append(np.where(found < 0, -1, self.starts[number] + found))
        return np.stack(rows, axis=1)
