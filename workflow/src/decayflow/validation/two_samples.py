"""Tests of whether two weighted samples come from one distribution."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import xgboost
from scipy import stats

from decayflow.analysis.statistics import AUC, Estimate, Scores, balanced, effective_count
from decayflow.physics.truth import Array

FOLDS = 10
TREES = {
    "objective": "binary:logistic",
    "max_depth": 3,
    "eta": 0.1,
    "min_child_weight": 5,
    "nthread": 1,
}


@dataclass
class Inputs:
    """(n, inputs) values and (n,) weights."""

    names: list[str]
    values: Array
    weight: Array


def distribution_p_values(first: Inputs, second: Inputs) -> dict[str, float]:
    """Kolmogorov-Smirnov, for each input."""
    size = 1 / (1 / effective_count(first.weight) + 1 / effective_count(second.weight))
    steps = np.r_[first.weight / first.weight.sum(), -second.weight / second.weight.sum()]
    p_values = {}
    for name, column in zip(first.names, np.vstack([first.values, second.values]).T, strict=True):
        _, rank = np.unique(column, return_inverse=True)
        distance = np.abs(np.cumsum(np.bincount(rank, steps))).max()
        p_values[name] = float(stats.kstwobign.sf(distance * math.sqrt(size)))
    return p_values


def classifier_auc(first: Inputs, second: Inputs) -> Estimate:
    """Each fold is scored by trees trained on the folds before it.

    In ordinary cross-validation the folds train on each other, which correlates their AUCs and
    makes the usual error too small.
    """
    order = np.random.default_rng(0).permutation(len(first.weight) + len(second.weight))
    is_first = order < len(first.weight)
    values = np.vstack([first.values, second.values])[order]
    weight = np.r_[first.weight, second.weight][order]
    training_weight = np.abs(balanced(is_first, weight)) * len(weight)
    folds = []
    for start, stop in pairwise(np.linspace(0, len(order), FOLDS + 1).astype(int)[1:]):
        seen = xgboost.DMatrix(values[:start], is_first[:start], weight=training_weight[:start])
        score = xgboost.train(TREES, seen, 40).inplace_predict(values[start:stop])
        folds.append(AUC.of(Scores(is_first[start:stop], score, weight[start:stop])).estimate)
    error = math.hypot(*(fold.error for fold in folds)) / len(folds)
    return Estimate(float(np.mean([fold.value for fold in folds])), error)


def upper_bound(lost: int, total: int) -> float:
    """On the share lost, one-sided at 95 % (Clopper and Pearson)."""
    return float(stats.beta.ppf(0.95, lost + 1, total - lost)) if lost < total else 1.0
