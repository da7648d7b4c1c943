"""`publish`, on a finished run."""

import re
import shutil

import pandas as pd
import pytest

from decayflow.files import read_json, write_json
from decayflow.tables import read_metadata


@pytest.fixture(scope="module")
def published(smoke):
    target = smoke.folder / "results/published"
    smoke.run("publish")
    yield target
    shutil.rmtree(target)


def test_the_copy_holds_the_results_and_no_events_or_paths(smoke, published):
    files = [path for path in published.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {
        ".csv",
        ".tex",
        ".png",
        ".pdf",
        ".json",
        ".html",
        ".txt",
    }
    for pattern in ("*/metrics.csv", "*/cutflow.csv", "*/figures/*", "*/tables/*"):
        originals = list(smoke.results.glob(pattern))
        assert len(originals) >= 3
        for original in originals:
            copy = published / original.relative_to(smoke.results)
            assert copy.read_bytes() == original.read_bytes()
    home = str(smoke.folder.parents[1]).encode()
    assert [path for path in files if home in path.read_bytes()] == []
    shown = re.findall(r'<img src="([^"]+)"', (published / "report.html").read_text("utf-8"))
    assert {published / name for name in shown} == set(published.glob("*/figures/*.png"))


def test_the_cost_is_that_of_the_chunks_and_trainings(smoke, published):
    cost = pd.read_csv(published / "lbn/tables/cost.csv", index_col="Step")["Core-minutes"]
    chunks = smoke.store.glob("chunks/tth-*/0*.parquet")
    spent = sorted((c, read_metadata(c, "chunk")["provenance"]["core_seconds"]) for c in chunks)
    assert spent[0][1] <= 60 * cost["Simulating tth"] <= sum(s for _, s in spent) + 1e-3
    summaries = smoke.results.glob("lbn/trainings/dnn-*/summary.json")
    assert 60 * cost["Training dnn"] == pytest.approx(
        sum(read_json(s)["seconds"] for s in summaries)
    )


def test_a_study_is_replaced_whole_and_one_that_is_not_in_the_run_stays(smoke, published):
    shutil.copytree(published / "lbn", published / "earlier")
    earlier = read_json(published / "earlier/section.json")
    earlier["section"]["name"] = "earlier"
    write_json(published / "earlier/section.json", earlier)
    (published / "lbn/figures/stale.png").touch()
    smoke.run("publish")
    assert not (published / "lbn/figures/stale.png").exists()
    assert 'src="earlier/figures/roc.png"' in (published / "report.html").read_text("utf-8")

    (published / "lbn/metrics.csv").write_text("precious")
    section = published / "lbn/section.json"
    section.write_text(section.read_text("utf-8").replace("DNN high", "From an overlay"), "utf-8")
    assert "this run lacks: From an overlay" in smoke.run("publish", succeeds=False)
    section.unlink()
    write_json(published / "earlier/section.json", earlier | {"scale": "reference"})
    assert "holds results of scale reference" in smoke.run("publish", succeeds=False)
    assert (published / "lbn/metrics.csv").read_text() == "precious"
