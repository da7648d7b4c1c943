"""What a network makes of the pairs of objects in an event."""

import math

import numpy as np

from decayflow.analysis.results import Configuration
from decayflow.analysis.statistics import AUC, Array, Estimate, Scores, balanced


def edge_auc(trained: Configuration) -> Estimate | None:
    """The trainings' own weighted AUC of the decay labels, with its uncertainty."""
    values = trained.runs.edge_auc.dropna()
    if values.empty:
        return None
    inspection = trained.inspection()
    events = trained.study.inspected_events(trained.view, inspection["event_id"], "edge_label")
    weight = balanced(events["label"] == 1, events["weight"])
    of_events = edge_auc_error(events["edge_label"], inspection["edge_probability"], weight)
    of_seeds = float(values.sem()) if len(values) > 1 else 0.0
    return Estimate(float(values.mean()), math.hypot(of_events, of_seeds))


def edge_auc_error(edge_label: Array, probability: Array, weight: Array) -> float:
    """The edges of one event are correlated, so their influences add before they are squared."""
    labelled = edge_label >= 0
    event = labelled.nonzero()[0]
    label, probability, weight = edge_label[labelled], probability[labelled], weight[event]
    influence = np.zeros(len(label))
    for edge_class, share in enumerate(np.bincount(label, weight) / weight.sum()):
        members = label == edge_class
        if share > 0 and weight[~members].sum() > 0:
            score = probability[:, edge_class].astype(np.float32)
            influence += share * AUC.of(Scores(members, score, weight)).influence
    return float(np.linalg.norm(np.bincount(event, influence)))


def mean_by_role(values: Array, role: Array, weight: Array, roles: int) -> Array:
    """(events, N, N) by slot to its weighted mean (roles, roles); NaN for pairs never seen."""
    holds = (role[..., None] == np.arange(roles)).astype(np.float64)
    pairs = np.einsum("eia,eij,ejb,e->ab", holds, values, holds, weight, optimize=True)
    present = holds.sum(axis=1)
    totals = (present.T * weight) @ present
    return np.divide(pairs, totals, out=np.full_like(totals, np.nan), where=totals > 0)
