"""The transformer's tables: what it gains, from what, and how often it tells the jets apart."""

import math
from collections.abc import Iterator

import numpy as np

from decayflow.analysis.assignments import FIT, METHODS, TRANSFORMER, Assignments, assignments_of
from decayflow.analysis.results import Configuration, StudyResults, best_of
from decayflow.analysis.statistics import Array, Estimate
from decayflow.analysis.table import Cell, Table
from decayflow.analysis.verdicts import seed_caveat

PAPERS_MODELS = ("lbn", "dnn", "gnn", "mlp", "bdt")


def tabulate(study: StudyResults) -> dict[str, Table]:
    return {"gains": _gains(study), "assignments": _assignments(study)}


def _pairs(study: StudyResults) -> Iterator[tuple[str, Configuration, Configuration]]:
    """What a comparison shows, the model and its rival. Rivals are picked on validation events."""
    models = study.best_models(ordering="pt")
    few = [model for model in models if model.inputs != "all_jets"]
    papers = [model for model in few if model.model in PAPERS_MODELS]
    for ours in study.best_models(model="transformer"):
        wide = ours.inputs == "all_jets"
        if papers:
            yield "Both" if wide else "Architecture", ours, best_of(papers)
        for rival in models:
            beside = rival.inputs == ours.inputs and rival.model != "transformer"
            if beside and rival not in papers:
                yield "Architecture", ours, rival
        for smaller in ours.smaller if papers and not wide else ():
            yield "Fewer events", smaller, best_of(papers)
    for model in models:
        narrower = [other for other in few if other.experiment == model.experiment]
        if model.inputs == "all_jets" and narrower:
            yield "More inputs", model, best_of(narrower)


def _gains(study: StudyResults) -> Table:
    rows: list[list[Cell]] = []
    for shows, model, rival in _pairs(study):
        lead = (model.auc - rival.auc).estimate
        label = model.label + f", {model.n_train:,} events" * (model.stage == "size")
        distance = lead.value / lead.error if lead.error else None
        ratio = _ratio(model.rejection, rival.rejection)
        rows.append([shows, label, rival.label, lead, distance, ratio])
    return Table(
        "What the transformer gains, and from what",
        "On the same test events. A rival with the papers' inputs is the best of their models on "
        "validation events, the study's variables allowed. Leads are paired; the rejections, at "
        f"50 % signal efficiency, are taken as independent. {seed_caveat(study)}",
        ["Gain from", "Model", "Rival", "Lead in AUC", "Standard errors", "Ratio of rejections"],
        rows,
    )


def _ratio(above: Estimate, below: Estimate) -> Estimate | None:
    if not math.isfinite(above.value + below.value):
        return None
    ratio = above.value / below.value
    return Estimate(ratio, ratio * math.hypot(above.error / above.value, below.error / below.value))


def weighted_ratio(above: Array, below: Array, weight: Array) -> Estimate | None:
    """Of two sums over the same events, so that what they share cancels in the error."""
    if not (total := weight @ below) > 0:
        return None
    ratio = weight @ above / total
    spread = np.linalg.norm(weight * (above - ratio * below))
    # Where all events agree they show no spread, and one more could still differ.
    least = np.abs(weight).max() * np.abs(above).max(initial=1)
    return Estimate(float(ratio), float(max(spread, least) / total))


def _rates(found: Assignments) -> Iterator[list[Cell]]:
    complete, jets = found.events["complete"], found.jets
    right = {method: found.is_right(method) for method in found.by_method}
    groups = {"all": jets >= 0}
    if len(counts := np.unique(jets[complete])) > 1:
        groups |= {str(count): jets == count for count in counts}
    for name, members in groups.items():
        weight = found.events["weight"] * members
        rates = {key: weighted_ratio(100.0 * each, complete, weight) for key, each in right.items()}
        yield [
            name,
            int((complete & members).sum()),
            weighted_ratio(100.0 * complete, members, weight),
            *map(rates.get, METHODS),
            weighted_ratio(right[TRANSFORMER], right[FIT], weight) if FIT in right else None,
        ]


def _assignments(study: StudyResults) -> Table:
    rows: list[list[Cell]] = [
        [model.label, found.process, *row]
        for model in study.best_models(model="transformer")
        for found in assignments_of(model)
        for row in _rates(found)
    ]
    return Table(
        "Wholly right assignments",
        "First seed. An event is complete if each visible role of its process is matched to an "
        "object that the model sees; the rates are of those. Jets are counted up to the number "
        "that it sees. The fit's peaks, widths and tagging rates come from the training events.",
        [
            *("Model", "Process", "Jets", "Complete events", "Complete (%)"),
            *(f"{method} (%)" for method in METHODS),
            "Transformer / χ² fit",
        ],
        rows,
    )
