"""The real chain, from cards to report."""

import io
import math
import subprocess
import sys

import awkward as ak
import numpy as np
import pandas as pd
import pytest

from decayflow.api import load_arrays
from decayflow.tables import read_metadata

STUDIES = ("lbn", "decay_2hdm", "decay_zprime")


def dataset(smoke, study, view="pt"):
    return load_arrays(smoke.results / study / f"datasets/{view}.parquet")


@pytest.mark.parametrize(
    ("study", "process", "efficiency", "error"),
    [
        ("lbn", "tth", 0.049, 0.002),
        ("lbn", "ttbb", 0.030, 0.001),
        ("decay_2hdm", "ttbar", 0.145, 0.003),
        ("decay_2hdm", "two_hdm", 0.144, 0.003),
        ("decay_zprime", "zprime", 0.176, 0.004),
    ],
)
def test_efficiencies_are_those_of_the_stock_chain(smoke, study, process, efficiency, error):
    flow = pd.read_csv(smoke.results / study / "cutflow.csv").query("process == @process")
    assert flow.events.is_monotonic_decreasing
    generated, selected = flow.events.iloc[[0, -1]]
    ours = math.sqrt(efficiency * (1 - efficiency) / generated)
    assert selected / generated == pytest.approx(efficiency, abs=3 * math.hypot(error, ours))
    events = dataset(smoke, study)
    assert ak.sum(events.weight[events.process == process]) == pytest.approx(
        flow.sum_weights.iloc[-1]
    )


def test_matched_jets_make_the_resonances(smoke):
    events = dataset(smoke, "lbn", "gen")
    slots = read_metadata(smoke.results / "lbn/datasets/gen.parquet", "dataset")["slots"]

    def median_mass(*roles, label=1):
        return np.median(
            ak.sum(
                events.p4[events.label == label][:, [slots.index(r) for r in roles]], axis=1
            ).mass
        )

    assert 70 < median_mass("q1", "q2") < 90
    assert 100 < median_mass("b1", "b2") < 130
    assert 150 < median_mass("b_had", "q1", "q2", label=0) < 185
    assert median_mass("lep", "nu") == pytest.approx(80.4)
    assert ak.all(events.p4[:, slots.index("b1")].pt >= events.p4[:, slots.index("b2")].pt)


def test_the_new_particles_have_their_masses_and_both_trees(smoke):
    for study, process, mass in (("decay_2hdm", "two_hdm", 425), ("decay_zprime", "zprime", 1000)):
        events = ak.from_parquet(smoke.results / study / f"selected/{process}.parquet")
        total = [ak.sum(events.partons[name], axis=1) for name in ("E", "px", "py", "pz")]
        # The partons lack what their parents radiated.
        assert (
            0.9 * mass
            < np.median(np.sqrt(total[0] ** 2 - sum(p**2 for p in total[1:])))
            < 1.01 * mass
        )
        assert set(events.partons.pid[abs(events.partons.pid) > 10][:, 0].to_list()) == {
            11,
            -11,
            13,
            -13,
        }
    cascade = dataset(smoke, "decay_2hdm")
    assert 0.35 < ak.mean(cascade.tree[cascade.label == 1]) < 0.65


def test_every_model_is_trained_and_the_run_ends_with_the_table(smoke):
    metrics = {study: pd.read_csv(smoke.results / study / "metrics.csv") for study in STUDIES}
    assert set(pd.concat(metrics).model) == {"lbn", "dnn", "gnn", "mlp", "bdt", "transformer"}
    assert pd.concat(metrics).query("stage == 'final'").auc_error.between(0.005, 0.15).all()
    best = metrics["decay_zprime"].query("model == 'bdt'").nlargest(1, "validation_auc").iloc[0]
    assert best.auc - 3 * best.auc_error > 0.5
    assert f"{best.auc:.3f}" in smoke.output.rpartition("steps (100%) done")[2]
    assert f"Report: {smoke.results / 'report.html'}" in smoke.output


def test_figures_and_report(smoke):
    for study in STUDIES:
        pictures = list((smoke.results / study / "figures").glob("*.png"))
        assert "roc" in {path.stem for path in pictures}
        assert all(path.with_suffix(".pdf").read_bytes().startswith(b"%PDF") for path in pictures)
    report = (smoke.results / "report.html").read_text(encoding="utf-8")
    assert report.count("data:image/") >= len(list(smoke.results.glob("*/figures/*.png"))) > 15
    assert "generate g g &gt; t t~ h" in report


@pytest.mark.parametrize("model", ["bdt", "gnn", "transformer-all_jets"])
def test_predict_repeats_the_scores_of_the_training(smoke, model):
    training = next((smoke.results / "decay_zprime/trainings").glob(f"{model}*"))
    chunk = next(smoke.store.glob("chunks/zprime-*/0000.parquet"))
    command = [sys.executable, "-m", "decayflow", "predict", training, chunk]
    scored = pd.read_csv(io.BytesIO(subprocess.check_output(command)), dtype={"event_id": "uint64"})
    both = (
        pd.read_parquet(training / "scores.parquet")
        .query("label == 1")
        .merge(scored, on="event_id")
    )
    assert len(both) > 20
    assert both.score_x.to_numpy() == pytest.approx(both.score_y.to_numpy(), abs=1e-5)
    assert (pd.read_parquet(chunk).event_id[scored.entry].to_numpy() == scored.event_id).all()
    if model.startswith("transformer"):
        jets = scored[["b_lep", "b_had", "q1", "q2"]]
        assert (jets.nunique(axis=1) == 4).all()
        assert jets.stack().str.fullmatch("jet[1-8]").all()
        assert set(scored.lep) == {"lepton1"}


def test_each_resonance_of_the_signal_is_looked_for_in_the_lbn(smoke):
    table = pd.read_csv(smoke.results / "lbn/tables/resonances.csv")
    assert "".join(name[0] for name in table.Resonance[::2]) == "tWtWH"
    assert list(table.Sets[::2]) == [56, 28, 56, 28, 28]


def test_estimate_survives_a_process_that_no_stored_event_passes(smoke):
    rare = {"run": ["lbn"], "studies": {"lbn": {"selection": {"jets": {"pt": 3000}}}}}
    assert smoke.run("estimate", overlay=rare).count("which selects none") == 2
