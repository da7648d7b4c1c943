import numpy as np
import onnxruntime
import pytest
from training import toy

from decayflow.errors import InputError
from decayflow.models.archive import read_archive, write_archive
from decayflow.models.export import export_onnx
from decayflow.models.lbn.settings import PAIR_FEATURES, SINGLE_FEATURES
from decayflow.models.saved import load_model
from decayflow.training.run import train

OWN = "training.toy:Linear"
CONTENT = toy.columns(padded=True)


def trained(folder, job, variables=("ht", "noise")):
    train(job, toy.write_dataset(folder / "data.parquet", CONTENT, variables), folder, 1)
    return next(folder.glob("model.*"))


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("job", "variables"),
    [
        (toy.job("lbn"), ()),
        (toy.job("dnn", inputs="combined"), ("ht", "noise")),
        (toy.job("mlp", inputs="all_jets"), ("ht", "noise")),
        (toy.job("gnn", alpha=1.0), ("ht", "noise")),
        (toy.job("transformer", inputs="all_jets"), ("ht", "noise")),
        (toy.job(OWN), ("ht", "noise")),
        slow(toy.job("lgatr"), ()),
        slow(toy.job("dnn", inputs="high"), ("ht", "noise")),
        *(
            slow(toy.job("gnn", {"convolution": name}, inputs="all_jets"), ("ht", "noise"))
            for name in ("GATConv", "GCNConv", "EdgeConv")
        ),
        slow(
            toy.job(
                "lbn",
                {"boost_mode": "combinations", "features": [*SINGLE_FEATURES, *PAIR_FEATURES]},
                inputs="all_jets",
            ),
            ("ht", "noise"),
        ),
    ],
)
def test_onnxruntime_agrees_with_torch(tmp_path, job, variables):
    path = trained(tmp_path, job, variables)
    export_onnx(path, tmp_path / "exported.onnx", trust=OWN)
    session = onnxruntime.InferenceSession(tmp_path / "exported.onnx")
    p4, kind, values = toy.raw_inputs(CONTENT)
    # Momenta along the axes are where implementations of atan2 differ.
    p4[:4, 0] = [[50, -30, 0, 40], [50, 0, 30, 40], [50, 0, -30, 40], [50, 0, 0, 50]]
    for events in (1, len(p4)):
        inputs = {"p4": p4, "kind": kind, "variables": values[:, : len(variables)]}
        inputs = {name: array[:events] for name, array in inputs.items()}
        expected = load_model(path, trust=OWN).score(**inputs)
        np.testing.assert_allclose(session.run(["score"], inputs)[0], expected, atol=1e-4)


@pytest.mark.parametrize("trust", [None, "training.toy:Other"])
def test_a_users_class_must_be_trusted_by_name(tmp_path, trust):
    with pytest.raises(InputError, match=f"set trust to {OWN}"):
        load_model(trained(tmp_path, toy.job(OWN)), trust)


def test_pickled_arrays_are_refused(tmp_path):
    np.savez(tmp_path / "model.npz", decayflow=np.array([{}], dtype=object))
    with pytest.raises(InputError, match="allow_pickle"):
        load_model(tmp_path / "model.npz")


@pytest.mark.parametrize("model", ["mlp", "bdt"])
@pytest.mark.parametrize("kept", [0, 500])
def test_a_truncated_file_is_named(tmp_path, model, kept):
    path = trained(tmp_path, toy.job(model))
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=f"{path.name}: cannot be read"):
        load_model(path)


def test_a_newer_format_is_refused(tmp_path):
    path = trained(tmp_path, toy.job("mlp"))
    arrays, metadata = read_archive(path)
    write_archive(path, arrays, {**metadata, "format_version": 99})
    with pytest.raises(InputError, match="newer decayflow"):
        load_model(path)


def test_bad_events_and_trees_for_onnx_are_refused(tmp_path):
    path = trained(tmp_path, toy.job("bdt"))
    p4, kind, variables = toy.raw_inputs(CONTENT)
    with pytest.raises(InputError, match=r"p4 has shape \(180, 5, 4\), not \(180, 6, 4\)"):
        load_model(path).score(p4[:, :5], kind, variables)
    with pytest.raises(InputError, match="p4 is NaN"):
        load_model(path).score(p4 * np.nan, kind, variables)
    with pytest.raises(InputError, match="only networks"):
        export_onnx(path, tmp_path / "exported.onnx")
