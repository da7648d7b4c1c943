"""The area under the ROC curve, for weighted events."""

import numpy as np
from numpy.typing import ArrayLike

from decayflow.errors import InputError


def weighted_auc(label: ArrayLike, score: ArrayLike, weight: ArrayLike) -> float:
    """The weighted share of signal-background pairs in the right order; a tie counts half.

    Negative weights enter as they are, so a small sample can give a value outside 0..1.
    """
    is_signal = np.asarray(label).astype(bool)
    weight = np.asarray(weight, dtype=np.float64)
    if np.isnan(score).any():
        raise InputError("the AUC is undefined: some scores are NaN")
    _, rank = np.unique(score, return_inverse=True)
    signal = np.bincount(rank, weight * is_signal)
    background = np.bincount(rank, weight * ~is_signal)
    if signal.sum() <= 0 or background.sum() <= 0:
        raise InputError("the AUC needs signal and background, each of positive total weight")
    below = np.cumsum(background) - background / 2
    return float((signal * below).sum() / (signal.sum() * background.sum()))
