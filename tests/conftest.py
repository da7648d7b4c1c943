import json
import os
from pathlib import Path

import pytest

from decayflow.config.load import load_config, read_yaml
from decayflow.files import make_once
from decayflow.generation.install import install_generators
from decayflow.generation.layout import Layout
from decayflow.generation.madgraph import build_gridpack
from decayflow.generation.samples import Store
from decayflow.generation.toolchain import Toolchain

ROOT = Path(__file__).parents[1]


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the slow tests")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason="needs --slow"))


@pytest.fixture
def raw_config(monkeypatch):
    """config.yaml as plain data with nothing shared, to change and then load from the checkout."""
    monkeypatch.chdir(ROOT)
    return json.loads(json.dumps(read_yaml(ROOT / "config.yaml")))


@pytest.fixture(scope="session")
def default_store():
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        return Store(load_config(read_yaml(ROOT / "config.yaml")))


@pytest.fixture(scope="session")
def tools(default_store):
    """The real generators, installed in the user's cache if they are not there yet."""
    store = default_store
    make_once(store.marker, lambda: install_generators(store.pins, store.tools, store.marker))
    return Toolchain(store.tools)


@pytest.fixture(scope="session")
def public_data():
    if "DECAYFLOW_PUBLIC_DATA" not in os.environ:
        pytest.skip("DECAYFLOW_PUBLIC_DATA is not set")
    return Path(os.environ["DECAYFLOW_PUBLIC_DATA"]).resolve()


@pytest.fixture(scope="session")
def tth_gridpack(default_store, tools):
    """From the user's store, where it is built if it is not there yet."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        path, (card, model) = (
            Path(Layout(default_store).gridpack("tth")),
            default_store.gridpack("tth"),
        )
    make_once(path, lambda: build_gridpack(card, model, tools, path, threads=2))
    return path
