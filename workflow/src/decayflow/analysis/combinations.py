"""The particles and rest frames that a Lorentz boost layer has learnt to combine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from decayflow.analysis.results import Configuration, StudyResults, best_of
from decayflow.analysis.statistics import Array
from decayflow.physics.decay_tree import DecayTrees
from decayflow.physics.kinematics import mass, transverse_momentum

Group = tuple[str, list[int]]  # A name and its slots.

# A combination is named after the fewest inputs that hold this share of its weight.
NAMED_SHARE = 0.75


def inspected_lbn(study: StudyResults) -> Configuration:
    """The best LBN, in generator order if there is one: only then does a slot have a role."""
    found = study.select(model="lbn", ordering="gen") or study.select(model="lbn")
    # The paper's claims are about the entry of that name.
    return best_of([one for one in found if study.reproduces and one.experiment == "lbn"] or found)


def signal_trees(metadata: dict[str, Any]) -> DecayTrees:
    signal = next(process for process in metadata["processes"].values() if process["signal"])
    return DecayTrees(signal["trees"])


def slot_groups(metadata: dict[str, Any]) -> list[Group]:
    """Slots by parent in generator order, and otherwise each by itself."""
    slots: list[str] = metadata["slots"]
    parents = {slot: slot for slot in slots}
    if metadata["view"] == "gen":
        groups = signal_trees(metadata).groups
        names = [name for name, _ in groups]
        for name, roles in groups:
            # Two parents of one name are told apart by their first products.
            distinct = f"{name}({roles[0]})" if names.count(name) > 1 else name or "no parent"
            parents |= dict.fromkeys(roles, distinct)
    return [
        (parent, [index for index, slot in enumerate(slots) if parents[slot] == parent])
        for parent in dict.fromkeys(parents[slot] for slot in slots)
    ]


def shares(weights: Array) -> Array:
    """(inputs, combinations), with each combination summing to 1."""
    return weights / weights.sum(axis=0).clip(1e-30)


def correlations(weights: Array) -> Array:
    """Between inputs, over the combinations; NaN where a share never varies."""
    centred = shares(weights) - shares(weights).mean(axis=1, keepdims=True)
    covariance = centred @ centred.T
    scale = np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    return np.divide(covariance, scale, out=np.full_like(scale, np.nan), where=scale > 1e-12)


def content(share: Array, slots: Sequence[str], groups: list[Group]) -> str:
    """Such as `b1 + b2`, `t(b_had) + lep` or `all but b1`."""
    order = np.argsort(-share, kind="stable")
    needed = np.searchsorted(np.cumsum(share[order]), NAMED_SHARE) + 1
    # Nothing is left out that holds nearly an even share.
    named = {*order[:needed].tolist(), *np.flatnonzero(share >= 0.6 / len(share)).tolist()}
    missing = [slot for index, slot in enumerate(slots) if index not in named]
    if not missing:
        return "all"
    if len(missing) <= 2 and len(named) > 2 * len(missing):
        return f"all but {', '.join(missing)}"
    parts = []
    for name, members in groups:
        whole = len(members) > 2 and named.issuperset(members)
        parts += [name] if whole else [slots[index] for index in members if index in named]
    return " + ".join(parts)


@dataclass(frozen=True)
class Combinations:
    """Weights (inputs, outputs), paired column by column in every boost mode."""

    particles: Array
    frames: Array

    @classmethod
    def of(cls, inspection: dict[str, Array]) -> "Combinations":
        every = slice(None)
        return cls(
            inspection["particle_weights"][:, inspection.get("particle_index", every)],
            inspection["frame_weights"][:, inspection.get("frame_index", every)],
        )

    def boost(self, p4: Array) -> Array:
        """(events, inputs, 4) to (events, outputs, 4), as the layer does, but without torch."""
        particle, frame = (
            np.einsum("nm,enk->emk", weights.astype(np.float64), p4)
            for weights in (self.particles, self.frames)
        )
        energy, momentum = frame[..., :1], frame[..., 1:]
        rest = np.maximum(mass(frame)[..., None], 1e-4 * energy).clip(1e-30)
        along = (particle[..., 1:] * momentum).sum(axis=-1, keepdims=True)
        boosted_energy = (energy * particle[..., :1] - along) / rest
        shift = (particle[..., :1] + boosted_energy) / (energy + rest)
        return np.concatenate([boosted_energy, particle[..., 1:] - shift * momentum], axis=-1)


def kinematics(p4: Array) -> dict[str, Array]:
    p4 = p4.astype(np.float64)
    pt = transverse_momentum(p4)
    return {"m": mass(p4), "pt": pt, "eta": np.arcsinh(p4[..., 3] / pt.clip(1e-9))}


def opening_cosines(p4: Array, pairs: Sequence[tuple[int, int]]) -> Array:
    """(events, outputs, 4) to (events, pairs)."""
    momentum = p4[..., 1:].astype(np.float64)
    direction = momentum / np.linalg.norm(momentum, axis=-1, keepdims=True).clip(1e-30)
    return np.stack([(direction[:, a] * direction[:, b]).sum(axis=-1) for a, b in pairs], axis=1)
