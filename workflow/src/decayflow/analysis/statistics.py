"""ROC statistics of weighted events, with their uncertainties. Weights may be negative."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from decayflow.training.auc import weighted_auc

Array = NDArray[Any]


class Estimate(NamedTuple):
    value: float
    error: float


@dataclass(frozen=True)
class Scores:
    is_signal: Array
    score: Array
    weight: Array

    def by_rank(self) -> tuple[Array, Array, Array]:
        """Each event's rank among the distinct scores, and both classes' shares at each rank."""
        _, rank = np.unique(self.score, return_inverse=True)
        signal = np.bincount(rank, self.weight * self.is_signal)
        background = np.bincount(rank, self.weight * ~self.is_signal)
        return rank, signal / signal.sum(), background / background.sum()


@dataclass(frozen=True)
class AUC:
    """A mean over seeds. Subtracting two, measured on the same events, is a paired test."""

    value: float
    influence: Array  # Each event's pull on the value; the squares sum to its variance.
    seed_variance: float = 0.0  # Of the mean.

    @classmethod
    def of(cls, scores: Scores) -> "AUC":
        """DeLong's estimate, with each event's term scaled by its share of its class's weight."""
        value = weighted_auc(scores.is_signal, scores.score, scores.weight)
        rank, signal, background = scores.by_rank()
        background_below = np.cumsum(background) - background / 2
        signal_above = 1 - np.cumsum(signal) + signal / 2
        influence = np.where(scores.is_signal, background_below[rank], signal_above[rank]) - value
        for members in (scores.is_signal, ~scores.is_signal):
            weight, count = scores.weight[members], members.sum()
            influence[members] *= weight / weight.sum() * math.sqrt(count / max(count - 1, 1))
        return cls(value, influence)

    @classmethod
    def over_seeds(cls, seeds: Sequence["AUC"]) -> "AUC":
        values = [seed.value for seed in seeds]
        variance = float(np.var(values, ddof=1)) / len(values) if len(values) > 1 else 0.0
        influence = np.mean([seed.influence for seed in seeds], axis=0)
        return cls(float(np.mean(values)), influence, variance)

    @property
    def event_error(self) -> float:
        return float(np.linalg.norm(self.influence))

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.value, math.sqrt(self.event_error**2 + self.seed_variance))

    def continued(self, earlier: "AUC", steps: float) -> "AUC":
        """On the straight line from `earlier`, so many times their distance beyond this one."""
        return AUC(
            self.value + steps * (self.value - earlier.value),
            self.influence + steps * (self.influence - earlier.influence),
            (1 + steps) ** 2 * self.seed_variance + steps**2 * earlier.seed_variance,
        )

    def __sub__(self, other: "AUC") -> "AUC":
        return AUC(
            self.value - other.value,
            self.influence - other.influence,
            self.seed_variance + other.seed_variance,
        )


def background_efficiency(scores: Scores, signal_efficiency: Array) -> Array:
    """The ROC curve, at the tightest cut that reaches each signal efficiency."""
    _, signal, background = scores.by_rank()
    kept_signal, kept_background = (np.r_[0, np.cumsum(x[::-1])] for x in (signal, background))
    # Negative weights can make the kept signal fall again; its first crossing counts.
    after = np.searchsorted(np.maximum.accumulate(kept_signal), signal_efficiency - 1e-12)
    after = after.clip(1, len(signal))
    step = kept_signal[after] - kept_signal[after - 1]
    share = (signal_efficiency - kept_signal[after - 1]) / np.where(step > 0, step, np.inf)
    return kept_background[after - 1] * (1 - share) + kept_background[after] * share


def effective_count(weight: Array) -> float:
    """How many events of equal weight would give the same relative precision."""
    return float(weight.sum() ** 2 / (weight**2).sum()) if weight.any() else 0.0


def rejection(scores: Scores, signal_efficiency: float) -> Estimate:
    """1 / background efficiency; infinite where the cut leaves no background."""
    signal, background = scores.weight[scores.is_signal], scores.weight[~scores.is_signal]
    shift = math.sqrt(signal_efficiency * (1 - signal_efficiency) / effective_count(signal))
    points = np.clip(signal_efficiency + np.array([-shift, 0, shift]), 0, 1)
    low, efficiency, high = map(float, background_efficiency(scores, points))
    if efficiency < 1e-12:
        return Estimate(math.inf, math.inf)
    order = np.argsort(-scores.score[~scores.is_signal], kind="stable")
    share = background[order] / background.sum()
    kept = np.arange(len(share)) <= np.argmax(np.cumsum(share) >= efficiency - 1e-12)
    # The background's own fluctuation, and that of the cut, which the signal places.
    variance = np.sum((share * (kept - efficiency)) ** 2) + ((high - low) / 2) ** 2
    return Estimate(1 / efficiency, math.sqrt(variance) / efficiency**2)


def separation(is_signal: Array, values: Array, weight: Array, bins: int = 10) -> float:
    """½ Σ (s - b)² / (s + b) over bins of equal population: 0 for like shapes, 1 for disjoint."""
    edges = np.quantile(values, np.linspace(0, 1, bins + 1)[1:-1])
    index = np.searchsorted(edges, values)
    weight = balanced(is_signal, weight)
    signal, background = (np.bincount(index, weight * part) for part in (is_signal, ~is_signal))
    filled = signal + background > 0
    return float(np.sum((signal - background)[filled] ** 2 / (signal + background)[filled]) / 2)


def balanced(is_signal: Array, weight: Array) -> Array:
    """Weights that sum to 1 in each class."""
    return weight / np.where(is_signal, weight[is_signal].sum(), weight[~is_signal].sum())
