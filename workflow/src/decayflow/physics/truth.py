"""Reduces a generator record to its hard process, and finds a decay tree's roles in that."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from decayflow.physics.decay_tree import LEAF_KINDS, Decay, DecayTrees, Leaf, Node

Array = NDArray[Any]

INCOMING, OUTGOING = 21, 23  # Pythia 8's status codes for the hard process
RADIATION = {21, 22}
MAY_BE_OFF_SHELL = {23, 24}


def is_resonance(pid: Array) -> Array:
    """Top quarks, heavy bosons and new particles; never a hadron."""
    code = np.abs(pid)
    exotic = (code > 10_000) & (code < 10**9) & (code % 10_000 < 100)
    return ((code >= 6) & (code <= 8)) | ((code >= 23) & (code <= 80)) | exotic


def hard_process(pid: Array, status: Array, mother: Array) -> tuple[Array, Array]:
    """The entries of the hard process, and the position of their parents.

    A decay product is its first copy, which has shared its parent's recoil from initial-state
    radiation. A parentless parton's first copy has not, and matching to it would favour events with
    little radiation, in that process alone. So it is its last copy.

    The inputs may hold many events end to end, with `mother` indexing the whole array (-1 for
    none). A parent's position counts within the returned entries, and is -1 for none.
    """
    pid, mother = np.ascontiguousarray(pid), mother.astype(np.intp)
    resonance = is_resonance(pid)
    code, status = np.abs(pid), np.abs(status)
    has_mother = mother >= 0
    from_resonance = has_mother & resonance[mother]
    copy = from_resonance & (pid[mother] == pid)
    # What leaves a resonance that lives on, as in W -> W gamma, is radiation and not its decay.
    lives_on = np.zeros(len(pid), bool)
    lives_on[mother[copy]] = True
    decay_product = from_resonance & ~lives_on[mother] & (resonance | (code < 23))
    # A lepton that never radiates loses its hard-process status.
    prompt = has_mother & (status[mother] == INCOMING) & (code > 10) & (code < 17)
    primary = ~from_resonance & (resonance | (status == OUTGOING) | prompt)

    entries = np.flatnonzero(decay_product | primary)
    parent = np.where(decay_product[entries], mother[entries], -1)
    for _ in range(len(pid)):
        moving = (parent >= 0) & copy[parent]
        if not moving.any():
            break
        parent[moving] = mother[parent[moving]]
    position = np.searchsorted(entries, parent)
    known = (parent >= 0) & (entries[np.minimum(position, len(entries) - 1)] == parent)
    parentless = primary[entries] & ~resonance[entries]
    if parentless.any():
        entries[parentless] = _last_copies(entries[parentless], pid, mother)
    return entries, np.where(known, position, -1)


def _last_copies(entries: Array, pid: Array, mother: Array) -> Array:
    """Down the line of each particle, until it ends or forks, as at g -> g g."""
    copies = np.flatnonzero((mother >= 0) & (pid[mother] == pid))
    copies = copies[np.bincount(mother[copies], minlength=len(pid))[mother[copies]] == 1]
    following = np.arange(len(pid))
    following[mother[copies]] = copies
    for _ in range(len(pid)):
        if (following[entries] == entries).all():
            break
        entries = following[entries]
    return entries


@lru_cache(maxsize=65_536)
def find_roles(
    trees: DecayTrees, codes: tuple[int, ...], parents: tuple[int, ...]
) -> tuple[int, tuple[int, ...]] | None:
    """Which tree one event's hard process holds, and the entry of each role; None if none.

    `codes` are absolute PDG codes. Few patterns occur in a sample, hence the cache.
    """
    record = _Record(codes, parents)
    for index, tree in enumerate(trees.trees):
        for primaries in record.primaries(record.products(-1)):
            for found in record.match(tree.products, primaries, spare_allowed=True):
                return index, tuple(found[role] for role in trees.roles)
    return None


class _Record:
    def __init__(self, codes: Sequence[int], parents: Sequence[int]) -> None:
        self.codes = codes
        self.parents = parents

    def products(self, entry: int) -> list[int]:
        return [index for index, parent in enumerate(self.parents) if parent == entry]

    def primaries(self, entries: list[int]) -> Iterator[list[int]]:
        """The outermost particles; then, as a tree may start lower down, a lone one's products."""
        yield entries
        decayed = [entry for entry in entries if self.products(entry)]
        if len(decayed) == 1:
            rest = [entry for entry in entries if entry not in decayed]
            yield from self.primaries(self.products(decayed[0]) + rest)

    def match(
        self, nodes: Sequence[Node], entries: list[int], spare_allowed: bool = False
    ) -> Iterator[dict[str, int]]:
        """Every way to give each node one of `entries`, as role -> entry."""
        if not nodes:
            if spare_allowed or all(self.codes[entry] in RADIATION for entry in entries):
                yield {}
            return
        node, rest = nodes[0], nodes[1:]
        for entry in entries:
            others = [other for other in entries if other != entry]
            for own in self._match_one(node, entry):
                for more in self.match(rest, others, spare_allowed):
                    yield own | more
        if isinstance(node, Decay) and node.pid in MAY_BE_OFF_SHELL:
            yield from self.match([*node.products, *rest], entries, spare_allowed)

    def _match_one(self, node: Node, entry: int) -> Iterator[dict[str, int]]:
        if isinstance(node, Leaf):
            if self.codes[entry] in LEAF_KINDS[node.kind][1]:
                yield {node.role: entry}
        elif self.codes[entry] == node.pid:
            yield from self.match(node.products, self.products(entry))
