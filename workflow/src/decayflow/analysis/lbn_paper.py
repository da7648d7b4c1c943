"""The results of arXiv:1812.09722, beside ours."""

import math
from collections.abc import Iterator

import numpy as np

from decayflow.analysis.combinations import correlations
from decayflow.analysis.results import ORDERINGS, PAPER_SIZE, Configuration, StudyResults
from decayflow.analysis.statistics import Estimate
from decayflow.analysis.table import Cell, Table
from decayflow.analysis.verdicts import Claim, beats, claims_table, lead, seed_caveat, verdict

TRAINING_EVENTS = 800_000
EQUAL_AUC = 0.01
WEAK_CORRELATION = 0.3
FEWEST_TRIALS = 5

LBN, LOW, HIGH, COMBINED = NETWORKS = [
    ("lbn", "low"), ("dnn", "low"), ("dnn", "high"), ("dnn", "combined"),
]  # fmt: skip
RANKINGS = {
    "gen": [(LBN, LOW), (LBN, COMBINED), (LOW, HIGH), (COMBINED, HIGH)],
    "pt": [(LBN, COMBINED), (LBN, HIGH), (LBN, LOW), (COMBINED, HIGH), (HIGH, LOW)],
}
PANELS = {"gen": "Figure 5a", "pt": "Figure 5b"}
ARCHITECTURES: dict[tuple[str, str], dict[str, tuple[int, ...]]] = {
    LBN: {"gen": (8, 1024, 13), "pt": (8, 1024, 16)},
    LOW: {"gen": (8, 1024), "pt": (8, 1024)},
    HIGH: {"gen": (4, 512), "pt": (4, 512)},
    COMBINED: {"gen": (8, 1024), "pt": (6, 1024)},
}
CORRELATIONS = [
    ("particle", "q1", "q2", 0.78),
    ("particle", "b_lep", "lep", 0.61),
    ("particle", "lep", "nu", 0.22),
    ("particle", "b1", "b2", -0.04),
    ("frame", "q1", "q2", 0.75),
    ("frame", "b_lep", "lep", 0.91),
    ("frame", "lep", "nu", 0.68),
]


def _find(study: StudyResults, network: tuple[str, str], ordering: str) -> Configuration | None:
    found = study.select(experiment=network[0], inputs=network[1], ordering=ordering)
    return found[0] if found else None


def _name(network: tuple[str, str]) -> str:
    return f"{network[0].upper()} {network[1]}"


def _architecture(layers: int, width: int, combinations: int | None = None) -> str:
    return f"{layers} × {width}" + (f", M = {combinations}" if combinations else "")


def table_1(study: StudyResults) -> Table:
    rows: list[list[Cell]] = []
    for ordering, order in ORDERINGS.items():
        for network in NETWORKS:
            ours: list[Cell] = [None, None]
            if found := _find(study, network, ordering):
                sizes = found.settings["layers"], found.settings["width"]
                ours = [
                    _architecture(*sizes, found.settings.get("combinations")),
                    found.auc.estimate,
                ]
            large = _find(study, (network[0] + PAPER_SIZE, network[1]), ordering)
            paper = _architecture(*ARCHITECTURES[network][ordering])
            rows.append(
                [_name(network), order, paper, *ours, large.auc.estimate if large else None]
            )
    columns = ["Network", "Jets in", "Paper", "Ours", "Our AUC", "Our AUC at the paper's size"]
    if not any(row[-1] for row in rows):
        columns, rows = columns[:-1], [row[:-1] for row in rows]
    return Table(
        "Table 1 of the paper. The best networks",
        "Layers × nodes, and the LBN's number of combinations. The paper's text gives no AUC "
        "values. Both orders use the six matched jets, so pT order is truth-assisted too. "
        + seed_caveat(study),
        columns,
        rows,
    )


def claims(study: StudyResults) -> Table:
    found = [
        beats(
            PANELS[ordering],
            f"{_name(first)} beats {_name(second)} in {ORDERINGS[ordering]}",
            _find(study, first, ordering),
            _find(study, second, ordering),
        )
        for ordering, pairs in RANKINGS.items()
        for first, second in pairs
    ]
    gap = lead(_find(study, LOW, "gen"), _find(study, COMBINED, "gen"))
    statement = f"DNN low equals DNN combined in generator order, within {EQUAL_AUC}"
    outcome = verdict(gap, -EQUAL_AUC, EQUAL_AUC)
    found.append(Claim(PANELS["gen"], statement, "lead in AUC", None, gap, outcome))
    for network in NETWORKS:
        statement = f"{_name(network)} is better in generator order than in pT order"
        by_role, by_pt = (_find(study, network, ordering) for ordering in ORDERINGS)
        found.append(beats("Figure 5", statement, by_role, by_pt))
    found += [_stability(study, ordering) for ordering in ORDERINGS]
    return claims_table(study, [*found, *_correlation_claims(study)], TRAINING_EVENTS)


def _stability(study: StudyResults, ordering: str) -> Claim:
    lbn, dnn = (
        [t.validation_auc for t in study.select("search", variant=f"{name}-low-{ordering}")]
        for name in ("lbn", "dnn")
    )
    ratio = None
    if min(len(lbn), len(dnn)) >= FEWEST_TRIALS and np.ptp(lbn) and np.ptp(dnn):
        error = math.sqrt(sum(1 / (2 * len(trials) - 2) for trials in (lbn, dnn)))
        ratio = Estimate(math.log(np.std(dnn, ddof=1) / np.std(lbn, ddof=1)), error)
    statement = f"The LBN's search runs scatter less than DNN low's in {ORDERINGS[ordering]}"
    quantity = "ln of the spreads' ratio"
    return Claim(PANELS[ordering], statement, quantity, None, ratio, verdict(ratio, low=0))


def _correlation_claims(study: StudyResults) -> Iterator[Claim]:
    lbn = _find(study, LBN, "gen")
    slots = study.metadata("gen")["slots"] if lbn else []
    seeds = [lbn.inspection(index) for index in range(len(lbn.runs))] if lbn else []
    for kind, first, second, paper in CORRELATIONS:
        together = paper > 0
        ours, outcome = None, verdict(None)
        if first in slots and second in slots:
            weights = np.hstack([seed[f"{kind}_weights"] for seed in seeds])
            value = float(correlations(weights)[slots.index(first), slots.index(second)])
            if weights.shape[1] > 3 and abs(value) < 1:
                # Fisher's transformation makes a correlation's uncertainty Gaussian.
                fisher = Estimate(math.atanh(value), 1 / math.sqrt(weights.shape[1] - 3))
                ours = Estimate(value, (1 - value**2) * fisher.error)
                weak = math.atanh(WEAK_CORRELATION)
                outcome = verdict(fisher, low=0) if together else verdict(fisher, high=weak)
        statement = (
            f"The {'particles' if kind == 'particle' else 'rest frames'} "
            + ("combine" if together else "rarely combine")
            + f" {first} with {second}"
        )
        yield Claim("Figure 7", statement, "correlation", paper, ours, outcome)
