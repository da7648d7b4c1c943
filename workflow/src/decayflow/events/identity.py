"""Event identities, and the splits that follow from them alone."""

from typing import Any

import numpy as np

from decayflow.files import digest
from decayflow.physics.truth import Array

SPLITS = ("train", "validation", "test")


def scramble(values: Array) -> Array:
    """SplitMix64's finaliser: one to one on 64 bits, and neighbours land far apart."""
    mixed = values.astype(np.uint64)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


def event_ids(source: Any, entries: Array) -> Array:
    """Identities of numbered events from a `source`, which is anything JSON-like."""
    return scramble(entries.astype(np.uint64) + np.uint64(int(digest(source), 16)))


def assign_splits(ids: Array, train: float, validation: float, test: float) -> Array:
    """Indices into SPLITS.

    Test events come from one end of the range and validation events from the other, so that
    a smaller share of either is a subset of a larger one.
    """
    place = (scramble(~ids) >> np.uint64(11)) / 2.0**53 * (train + validation + test)
    return np.select([place < test, place >= test + train], [2, 1], 0)
