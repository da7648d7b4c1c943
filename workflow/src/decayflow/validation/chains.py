"""Compares one process's selected events from the tuned, stock and audit chains."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np
import pyarrow.parquet as pq

from decayflow.config.recipe import Recipe
from decayflow.events.dataset import view_of
from decayflow.events.sample import Sample
from decayflow.generation.fates import PASSED
from decayflow.physics.decay_tree import DecayTrees
from decayflow.physics.kinematics import as_vector, mass
from decayflow.validation.two_samples import (
    Inputs,
    classifier_auc,
    distribution_p_values,
    upper_bound,
)

# The planted bias is a filter that cuts too hard: it loses this share, those with the softest jet.
PLANTED_LOSS = 0.2
SIGMAS = 3
SMALLEST_P_VALUE = 0.003
LARGEST_LOSS, LARGEST_LOSS_BOUND = 0.005, 0.01


def inputs_of(events: ak.Array, recipe: Recipe, trees: DecayTrees | None) -> Inputs:
    view = view_of(events, recipe, "pt", trees)
    columns: dict[str, Any] = {}
    for slot, p4 in zip(view.slots, view.p4.swapaxes(0, 1), strict=True):
        columns |= {f"{slot} {name}": getattr(as_vector(p4), name) for name in ("pt", "eta", "phi")}
        if "jet" in slot:
            columns[f"{slot} mass"] = mass(p4)
    columns |= {"jets": ak.num(events.jets), "b-tags": ak.sum(events.jets.btag, axis=1)}
    columns["softest jet pt"] = ak.fill_none(ak.min(events.jets.pt, axis=1), 0)
    columns |= view.variables
    columns.pop("met eta", None)
    values = np.column_stack([np.asarray(column, float) for column in columns.values()])
    return Inputs(list(columns), values, ak.to_numpy(events.weight))


def with_planted_bias(events: ak.Array) -> ak.Array:
    softest = ak.to_numpy(ak.fill_none(ak.min(events.jets.pt, axis=1), 0))
    return events[softest > np.quantile(softest, PLANTED_LOSS)]


def compare(first: Inputs, second: Inputs) -> dict[str, Any]:
    sigmas = [float(inputs.weight.sum()) for inputs in (first, second)]
    # Poisson errors; the binomial ones are a few per cent smaller.
    errors = [math.sqrt(inputs.weight @ inputs.weight) for inputs in (first, second)]
    ratio = sigmas[0] / sigmas[1]
    ratio_error = ratio * math.hypot(errors[0] / sigmas[0], errors[1] / sigmas[1])
    p_values = distribution_p_values(first, second)
    worst = min(p_values, key=p_values.__getitem__)
    # The chance that the least of this many p-values is so small.
    p_value = min(1.0, p_values[worst] * len(p_values))
    auc = classifier_auc(first, second)
    return {
        "tuned_events": len(first.weight),
        "stock_events": len(second.weight),
        "tuned_pb": sigmas[0],
        "stock_pb": sigmas[1],
        "ratio": ratio,
        "ratio_error": ratio_error,
        "worst_input": worst,
        "p_value": p_value,
        "auc": auc.value,
        "auc_error": auc.error,
        "agree": bool(
            abs(ratio - 1) < SIGMAS * ratio_error
            and p_value > SMALLEST_P_VALUE
            and abs(auc.value - 0.5) < SIGMAS * auc.error
        ),
        "p_values": p_values,
    }


def filter_loss(audit: Sample, chunks: Sequence[Path]) -> dict[str, Any]:
    """Of the selected events of a run that only noted the filters' decisions."""
    noted = pq.read_table(list(chunks), columns=["event_id", "fate"])
    vetoed = noted["event_id"].to_numpy()[noted["fate"].to_numpy() != PASSED]
    lost, total = int(np.isin(ak.to_numpy(audit.events.event_id), vetoed).sum()), len(audit.events)
    bound = upper_bound(lost, total)
    return {
        "lost": lost,
        "of": total,
        "upper_bound": bound,
        "small": lost / total <= LARGEST_LOSS and bound < LARGEST_LOSS_BOUND,
    }
