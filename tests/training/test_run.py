import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from training import toy

from decayflow.errors import InputError
from decayflow.files import read_json
from decayflow.models.saved import load_model
from decayflow.training import checkpoint
from decayflow.training.auc import weighted_auc
from decayflow.training.run import train

OWN = "training.toy:Linear"


@pytest.fixture
def run(tmp_path):
    """Trains a job, and returns its folder."""

    def run(job, content=None, name="out"):
        dataset = toy.write_dataset(tmp_path / "data.parquet", content or toy.columns())
        train(job, dataset, tmp_path / name, threads=1)
        return tmp_path / name

    return run


def scores(folder, split):
    return pd.read_parquet(folder / "scores.parquet").query("split == @split")


@pytest.mark.parametrize(
    ("model", "inputs"),
    [(model, inputs) for model in toy.SETTINGS for inputs in ("low", "all_jets")]
    + [("dnn", "high"), ("bdt", "high"), ("lbn", "combined")],
)
def test_a_model_learns_and_its_file_gives_its_scores(run, model, inputs):
    content = toy.columns(padded=inputs == "all_jets")
    folder = run(toy.job(model, inputs=inputs, note="kept"), content)

    summary = read_json(folder / "summary.json")
    curves = pd.read_csv(folder / "curves.csv")
    validation, test = scores(folder, "validation"), scores(folder, "test")
    assert (summary["n_train"], summary["note"]) == (540, "kept")
    assert roc_auc_score(test.label, test.score) > 0.8
    assert summary["best_epoch"] == curves.epoch[curves.validation_auc.idxmax()]
    kept = weighted_auc(validation.label, validation.score, validation.weight)
    assert kept == pytest.approx(summary["validation_auc"], abs=1e-9)
    assert list(test.event_id) == list(content["event_id"][content["split"] == "test"])

    saved = load_model(folder / ("model.ubj" if model == "bdt" else "model.npz"), trust=OWN)
    assert saved.metadata["dataset"]["recipe"] == {"objects": "toy"}
    inputs = toy.raw_inputs(content)
    np.testing.assert_allclose(saved.score(*inputs), test.score, atol=1e-6)
    assert saved.score(*(array[:0] for array in inputs)).shape == (0,)
    assert not list(folder.glob(".*"))


@pytest.mark.parametrize("model", ["gnn", "bdt"])
def test_test_events_decide_nothing(run, model):
    content = toy.columns()
    first = run(toy.job(model, inputs="combined"), content, "first")
    test = content["split"] == "test"
    content["ht"][test] *= 9
    content["label"][test] ^= 1
    second = run(toy.job(model, inputs="combined"), content, "second")
    assert scores(first, "validation").equals(scores(second, "validation"))


def test_a_search_job_reports_no_test_events(run):
    folder = run(toy.job("lbn", report_test=False))
    assert scores(folder, "test").empty
    assert not np.load(folder / "inspection.npz").files


@pytest.mark.parametrize("model", ["mlp", "bdt"])
def test_negative_weights_cancel_events(run, model):
    content = toy.columns(3000)
    # Where noise > 0 the background cancels itself, so only signal is left there.
    cancelled = (content["label"] == 0) & (content["noise"] > 0)
    content["weight"] = np.where(cancelled & (np.arange(3000) % 2 == 0), -1.0, 1.0)
    content["ht"][:] = 1
    test = scores(run(toy.job(model, inputs="high"), content), "test")
    noise = content["noise"][content["split"] == "test"]
    # With the weights' absolute values, both sides would score alike.
    assert test.score[noise > 0.3].mean() > 0.65
    assert test.score[noise < -0.3].mean() == pytest.approx(1 / 3, abs=0.1)


def test_negative_weights_do_not_make_squared_error_trees_explode(run):
    content = toy.columns(3000)
    content["weight"] = np.where(np.arange(3000) % 10 == 0, -1.0, 1.0)
    settings = {"objective": "squared_error", "learning_rate": 1.0, "trees": 100, "depth": 5}
    curves = pd.read_csv(run(toy.job("bdt", settings), content) / "curves.csv")
    assert curves.validation_loss.abs().max() < 100


def test_the_edge_task_is_learnt_from_decay_labels_only(run):
    decay = run(toy.job("gnn", {"epochs": 8}, alpha=5.0), name="decay")
    random = run(toy.job("gnn", alpha=5.0, edge_labels="random"), name="random")
    assert read_json(decay / "summary.json")["edge_auc"] > 0.8
    assert read_json(random / "summary.json")["edge_auc"] == pytest.approx(0.5, abs=0.03)
    with np.load(decay / "inspection.npz") as inspection:
        assert inspection["attention"].shape == (180, 3, 6, 6)
        np.testing.assert_allclose(inspection["attention"].sum(-1), 1, atol=5e-3)
        np.testing.assert_allclose(inspection["edge_probability"].sum(-1), 1, atol=5e-3)
        assert inspection["edge_probability"].mean(0).argmax(-1)[0, 4] == 5


def test_lbn_inspection_holds_the_weights_that_made_its_particles(run):
    content = toy.columns()
    folder = run(toy.job("lbn", {"boost_mode": "product", "frames": 2}), content)
    with np.load(folder / "inspection.npz") as inspection:
        p4 = content["p4"][np.isin(content["event_id"], inspection["event_id"])]
        weights = inspection["particle_weights"][:, inspection["particle_index"]]
        assert inspection["frame_weights"].shape == (6, 2)
        combined = np.einsum("bnc,nm->bmc", p4, weights)
        metric = np.array([1, -1, -1, -1])
        mass2 = inspection["boosted"].astype(float) ** 2 @ metric
        np.testing.assert_allclose(mass2, combined**2 @ metric, rtol=1e-2)


@pytest.mark.parametrize("model", ["mlp", "bdt"])
def test_patience_stops_a_training(run, model):
    length = {"trees": 200} if model == "bdt" else {"epochs": 200}
    folder = run(toy.job(model, {**length, "patience": 2}))
    best = read_json(folder / "summary.json")["best_epoch"]
    assert len(pd.read_csv(folder / "curves.csv")) == best + 2


@pytest.mark.parametrize("model", ["lbn", "gnn"])
def test_bfloat16_trains_as_well_as_float32(run, model):
    aucs = []
    for precision in ("float32", "bfloat16"):
        job = toy.job(model, {"precision": precision}, alpha=float(model == "gnn"))
        summary = read_json(run(job, name=precision) / "summary.json")
        assert summary["precision"] == precision
        aucs.append((summary["validation_auc"], summary["validation_loss"]))
    assert aucs[0] != aucs[1]
    assert aucs[0][0] == pytest.approx(aucs[1][0], abs=0.02)


@pytest.fixture
def interrupt(run, monkeypatch):
    """Runs a job up to the end of its second epoch."""

    def save_and_stop(self, curves, state):
        self.writing = 0
        save(self, curves, state)
        if len(curves) == 2:
            raise KeyboardInterrupt

    def interrupt(job):
        with monkeypatch.context() as patch:
            patch.setattr(checkpoint, "SECONDS_BETWEEN_CHECKPOINTS", 0)
            patch.setattr(checkpoint.Checkpoint, "save", save_and_stop)
            with pytest.raises(KeyboardInterrupt):
                run(job)

    save = checkpoint.Checkpoint.save
    return interrupt


@pytest.mark.parametrize(
    "job",
    [
        toy.job(OWN),
        toy.job("gnn", {"optimizer": "sgd"}, alpha=1.0),
        toy.job("bdt", {"subsample": 0.7}),
    ],
    ids=["adam", "sgd", "trees"],
)
def test_a_resumed_training_gives_the_undisturbed_result(run, interrupt, capsys, job):
    interrupt(job)
    resumed, whole = run(job), run(job, name="whole")
    assert "resuming after epoch 2" in capsys.readouterr().out
    assert (resumed / "curves.csv").read_text() == (whole / "curves.csv").read_text()
    assert scores(resumed, "test").equals(scores(whole, "test"))
    assert not list(resumed.glob(".*"))


@pytest.mark.parametrize("change", ["settings", "data"])
def test_a_checkpoint_of_another_training_is_not_used(run, interrupt, capsys, change):
    interrupt(toy.job("mlp"))
    if change == "data":
        run(toy.job("mlp"), toy.columns(800))
    else:
        run(toy.job("mlp", {"learning_rate": 0.02}))
    assert "resuming" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("column", "rows", "value", "message"),
    [
        ("p4", 0, np.nan, "train split: p4 is NaN or infinite in 1 of 540"),
        ("ht", 3, np.inf, "validation split: variable ht is NaN"),
        ("weight", 0, np.nan, "weight is NaN"),
        ("split", slice(3, None, 5), "train", "validation split: holds no events"),
        ("label", slice(None), 0, "holds no signal events"),
        ("weight", slice(None), -1, "background weights sum to -"),
        ("edge_label", slice(None), -1, "has no edge labels"),
    ],
)
def test_bad_data_is_named(run, tmp_path, column, rows, value, message):
    content = toy.columns()
    content[column][rows] = value
    with pytest.raises(InputError, match=message):
        run(toy.job("gnn", inputs="combined", alpha=1.0), content)
    assert not (tmp_path / "out").exists()


def test_a_trial_that_diverges_ends_with_a_poor_score(run):
    folder = run(toy.job("mlp", {"optimizer": "sgd", "learning_rate": 1e12}, report_test=False))
    validation = scores(folder, "validation")
    auc = read_json(folder / "summary.json")["validation_auc"]
    assert auc == pytest.approx(
        weighted_auc(*validation[["label", "score", "weight"]].T.to_numpy())
    )
    assert auc < 0.8
    assert pd.read_csv(folder / "curves.csv").train_loss.isna().tolist() == [True]


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (toy.job("lbn", inputs="high"), "lbn needs four-momenta"),
        (toy.job("gnn", inputs="high"), "gnn needs four-momenta"),
        (toy.job("mlp", alpha=1.0), "alpha must be 0"),
        (toy.job("bdt", alpha=1.0), "alpha must be 0"),
        (toy.job(OWN, alpha=1.0), "alpha must be 0"),
        (toy.job(OWN, {"arguments": {"depth": 2}}), "depth"),
        (toy.job("training.toy:Missing"), "defines no Missing"),
        (toy.job("training.toy:job"), "not a subclass of torch.nn.Module"),
        (toy.job("mlp", {"optimizer": "sgd", "learning_rate": 1e12}), "diverged in epoch 1"),
        (toy.job("mlp", {"width": 0}), "width must be at least 1"),
        (toy.job("mlp", train_fraction=0), "train_fraction"),
    ],
)
def test_a_bad_job_is_named(run, job, message):
    with pytest.raises(InputError, match=message):
        run(job)


@pytest.mark.parametrize(
    ("model", "unwanted"),
    [
        ("bdt", {"torch"}),
        ("gnn", {"torch._dynamo", "torch_geometric", "numba", "pandas", "xgboost"}),
    ],
)
def test_a_small_job_imports_only_what_it_uses(tmp_path, model, unwanted):
    dataset = toy.write_dataset(tmp_path / "data.parquet", toy.columns())
    program = (
        "import sys; from decayflow.training.run import train;"
        f"train({toy.job(model)}, {str(dataset)!r}, {str(tmp_path)!r}, 1); print(*sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert not unwanted & set(output.split())


@pytest.mark.parametrize(
    "model",
    [
        "gnn",
        "mlp",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("lbn", "transformer", OWN)),
    ],
)
def test_compiling_keeps_the_result(run, model):
    def loss(mode):
        settings = {"compile": mode, "epochs": 2, "optimizer": "sgd"}
        if model == OWN:
            settings["arguments"] = {"dropout": 0}
        job = toy.job(model, settings, alpha=float(model == "gnn"))
        summary = read_json(run(job, name=mode) / "summary.json")
        assert summary["compiled"] == (mode == "on")
        return summary["validation_loss"]

    assert loss("on") == pytest.approx(loss("off"), rel=1e-2)


@pytest.mark.parametrize("model", ["lbn", "gnn"])
def test_a_machine_without_numba_or_a_compiler_still_trains(run, monkeypatch, model):
    monkeypatch.setenv("CXX", "no-such-compiler")
    monkeypatch.setitem(sys.modules, "numba", None)
    summary = read_json(run(toy.job(model, {"compile": "on"})) / "summary.json")
    assert not summary["compiled"]
    assert summary["validation_auc"] > 0.8
