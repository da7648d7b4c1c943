import subprocess
import sys

import pytest
from pydantic import TypeAdapter, ValidationError

from decayflow.errors import InputError
from decayflow.models.settings import SETTINGS, settings_class
from decayflow.training.source_files import source_files


def test_settings_import_no_heavy_library():
    program = "import sys, decayflow.models.settings, decayflow.training; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"torch", "numpy", "pydantic"} & set(modules)


@pytest.mark.parametrize("model", ["mlp", "gnn"])
def test_the_decay_aware_models_train_as_in_their_paper(model):
    settings = SETTINGS[model]()
    schedule = settings.learning_rate, settings.final_learning_rate
    assert (settings.optimizer, settings.batch_size, schedule) == ("sgd", 2048, (0.01, 0.0001))


@pytest.mark.parametrize(("given", "read"), [(True, "on"), (False, "off"), ("auto", "auto")])
def test_yaml_booleans_are_on_and_off(given, read):
    assert TypeAdapter(SETTINGS["mlp"]).validate_python({"compile": given}).compile == read


@pytest.mark.parametrize(
    ("model", "given"),
    [
        ("gnn", {"heads": 3}),
        ("gnn", {"convolution_arguments": {"dropout": 0.1}}),
        ("lbn", {"features": ["mass"]}),
        ("lbn", {"frames": 3}),
        ("dnn", {"optimizer": "lion"}),
        ("dnn", {"learning_rate": float("nan")}),
        ("mlp", {"layers": 0}),
        ("mlp", {"depth": 3}),
        ("bdt", {"subsample": 0}),
        ("my.net:Net", {"batch_size": 1}),
    ],
)
def test_a_bad_setting_is_named(model, given):
    with pytest.raises(ValidationError, match=next(iter(given))):
        TypeAdapter(settings_class(model)).validate_python(given)


def test_an_unknown_model_lists_the_known():
    with pytest.raises(InputError, match="lbn, dnn, mlp, gnn, transformer, lgatr, bdt"):
        settings_class("cnn")


@pytest.mark.parametrize("model", SETTINGS)
def test_a_models_own_files_belong_to_no_other(model):
    files = set(source_files(model))
    assert all(path.is_file() for path in files)
    own = {path for path in files if path.parent.name == model}
    assert {"settings.py"} < {path.name for path in own}
    assert not any(own & set(source_files(other)) for other in SETTINGS if other != model)


def test_a_users_module_is_found_without_running_it(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    for name in ("__init__.py", "net.py"):
        (tmp_path / "mine" / name).write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert tmp_path / "mine" / "net.py" in source_files("mine.net:Net")
    with pytest.raises(InputError, match=r"no module mine\.other"):
        source_files("mine.other:Net")
