"""The claims, on scores of known quality in place of trainings."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from decayflow.analysis import decay_aware_paper, lbn_paper
from decayflow.analysis.metrics import metrics_table
from decayflow.analysis.results import StudyResults
from decayflow.analysis.verdicts import CONFIRMED, CONTRADICTED, UNRESOLVED
from decayflow.files import write_json


def study_of(folder: Path, reproduces: str, shifts: dict, n_train: int = 1000) -> StudyResults:
    """`shifts`: (experiment, inputs, α[, more]) to the signal's (validation, test) shift."""
    random = np.random.default_rng(0)
    label = np.arange(20_000) % 2
    split = np.repeat(["validation", "test"], 10_000)
    trainings = []
    for (experiment, inputs, alpha, *more), shift in shifts.items():
        name = f"{experiment}-{inputs}-{alpha}-{len(trainings)}"
        trainings.append(folder / "trainings" / name)
        summary = {
            **{"name": name, "configuration": name, "variant": f"{experiment}-{inputs}"},
            **{"experiment": experiment, "model": experiment, "inputs": inputs, "ordering": "pt"},
            **{"alpha": alpha, "edge_labels": "decay", "stage": "final", "train_fraction": 1},
            **{"report_test": True, "settings": {}, "n_train": n_train, "validation_auc": shift[0]},
        }
        write_json(trainings[-1] / "summary.json", summary | dict(more))
        score = random.normal(label * np.repeat(shift, 10_000))
        table = pd.DataFrame({"label": label, "split": split, "score": score, "weight": 1.0})
        table.to_parquet(trainings[-1] / "scores.parquet")
    metrics_table(trainings).to_csv(folder / "metrics.csv", index=False)
    return StudyResults(folder, ["pt"], reproduces, {key[0]: key[0] for key in shifts})


def verdict_on(table, words):
    [row] = [row for row in table.rows if words in row[1]]
    return row[-1]


def test_the_lbn_rankings_follow_the_scores(tmp_path):
    shifts = {("lbn", "low"): 1.5, ("dnn", "combined"): 1, ("dnn", "high"): 1, ("dnn", "low"): 1.3}
    study = study_of(tmp_path, "lbn", {(*key, 0): (x, x) for key, x in shifts.items()})
    claims = lbn_paper.claims(study)
    assert verdict_on(claims, "LBN low beats DNN combined in pT") == CONFIRMED
    assert verdict_on(claims, "DNN combined beats DNN high in pT") == UNRESOLVED
    assert verdict_on(claims, "DNN high beats DNN low in pT") == CONTRADICTED
    assert verdict_on(claims, "LBN low beats DNN low in generator") == UNRESOLVED


def test_the_correlation_claims_follow_the_weights(tmp_path, monkeypatch):
    study = study_of(tmp_path, "lbn", {("lbn", "low", 0): (1, 1)})
    [lbn] = study.select()
    lbn.ordering = "gen"
    weights = np.random.default_rng(0).random((8, 40)) ** 3
    weights[1], weights[3] = weights[0] + 0.1 * weights[1], weights[2] + 0.1 * weights[3]
    np.savez(lbn.folders[0] / "inspection.npz", particle_weights=weights, frame_weights=weights)
    slots = ["q1", "q2", "b1", "b2", "b_lep", "lep", "nu", "b_had"]
    monkeypatch.setattr(study, "metadata", lambda view: {"slots": slots})
    claims = lbn_paper.claims(study)
    assert verdict_on(claims, "particles combine q1 with q2") == CONFIRMED
    assert verdict_on(claims, "particles rarely combine b1 with b2") == CONTRADICTED
    assert verdict_on(claims, "particles combine lep with nu") == UNRESOLVED


def test_alpha_is_chosen_on_validation_events_even_if_the_test_events_disagree(tmp_path):
    shifts = {0: (1, 1), 6: (1.4, 0.6), 44: (1.2, 1.6)}
    study = study_of(tmp_path, "decay_2hdm", {("gnn", "low", a): x for a, x in shifts.items()})
    assert [found.alpha for found in study.select(chosen=True)] == [0, 6]
    assert verdict_on(decay_aware_paper.claims(study), "edge task raises") == CONTRADICTED


@pytest.mark.parametrize(
    ("shift", "n_train", "expected"),
    [
        (0.5, 1000, UNRESOLVED),
        (0.5, 10**6, CONTRADICTED),
        (2, 1000, CONTRADICTED),
        (1.16, 1000, CONFIRMED),
    ],
)
def test_few_training_events_excuse_only_a_lower_auc(tmp_path, shift, n_train, expected):
    study = study_of(tmp_path, "decay_2hdm", {("bdt", "low", 0): (shift, shift)}, n_train)
    assert verdict_on(decay_aware_paper.claims(study), "BDT, low-level: the paper's") == expected


def test_a_control_meets_the_true_labels_at_its_own_alpha(tmp_path):
    shifts = {("gnn", "low", 6): (2, 2), ("gnn", "low", 44): (1, 1)}
    shifts["gnn", "low", 44, ("edge_labels", "class")] = (1.5, 1.5)
    claims = decay_aware_paper.claims(study_of(tmp_path, "decay_2hdm", shifts))
    assert verdict_on(claims, "only the event's class") == CONTRADICTED


def test_table_1_extrapolates_and_takes_the_matched_studys_rows(tmp_path):
    def shift_for(auc):
        return (2**0.5 * norm.ppf(auc),) * 2

    def smaller(events):
        return "bdt", "low", 0, ("stage", "size"), ("train_fraction", events), ("n_train", events)

    aucs = {("bdt", "low", 0): 0.75, smaller(100): 0.55, smaller(1000): 0.7}
    shifts = {key: shift_for(auc) for key, auc in aucs.items()}
    study = study_of(tmp_path / "all", "decay_2hdm", shifts, n_train=10_000)
    study_of(tmp_path / "matched", None, {("bdt", "combined", 0): shift_for(0.95)})
    assert "Truth match required" not in decay_aware_paper.table_1(study).columns
    study.matched_study = "matched"
    table = decay_aware_paper.table_1(study)
    cells = {row[0]: dict(zip(table.columns, row, strict=True)) for row in table.rows}
    low, with_masses = cells["BDT, low-level"], cells["BDT, with the masses"]
    extrapolated, measured = low["Extrapolated"], low["Ours, authors' recipe"]
    assert extrapolated.value == pytest.approx(0.85, abs=3 * extrapolated.error)
    # Three times one independent score, less twice another.
    assert extrapolated.error == pytest.approx(13**0.5 * measured.error, rel=0.1)
    assert with_masses["Truth match required"].value == pytest.approx(0.95, abs=0.01)
    assert low["Truth match required"] is None
