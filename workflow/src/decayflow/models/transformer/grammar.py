"""Every way in which an event's objects can fill a decay tree, as tables. Needs no torch.

A candidate for a particle is the set of object slots that it decayed to, as a bit mask. Sets may be
short of jets, since jets get lost. There are far fewer sets than assignments, and a sum over all
assignments is a sum over the ways of splitting each set in two.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from decayflow.errors import InputError
from decayflow.physics.decay_tree import DecayTrees, Leaf, Node, shape

Array = NDArray[Any]
JET, LEPTON, MISSING = "jet", "lepton", "missing"
SLOT_FOR = {"bjet": JET, "light_jet": JET, "lepton": LEPTON, "neutrino": MISSING}
LOST = -1
# Each costs a few nanoseconds per event, and 12 bytes per event of a batch.
MOST_SPLITS = 200_000
MOST_SLOTS = 62


def measured_roles(process: DecayTrees, roles: Sequence[int]) -> list[int]:
    """Those that count in their resonance's mass. MET measures only the sum of all neutrinos."""
    neutrinos = set(process.roles_seen_as("neutrino"))
    return [role for role in roles if role not in neutrinos or neutrinos <= set(roles)]


@dataclass
class Part:
    """A leaf, a resonance, or the first few products of one."""

    masks: Array  # of its candidates, sorted
    roles: list[int]
    # Parts with one key are interchangeable, and share their weights. None has no weights.
    key: str | None = None
    pid: int = 0
    # Slots that do not count in a resonance's mass, or that a leaf may take even when empty.
    exempt: int = 0
    # The two parts that it is made of, and (2, candidates, ways) their candidates. A candidate
    # with fewer ways than others is padded with the number of the source's candidates.
    sources: tuple[int, ...] = ()
    splits: Array | None = None


@dataclass
class Tree:
    process: int
    number: int  # among its process's alternatives
    parts: range  # the last is the whole tree


class Grammar:
    """`parts` has each part after its sources."""

    def __init__(self, processes: Sequence[DecayTrees], slots: Sequence[str]) -> None:
        if len(slots) > MOST_SLOTS:
            raise InputError(
                f"the transformer takes at most {MOST_SLOTS} objects, not {len(slots)}"
            )
        self.processes = processes
        self.slots = [JET if "jet" in s else LEPTON if "lepton" in s else MISSING for s in slots]
        self.parts: list[Part] = []
        self.trees: list[Tree] = []
        for index, process in enumerate(processes):
            for number, tree in enumerate(process.trees):
                first = len(self.parts)
                self._add(tree, str(len(self.trees)), process)
                self.trees.append(Tree(index, number, range(first, len(self.parts))))

    def candidates(self, part: Part, slots: Array) -> Array:
        """Which of its candidates each assignment (events, roles) of slots makes; -1 if none."""
        own = slots[:, part.roles].astype(np.int64)
        mask = ((own != LOST) << own.clip(0)).sum(1)
        found = np.searchsorted(part.masks, mask).clip(max=len(part.masks) - 1)
        return np.where(part.masks[found] == mask, found, -1)

    def members(self, masks: Array) -> Array:
        """(candidates, slots), true where a slot is in a candidate."""
        return masks[:, None] >> np.arange(len(self.slots)) & 1 > 0

    def _add(self, node: Node, above: str, process: DecayTrees) -> int:
        key = f"{above}/{shape(node)}"
        if isinstance(node, Leaf):
            self.parts.append(self._leaf(process.roles.index(node.role), key, process))
            return len(self.parts) - 1
        # Joining the smallest first keeps the tables small.
        found = [self._add(product, key, process) for product in node.products]
        while len(found) > 1:
            first, second, *rest = sorted(found, key=lambda part: len(self.parts[part].masks))
            found = [*rest, self._join(first, second, whole=not rest and not node.pid)]
        if node.pid:
            whole = self.parts[-1]
            whole.key, whole.pid = key, node.pid
            if measured_roles(process, whole.roles) != whole.roles:
                whole.exempt = sum(self._masks(MISSING))
        return found[0]

    def _masks(self, kind: str) -> list[int]:
        return [1 << slot for slot, other in enumerate(self.slots) if other == kind]

    def _leaf(self, role: int, key: str, process: DecayTrees) -> Part:
        wanted = SLOT_FOR[process.seen_as[role]]
        rivals = [n for n, seen in enumerate(process.seen_as) if SLOT_FOR[seen] == wanted]
        masks = self._masks(wanted)
        if wanted == MISSING:  # The first neutrino stands for all of them.
            return Part(np.array(masks if masks and role == rivals[0] else [0]), [role], key)
        if wanted == JET or len(masks) < len(rivals):
            return Part(np.array([0, *masks]), [role], key)
        # A lost lepton is an empty slot, which spares the tables a candidate of its own.
        return Part(np.array(masks), [role], key, exempt=sum(masks[: len(rivals)]))

    def _join(self, first: int, second: int, whole: bool) -> int:
        """The `whole` event has no mass to weigh, so all its splits make one candidate."""
        a, b = self.parts[first], self.parts[second]
        self._refuse_above(len(a.masks) * len(b.masks) // 50)
        pairs = np.array(np.nonzero(a.masks[:, None] & b.masks == 0))
        unions = (a.masks[pairs[0]] | b.masks[pairs[1]]) * (not whole)
        order = np.argsort(unions, kind="stable")
        masks, ways = np.unique(unions, return_counts=True)
        self._refuse_above(len(masks) * ways.max())
        splits = np.empty((2, len(masks), ways.max()), np.int64)
        splits[0], splits[1] = len(a.masks), len(b.masks)
        splits[:, np.arange(ways.max()) < ways[:, None]] = pairs[:, order]
        self.parts.append(Part(masks, a.roles + b.roles, sources=(first, second), splits=splits))
        return len(self.parts) - 1

    def _refuse_above(self, splits: int) -> None:
        so_far = sum(part.splits[0].size for part in self.parts if part.splits is not None)
        if so_far + splits > MOST_SPLITS:
            raise InputError(
                f"{self.slots.count(JET)} jets can fill the decay trees in too many "
                "ways; lower max_jets"
            )
