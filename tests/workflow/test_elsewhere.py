"""Clusters, the worked examples, users' files and an installed wheel."""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from projects import ROOT, SMALL, Project

from decayflow.api import load_arrays

RECORD_SUBMISSIONS = """
import json, os, threading, htcondor2
from unittest import mock
from snakemake.cli import main

def submit(description):
    with open("submitted.jsonl", "a") as file:
        print(json.dumps(dict(description)), file=file)
    threading.Timer(5, os._exit, [0]).start()
    return mock.Mock(cluster=lambda: 1)

htcondor2.Schedd = lambda: mock.Mock(submit=submit)
htcondor2.Submit.issue_credentials = lambda self: None
main()
"""


def with_plugin(project, cluster, tmp_path):
    pins = ["-c", ROOT / "envs/requirements.txt", "-r", ROOT / f"envs/requirements-{cluster}.txt"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--prefix", tmp_path / "plugin", *pins],
        check=True,
    )
    (packages,) = tmp_path.glob("plugin/lib/*/site-packages")
    project.environment["PYTHONPATH"] = f"{project.folder}/workflow/src:{packages}"


@pytest.mark.slow
@pytest.mark.skipif(
    os.geteuid() or not shutil.which("slurmctld"), reason="needs root and slurm-wlm"
)
def test_slurm_gives_the_results_of_a_local_run(tmp_path, gridpacks, undisturbed):
    project = Project(tmp_path / "project", gridpacks, store=tmp_path / "store")
    with_plugin(project, "slurm", tmp_path)
    output = project.run(
        *("--profile", "profiles/slurm", "--slurm-status-command", "squeue"),
        *("--slurm-init-seconds-before-status-checks", "3", "--seconds-between-status-checks", "3"),
        program=(ROOT / "tests/cluster/slurm", sys.executable, "-m", "snakemake"),
        overlay=SMALL | {"request_gpus": False},
    )
    assert output.count("has been submitted with SLURM jobid") > 6
    assert "Group job" in output
    assert project.outcome() == undisturbed.outcome()


@pytest.mark.slow
def test_htcondor_submit_descriptions(undisturbed, tmp_path):
    project = Project(tmp_path / "project", store=undisturbed.store)
    with_plugin(project, "htcondor", tmp_path)
    project.run("label", overlay=SMALL)
    overlay = SMALL | {"run": ["decay_zprime", "decay_2hdm"]}
    project.run(
        "--profile",
        "profiles/htcondor",
        program=(sys.executable, "-c", RECORD_SUBMISSIONS),
        overlay=overlay,
    )
    lines = (project.folder / "submitted.jsonl").read_text().splitlines()
    jobs = {
        job["JobBatchName" if "JobBatchName" in job else "batch_name"]
        .strip('"')
        .partition("-")[0]: job
        for job in map(json.loads, lines)
    }
    assert jobs["train_model"]["request_gpus"] == "1"
    assert "request_gpus" not in jobs["simulate_chunk"]
    assert jobs["simulate_chunk"]["request_memory"] == "1500MB"
    assert jobs["simulate_chunk"]["getenv"].lower() == "true"


@pytest.mark.slow
def test_the_dilepton_example(fresh):
    fresh.run("--configfile", "examples/dilepton/config.yaml")
    light, heavy = (
        pd.read_csv(fresh.results / f"dilepton_MZP_{mass}/metrics.csv") for mass in (750, 1500)
    )
    assert 0.6 < light.auc.max() < heavy.auc.max()
    events = load_arrays(fresh.results / "dilepton_MZP_750/datasets/pt.parquet")
    assert set(events.kind[:, -1].to_list()) == {0, 3}
    assert set(map(tuple, events.edge_label[:, 2, :3].to_list())) == {(1, 1, 0)}
    assert (fresh.results / "dilepton/figures/auc_against_parameter.png").exists()


@pytest.mark.slow
def test_the_four_b_example(fresh):
    fresh.run("--configfile", "examples/hh4b/config.yaml")
    assert pd.read_csv(fresh.results / "hh4b/metrics.csv").auc.max() > 0.8
    events = load_arrays(fresh.results / "hh4b/datasets/pt.parquet")
    assert set(events.role[events.label == 1][:, 0].to_list()) == {0}
    assert set(events.edge_label[events.label == 1][:, 0, 1].to_list()) == {1, 3}


def test_a_study_of_existing_files(smoke, tmp_path):
    """Chunks stand in for users' files here; each reader has tests of its own."""
    project = Project(tmp_path / "project")
    files = {
        name: str(smoke.store / f"chunks/{name}-*/0000.parquet")
        for name in ("zprime", "ttbar", "two_hdm")
    }
    study = {
        "signal": "my_zprime",
        "backgrounds": ["my_ttbar", "my_two_hdm"],
        "objects": ["jet", "jet", "met"],
    }
    overlay = {
        "run": ["mine"],
        "processes": {f"my_{name}": {"files": pattern} for name, pattern in files.items()},
        "studies": {"mine": study | {"selection": {"jets": {"min": 2}}, "models": {"bdt": {}}}},
    }
    assert "import_file" in project.planned(overlay=overlay)
    project.run("train", overlay=overlay)
    assert pd.read_csv(project.results / "mine/metrics.csv").auc.max() > 0.7
    assert not list(project.store.glob("gridpacks/*"))


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_decayflow_runs_a_new_project(tmp_path, undisturbed, source):
    """The dependencies are the tests' own; only decayflow is installed anew."""
    pip = [sys.executable, "-m", "pip", "-q"]
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, ROOT], check=True)
        (package,) = tmp_path.glob("*.whl")
    subprocess.run(
        [*pip, "install", "--no-deps", "--target", tmp_path / "site", package], check=True
    )
    environment = {"PYTHONPATH": str(tmp_path / "site")}
    init = [tmp_path / "site/bin/decayflow", "init", tmp_path / "my-analysis"]
    subprocess.run(init, env=os.environ | environment, check=True)

    project = Project(tmp_path / "unused", store=undisturbed.store)
    project.folder, project.environment = tmp_path / "my-analysis", environment
    project.run(overlay=SMALL)
    assert project.outcome() == undisturbed.outcome()


@pytest.mark.slow
def test_pileup_is_simulated_by_its_own_rule(fresh):
    """Delphes is apt to crash in such a run, unless its heap has room."""
    detector = {"card": "cards/delphes/cms_pileup.tcl", "pileup": 10}
    studies = {"decay_zprime": {"events": 100}}
    fresh.run("select", overlay={"run": ["decay_zprime"], "detector": detector, "studies": studies})
    assert len(list(fresh.store.glob("pileup/*.pileup"))) == 1
    selected = fresh.results / "decay_zprime/selected/ttbar.parquet"
    assert len(pd.read_parquet(selected)) == 100
