"""The results of arXiv:2212.08759, beside ours."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from decayflow.analysis.edges import edge_auc
from decayflow.analysis.results import PAPER_SIZE, TUNED, Configuration, StudyResults, best_of
from decayflow.analysis.statistics import Estimate
from decayflow.analysis.table import Cell, Table
from decayflow.analysis.verdicts import (
    CONTRADICTED,
    UNRESOLVED,
    Claim,
    beats,
    claims_table,
    lead,
    seed_caveat,
    verdict,
)

TRAINING_EVENTS = 1_000_000
# Within this, an AUC from another simulation and selection counts as reproduced.
AUC_TOLERANCE = 0.02


class Row(NamedTuple):
    title: str
    experiment: str
    inputs: str
    edge_task: bool = False


class Published(NamedTuple):
    aucs: tuple[float, ...]  # In the order of ROWS.
    spreads: tuple[float, ...]  # The paper's "< 0.001" is 0.001 here.
    best_alpha: float
    edge_auc: float


ROWS = (
    Row("GNN, α = 0", "gnn", "low"),
    Row("GNN, best α", "gnn", "low", edge_task=True),
    Row("BDT, low-level", "bdt", "low"),
    Row("BDT, with the masses", "bdt", "combined"),
    Row("MLP, low-level", "mlp", "low"),
    Row("MLP, with the masses", "mlp", "combined"),
)
PLAIN, DECAY_AWARE, *BASELINES = ROWS
PUBLISHED = {
    "decay_2hdm": Published(
        (0.865, 0.893, 0.794, 0.838, 0.862, 0.865), (0.002, *[0.001] * 5), 44, 0.968
    ),
    "decay_zprime": Published((0.936, 0.939, 0.915, 0.922, 0.932, 0.933), (0.001,) * 6, 6, 0.995),
}


def _find(
    study: StudyResults, row: Row, suffix: str = "", labels: str = "decay"
) -> Configuration | None:
    experiment = row.experiment + suffix
    found = study.select(experiment=experiment, inputs=row.inputs, edge_labels=labels, chosen=True)
    return next((one for one in found if (one.alpha > 0) == row.edge_task), None)


def _auc(trained: Configuration | None) -> Estimate | None:
    return trained.auc.estimate if trained else None


def published_auc(trained: Configuration) -> float | None:
    """Of the row of Table 1 that has this recipe, if the study reproduces one."""
    published = PUBLISHED.get(str(trained.study.reproduces))
    for row, auc in zip(ROWS, published.aucs if published else (), strict=False):
        if _find(trained.study, row) is trained:
            return auc
    return None


def _at_the_papers_size(trained: Configuration | None) -> Estimate | None:
    """If the AUC went on rising with the logarithm of the events as in its last step."""
    if not (trained and trained.smaller) or trained.n_train > TRAINING_EVENTS / 2:
        return None
    before = trained.smaller[-1]
    if before.n_train == trained.n_train:
        return None
    steps = math.log(TRAINING_EVENTS / trained.n_train) / math.log(trained.n_train / before.n_train)
    return trained.auc.continued(before.auc, steps).estimate


def table_1(study: StudyResults) -> Table:
    published = PUBLISHED[str(study.reproduces)]
    ours = [_find(study, row) for row in ROWS]
    columns: dict[str, list[Cell]] = {
        "Model": [row.title for row in ROWS],
        "Paper": list(map(Estimate, published.aucs, published.spreads)),
        "Ours, authors' recipe": [_auc(one) for one in ours],
        "Ours, tuned": [_auc(_find(study, row, TUNED)) for row in ROWS],
    }
    chosen = [_find(study, DECAY_AWARE, suffix) for suffix in ("", TUNED, PAPER_SIZE)]
    alphas = [f"{one.alpha:g} for {study.labels[one.experiment]}" for one in chosen if one]
    caption = (
        f"The paper's best α is {published.best_alpha:g}"
        + (f"; ours, on validation events, is {', '.join(alphas)}. " if alphas else ". ")
        + "The paper's errors are the spread of five seeds, and 0.001 also stands for less. "
        f"{seed_caveat(study)} The authors' recipe keeps their optimiser and loss, with the "
        "networks, batches and epochs that are listed under the chosen settings."
    )
    for title, cells, note in _further_columns(study):
        if any(cells):
            columns[title] = cells
            caption += f" {note}"
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Table("Table 1 of the paper. AUC of each model", caption, list(columns), rows)


def _further_columns(study: StudyResults) -> Iterator[tuple[str, list[Cell], str]]:
    """What may explain a difference from the paper; all keep the authors' recipe."""
    yield (
        "Extrapolated",
        [_at_the_papers_size(_find(study, row)) for row in ROWS],
        f"The extrapolation to the paper's {TRAINING_EVENTS:,} training events is a straight line "
        "in their logarithm, through our two largest sets at equal epochs, and for the GNN at its "
        "best α only; its uncertainty is statistical only.",
    )
    yield (
        "Paper's network size",
        [_auc(_find(study, row, PAPER_SIZE)) for row in ROWS],
        "The paper's network size has our events and epochs.",
    )
    if study.matched_study:
        matched = StudyResults(study.folder.with_name(study.matched_study), ["pt"])
        yield (
            "Truth match required",
            [_auc(_find(matched, row)) for row in ROWS],
            f"The truth match is study {study.matched_study}, with "
            f"{matched.metrics.n_train.max():,} training events.",
        )


def claims(study: StudyResults) -> Table:
    published = PUBLISHED[str(study.reproduces)]
    paper = dict(zip(ROWS, published.aucs, strict=True))
    ours = {row: _find(study, row) for row in ROWS}

    def ranking(source: str, statement: str, first: Row, second: Row) -> Claim:
        return beats(source, statement, ours[first], ours[second], paper[first] - paper[second])

    gain = ranking("Figure 4", "The edge task raises the GNN's AUC", DECAY_AWARE, PLAIN)
    from_random = lead(_find(study, DECAY_AWARE, labels="random"), ours[PLAIN])
    helps = verdict(from_random, high=0) == CONTRADICTED
    bdt, bdt_masses, mlp, mlp_masses = BASELINES
    found = [
        gain,
        Claim(
            "Figure 4",
            "Random edge labels bring no gain",
            "lead over α = 0",
            None,
            from_random,
            # No gain can be shown only up to a bound: that of the true labels in the paper.
            CONTRADICTED if helps else verdict(from_random, high=paper[DECAY_AWARE] - paper[PLAIN]),
        ),
        _edge_auc(ours[DECAY_AWARE], published.edge_auc),
        *(
            ranking("Table 1", f"The GNN at its best α beats the {row.title}", DECAY_AWARE, row)
            for row in BASELINES
        ),
        ranking("Table 1", "The four masses help the BDT", bdt_masses, bdt),
        ranking("Table 1", "The four masses help the MLP", mlp_masses, mlp),
        *(
            _reproduced("Table 1", row.title, paper[row], _auc(one), one)
            for row, one in ours.items()
        ),
        *_controls(study),
    ]
    return claims_table(study, found, TRAINING_EVENTS)


def _reproduced(
    source: str, what: str, paper: float, ours: Estimate | None, trained: Configuration | None
) -> Claim:
    outcome = verdict(ours, paper - AUC_TOLERANCE, paper + AUC_TOLERANCE)
    # Fewer training events may explain a lower AUC, but not a higher one.
    if ours and trained and ours.value < paper and trained.n_train < 0.9 * TRAINING_EVENTS:
        outcome = UNRESOLVED if outcome == CONTRADICTED else outcome
    statement = f"{what}: the paper's AUC, within {AUC_TOLERANCE}"
    return Claim(source, statement, "AUC", paper, ours, outcome)


def _edge_auc(trained: Configuration | None, paper: float) -> Claim:
    ours = edge_auc(trained) if trained else None
    return _reproduced("Section 5", "Edge task", paper, ours, trained)


def _controls(study: StudyResults) -> list[Claim]:
    """Whether the gain is knowledge of the decay, which the paper's own control cannot tell."""
    best, source = _find(study, DECAY_AWARE), "Our control"
    tuned_plain = _find(study, PLAIN, TUNED)
    tuned_baselines = [found for row in BASELINES if (found := _find(study, row, TUNED))]
    # Each kind of label is at its best α among those at which both were trained.
    controlled = {one.alpha for one in study.select(experiment="gnn", edge_labels="class")}
    with_decays = [
        one
        for one in study.select(experiment="gnn", edge_labels="decay")
        if one.alpha in controlled
    ]
    return [
        beats(
            source,
            "Decay labels beat labels that hold only the event's class",
            best_of(with_decays) if with_decays else None,
            _find(study, DECAY_AWARE, labels="class"),
        ),
        beats(source, "The best α beats α = 0 with a tuned optimiser", best, tuned_plain),
        beats(
            source,
            "The edge task also helps with a tuned optimiser",
            _find(study, DECAY_AWARE, TUNED),
            tuned_plain,
        ),
        beats(
            source,
            "The GNN at its best α beats the best tuned baseline",
            best,
            best_of(tuned_baselines) if tuned_baselines else None,
        ),
    ]
