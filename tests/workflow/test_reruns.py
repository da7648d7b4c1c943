"""A change reruns what depends on it, and nothing else."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pandas as pd
import pytest
from projects import Project

SIMULATION = {"install_generators", "build_gridpack", "simulate_chunk"}
SELECTION = {"count_events", "select_events", "write_cutflow", "build_dataset"}
PACKAGE = "workflow/src/decayflow"


@contextmanager
def edited(project, name, old="", new="\n# A comment.\n"):
    path = project.folder / name
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1) if old else text + new, encoding="utf-8")
    yield
    path.write_text(text, encoding="utf-8")


def test_touches_and_comments_rerun_nothing(smoke):
    later = time.time() + 5
    for folder in ("cards", "workflow", "envs"):
        for path in (smoke.folder / folder).rglob("*"):
            os.utime(path, (later, later))
    with (
        edited(smoke, "config.yaml"),
        edited(smoke, "cards/madgraph/tth.mg5"),
        edited(smoke, "cards/delphes/cms.tcl"),
        edited(smoke, f"{PACKAGE}/generation/simulate.py"),
    ):
        assert smoke.planned() == {}


def test_a_moved_checkout_reruns_nothing_and_a_fresh_one_simulates_nothing(smoke, tmp_path):
    assert not SIMULATION & set(Project(tmp_path / "clone", store=smoke.store).planned())
    home = smoke.folder
    smoke.folder = shutil.move(home, tmp_path / "moved")
    try:
        assert smoke.planned() == {}
    finally:
        smoke.folder = shutil.move(smoke.folder, home)


def test_a_figures_code_reruns_that_figure(smoke):
    with edited(smoke, f"{PACKAGE}/figures/roc.py"):
        assert smoke.planned() == {"draw_roc": 3, "write_report": 1}


def test_a_models_code_or_settings_rerun_its_trainings(smoke):
    with edited(smoke, f"{PACKAGE}/models/lbn/settings.py"):
        planned = smoke.planned()
    assert planned["train_model"] == len(list(smoke.results.glob("lbn/trainings/lbn*")))
    assert planned["measure_trainings"] == planned["write_report"] == 1
    planned = smoke.planned(
        overlay={"studies": {"decay_2hdm": {"models": {"mlp": {"settings": {"width": 7}}}}}}
    )
    assert planned["train_model"] == len(list(smoke.results.glob("decay_2hdm/trainings/mlp*")))
    assert not (SIMULATION | SELECTION) & set(planned)


def test_a_tighter_cut_or_the_selections_code_reruns_from_the_selection(smoke):
    planned = smoke.planned(overlay={"studies": {"lbn": {"selection": {"jets": {"pt": 26}}}}})
    assert (planned["select_events"], planned["measure_trainings"]) == (2, 1)
    assert not SIMULATION & set(planned)
    with edited(smoke, f"{PACKAGE}/events/selection.py"):
        planned = smoke.planned()
    assert (planned["select_events"], planned["measure_trainings"]) == (6, 3)
    assert not SIMULATION & set(planned)


def test_a_stated_cross_section_reruns_from_that_selection(smoke):
    planned = smoke.planned(overlay={"processes": {"zprime": {"cross_section_pb": 3}}})
    assert (planned["select_events"], planned["measure_trainings"]) == (1, 1)


def test_the_delphes_card_needs_no_new_integration(smoke):
    with edited(smoke, "cards/delphes/cms.tcl", "DeltaR 0.4", "DeltaR 0.35"):
        planned = smoke.planned()
    assert SIMULATION & set(planned) == {"simulate_chunk"}
    assert planned["select_events"] == 6


def test_a_card_reruns_its_own_process(smoke):
    with edited(smoke, "cards/madgraph/zprime.mg5", "MZP 1000", "MZP 1100"):
        planned = smoke.planned()
    rules = ("build_gridpack", "simulate_chunk", "select_events", "measure_trainings")
    assert [planned[rule] for rule in rules] == [1, 1, 1, 1]


def test_more_events_need_only_the_new_chunks(smoke):
    output = smoke.run("-n", overlay={"studies": {"decay_zprime": {"events": 500}}})
    simulated = [line.rpartition(" ")[2] for line in output.splitlines() if ": Simulating" in line]
    assert simulated == ["0001", "0001"]


def test_changing_the_size_gives_that_size_however_many_rounds_it_takes(smoke, tmp_path):
    project = Project(tmp_path / "project", store=smoke.store)
    # A guess that is far too high leaves the further chunks to later rounds.
    study = {"expected_efficiency": {"tth": 1, "ttbb": 1}}
    for events in (30, 110, 70):
        overlay = {"run": ["lbn"], "studies": {"lbn": study | {"events": events}}}
        project.run("results/smoke/lbn/cutflow.csv", overlay=overlay)
        assert len(pd.read_parquet(project.results / "lbn/selected/ttbb.parquet")) == events
    assert project.planned("select", overlay=overlay) == {}


def test_forcing_or_deleting_everything_spares_the_store(smoke):
    assert not SIMULATION & set(smoke.planned("--forceall"))
    listed = smoke.run("--delete-all-output", "--dry-run")
    assert "report.html" in listed
    assert str(smoke.store) not in listed


def test_bad_configuration_stops_with_one_message(fresh):
    output = fresh.run(overlay={"studies": {"lbn": {"evnts": 5}}}, succeeds=False)
    assert "error: studies.lbn.evnts: unknown key. Did you mean events?" in output
    assert "Traceback" not in output
    assert not fresh.results.exists()


def test_a_failed_job_ends_the_output_with_its_cause(smoke, tmp_path):
    project = Project(tmp_path / "project", store=smoke.store)
    overlay = {
        "run": ["decay_zprime"],
        "studies": {"decay_zprime": {"selection": {"jets": {"b_tag_bit": 5}}}},
    }
    output = project.run("select", overlay=overlay, succeeds=False)
    assert "Traceback" not in output
    assert "is b-tagged; check selection.jets.b_tag_bit (5)" in "".join(output.splitlines()[-6:])


def test_parsing_the_workflow_imports_no_heavy_library(fresh):
    output = fresh.run("-n", program=(sys.executable, "-X", "importtime", "-m", "snakemake"))
    imported = {line.rpartition("|")[2].strip() for line in output.splitlines()}
    assert "decayflow.config.load" in imported
    assert not imported & {"torch", "pandas", "matplotlib", "awkward", "xgboost"}


@pytest.mark.parametrize("scale", ["quick", "reference", "paper"])
def test_every_scale_plans(fresh, scale):
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "-n",
        "--quiet=rules",
        "--config",
        f"scale={scale}",
    ]
    environment = os.environ | {"DECAYFLOW_STORE": str(fresh.store)}
    output = subprocess.check_output(
        command, cwd=fresh.folder, env=environment, stderr=subprocess.STDOUT, text=True
    )
    assert "simulate_chunk" in output
    assert "write_report" in output


def test_lint_has_only_its_advice_on_conda(fresh):
    output = fresh.run("--lint", succeeds=False)
    advice = {line.strip() for line in output.splitlines() if line.startswith("    * ")}
    assert advice == {"* Specify a conda environment or container for each rule.:"}


def test_the_workflow_serves_as_a_module(fresh):
    (fresh.folder / "Snakefile").write_text(
        "from decayflow.project import snakefile\n"
        'configfile: "config.yaml"\n'
        "module decayflow:\n    snakefile: snakefile()\n    config: config\n"
        "use rule * from decayflow\n"
    )
    assert fresh.planned("report")["select_events"] == 6
