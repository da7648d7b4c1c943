"""A user's own study, from datasets to the report: padding, negative weights and awkward labels."""

import json
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from analysis.toy_study import write_datasets

from decayflow.analysis.results import StudyResults
from decayflow.analysis.sensitivity import tabulate
from decayflow.config.load import load_config
from decayflow.figures.catalogue import FAMILIES, families_of
from decayflow.files import read_json
from decayflow.jobs import (
    Job,
    choose_training,
    draw_figures,
    draw_scan,
    export_model,
    fit_scores,
    measure_trainings,
    train_model,
    write_report,
    write_tables,
)
from decayflow.training.plan import contests, trainings

LABEL = r"<script>alert(1)</script> $\nosuch{$"
SMALL = {"epochs": 2, "batch_size": 64, "width": 8, "optimizer": "adam", "learning_rate": 0.01}
RAW = {
    "run": "own",
    "processes": {
        "hh": {"files": "a", "tree": "[H -> b1 b2] [H -> b3 b4]", "label": LABEL},
        "qcd": {"files": "b", "tree": "b1 b2 b3 b4", "label": "_qcd"},
        "other": {"files": "c"},
    },
    "studies": {
        "own": {
            "signal": "hh",
            "backgrounds": ["qcd", "other"],
            "objects": ["jet"] * 5,
            "models": {
                "lbn": {
                    "settings": SMALL | {"combinations": 3, "frames": 2, "boost_mode": "product"}
                },
                "gnn": {"alpha": [0, 1], "settings": SMALL | {"shared_blocks": 1}},
                "transformer": {"settings": SMALL, "train_fractions": 0.5},
                "bdt": {
                    "settings": {"trees": 10, "objective": "logistic", "learning_rate": 0.3},
                    "search": {"space": {"depth": [1, 5]}},
                    "train_fractions": 0.5,
                },
            },
        }
    },
}
STUDY = {"views": ["pt"], "labels": {"lbn": "LBN", "gnn": "GNN", "transformer": "T", "bdt": LABEL}}


def run(adapter, inputs, outputs, **params):
    adapter.main(Job(params, list(inputs), list(outputs), 1))


def captions(folder, family):
    return folder / "captions" / f"{family}.json"


@pytest.fixture(scope="module")
def config():
    return load_config(RAW)


@pytest.fixture(scope="module")
def folder(config, tmp_path_factory):
    folder = tmp_path_factory.mktemp("résultats 1") / "own"
    write_datasets(folder, config, "own", 600, padded=True)
    jobs = trainings(config.studies["own"])
    summaries = {job["name"]: folder / "trainings" / job["name"] / "summary.json" for job in jobs}
    for job in jobs:
        inputs = [folder / "datasets/pt.parquet"]
        if rivals := contests(jobs).get(job["contest"]):
            inputs.append(folder / "winners" / f"{job['contest']}.json")
            run(choose_training, [summaries[name] for name in rivals], inputs[1:])
        summaries[job["name"]].parent.mkdir(parents=True)
        run(train_model, inputs, [summaries[job["name"]]], training=job)
    run(measure_trainings, summaries.values(), [folder / "metrics.csv"])
    for family in families_of(config, "own"):
        run(draw_figures, [], [captions(folder, family)], family=family, study=STUDY)
    for family in ("performance", "transformer"):
        run(write_tables, [], [captions(folder, family)], family=family, study=STUDY)
    outputs = [captions(folder, "sensitivity"), folder / "workspaces"]
    run(fit_scores, [], outputs, study=STUDY, luminosity_fb=10, uncertainty=0.1)
    return folder


def test_each_family_draws_the_figures_that_its_rule_declares(config, folder):
    assert families_of(config, "own") == list(FAMILIES)
    for family, names in FAMILIES.items():
        assert [figure["name"] for figure in read_json(captions(folder, family))] == names
        for name in names:
            assert (folder / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")


def test_a_study_without_trees_or_networks_gets_only_the_general_figures():
    processes = {name: {"files": "a"} for name in RAW["processes"]}
    studies = {"own": RAW["studies"]["own"] | {"models": {"bdt": {}}}}
    config = load_config(RAW | {"processes": processes, "studies": studies})
    assert families_of(config, "own") == ["inputs", "roc", "learning_curves"]


def test_trials_stay_on_validation_events_and_their_winner_is_trained(folder):
    bdt = pd.read_csv(folder / "metrics.csv").query("model == 'bdt'")
    trials, [final] = bdt.query("stage == 'search'"), bdt.query("stage == 'final'").itertuples()
    assert set(trials.split) == {"validation"}
    assert list(trials.chosen) == list(trials.auc == trials.auc.max())
    assert final.settings == trials.query("chosen").settings.item()
    assert final.split == "test"
    assert final.auc > 0.5 + 5 * final.auc_error


def test_the_transformer_is_compared_with_the_best_rival_on_validation_events(folder):
    finals = pd.read_csv(folder / "metrics.csv").query("stage == 'final'")
    rival = finals.query("model != 'transformer'").nlargest(1, "validation_auc")
    gains = pd.read_csv(folder / "tables/gains.csv")
    assert list(gains["Gain from"]) == ["Architecture", "Fewer events"]
    lead = finals.query("model == 'transformer'").auc.item() - rival.auc.item()
    assert gains["Lead in AUC"][0] == pytest.approx(lead, abs=1e-6)
    rates = pd.read_csv(folder / "tables/assignments.csv").query("Process == 'hh'")
    assert list(rates.Jets) == ["all", "4", "5"]
    assert list(rates["Complete events"] > 50) == [True] * 3
    assert rates["Complete events"].sum() == 2 * 150


def test_another_process_draws_the_same_bytes_without_torch(folder):
    files = [folder / f"figures/roc.{kind}" for kind in ("png", "pdf")]
    before = [file.read_bytes() for file in files]
    for file in files:
        file.unlink()
    code = (
        "import json, sys; from pathlib import Path; from decayflow.jobs import Job, draw_figures\n"
        "draw_figures.main(Job(json.loads(sys.argv[1]), [], [Path(sys.argv[2])], 1))\n"
        "assert 'torch' not in sys.modules"
    )
    params = json.dumps({"family": "roc", "study": STUDY})
    subprocess.run([sys.executable, "-c", code, params, captions(folder, "roc")], check=True)
    assert [file.read_bytes() for file in files] == before


def test_the_workspace_holds_each_processes_expected_events(folder):
    [channel] = read_json(folder / "workspaces/bdt-low-pt.json")["channels"]
    totals = {sample["name"]: sum(sample["data"]) for sample in channel["samples"]}
    assert totals == pytest.approx(dict.fromkeys(["hh", "qcd", "other"], 0.8 * 1000 * 10))


def test_without_a_cross_section_the_table_says_why(folder, monkeypatch):
    study = StudyResults(folder, **STUDY)
    metadata = study.metadata()
    metadata["processes"]["other"]["cross_section_pb"] = None
    monkeypatch.setattr(study, "metadata", lambda: metadata)
    table, workspaces = tabulate(study, 10, 0.1)
    assert "other state no cross section" in table.caption
    assert (table.rows, workspaces) == ([], {})


def test_export_copies_the_chosen_model(folder):
    source, target = folder / "trainings/bdt-low-pt-seed1", folder / "models/bdt-low-pt"
    winner = folder / "winners/bdt-low-pt-final.json"
    run(choose_training, [source / "summary.json"], [winner])
    run(export_model, [winner], [target])
    assert (target / "model.ubj").read_bytes() == (source / "model.ubj").read_bytes()


class Page(HTMLParser):
    def __init__(self, path: Path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def test_the_report_is_self_contained_and_shows_a_users_text_as_text(folder):
    scan = captions(folder.with_name("scan"), "scan")
    metrics = [folder / "metrics.csv"] * 2
    run(draw_scan, metrics, [scan], parameter="mass", values=[2, 1], study=STUDY)
    inputs = [scan, *sorted(folder.glob("captions/*.json")), folder / "datasets/pt.parquet"]
    report, summary = folder.with_name("report.html"), folder.with_name("summary.txt")
    run(write_report, inputs, [report, summary], scale="smoke", titles={"scan": "", "own": LABEL})

    page = Page(report)
    images = [attributes["src"] for tag, attributes in page.tags if tag == "img"]
    assert len(images) == sum(map(len, FAMILIES.values())) + 1
    assert all(source.startswith("data:image/png") for source in images)
    assert not {"script", "link", "b"} & {tag for tag, _ in page.tags}
    assert LABEL in page.text
    assert "<b>line two</b>" in page.text
    lbn = pd.read_csv(folder / "metrics.csv").query("model == 'lbn'")
    assert f"{lbn.auc.item():.3f} ± {lbn.auc_error.item():.3f}" in summary.read_text("utf-8")
