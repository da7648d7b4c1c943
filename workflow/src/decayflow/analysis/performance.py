"""The tables of every study: cut flow, AUCs, paired comparisons and chosen settings."""

from decayflow.analysis.results import StudyResults, best_of
from decayflow.analysis.table import Cell, Table
from decayflow.analysis.verdicts import STANDARD_ERRORS, seed_caveat

NOT_SHOWN = ("precision", "compile")


def tabulate(study: StudyResults) -> dict[str, Table]:
    return {
        "cutflow": _cutflow(study),
        "auc": _auc(study),
        "comparisons": _comparisons(study),
        "settings": _settings(study),
    }


def _cutflow(study: StudyResults) -> Table:
    rows: list[list[Cell]] = []
    for process, steps in study.cutflow.groupby("process", sort=False):
        total = float(steps.sum_weights.iloc[0])
        for step, events, weights in zip(steps.step, steps.events, steps.sum_weights, strict=True):
            share = 100 * weights / total if total else None
            rows.append([str(process), str(step), int(events), float(weights), share])
    return Table(
        "Cut flow",
        "Events left after each step. Weights sum to the cross section in pb, where the process "
        "has one.",
        ["Process", "Step", "Events", "Sum of weights", "Weight kept (%)"],
        rows,
    )


def _auc(study: StudyResults) -> Table:
    rows: list[list[Cell]] = [
        [
            found.full_label,
            found.auc.estimate,
            found.auc.event_error,
            round(float(found.runs.auc.std()), 12),
            len(found.runs),
            found.rejection,
            found.n_train,
        ]
        for found in study.select(chosen=True)
    ]
    return Table(
        "Performance on test events",
        "Means over seeds. The AUC's uncertainty combines that of the test events with the seeds' "
        "standard deviation over the root of their number. Settings and α are chosen on validation "
        "events. The rejection is 1 / background efficiency, at 50 % signal efficiency.",
        [
            "Model",
            "AUC",
            "Error from test events",
            "Seed spread",
            "Seeds",
            "Rejection",
            "Training events",
        ],
        rows,
    )


def _comparisons(study: StudyResults) -> Table:
    rows: list[list[Cell]] = []
    for ordering in study.orderings:
        best = best_of(study.best_models(ordering=ordering))
        for rival in study.select(chosen=True, ordering=ordering):
            if rival is not best:
                lead = (best.auc - rival.auc).estimate
                distance = lead.value / lead.error if lead.error else None
                rows.append([best.full_label, rival.full_label, lead, distance])
    return Table(
        "Paired comparisons",
        "The best model on validation events against each other one, on the same test events. "
        f"A lead counts from {STANDARD_ERRORS} standard errors. {seed_caveat(study)}",
        ["Best model", "Rival", "Lead in AUC", "Standard errors"],
        rows,
    )


def _settings(study: StudyResults) -> Table:
    rows: list[list[Cell]] = [
        [
            found.full_label,
            len(study.select("search", variant=found.variant)),
            int(found.runs.n_parameters.iloc[0]),
            ", ".join(
                f"{key} {' '.join(value) if key == 'features' else value}"
                for key, value in found.settings.items()
                if value not in (None, {}) and key not in NOT_SHOWN
            ),
        ]
        for found in study.best_models()
    ]
    return Table(
        "Chosen settings",
        "The winner of each search, or the settings as configured where there was none. For "
        "trees, the parameters are the leaves.",
        ["Model", "Trials", "Parameters", "Settings"],
        rows,
    )
