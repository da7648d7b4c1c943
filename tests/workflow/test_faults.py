"""Whatever goes wrong, the next run finishes with the results of an undisturbed one."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from filelock import FileLock
from projects import SMALL, Project

pytestmark = pytest.mark.slow


def through_run_script(project):
    """`./run` as it is, with the tests' own Python in place of a new .venv."""
    (project.folder / "envs/setup").write_text("#!/bin/sh\n")
    (project.folder / ".venv").symlink_to(sys.prefix)
    return {"program": ("./run",), "overlay": SMALL}


def kill_when(project, appears, then_seconds, **options):
    process = project.start(**options)
    while not list(appears()):
        assert process.poll() is None, process.communicate()[0][-3000:]
        time.sleep(0.05)
    time.sleep(then_seconds)
    assert process.poll() is None
    subprocess.run(
        ["pkill", "--signal", str(int(signal.SIGKILL)), "--session", str(process.pid)], check=True
    )
    process.communicate()


def test_a_kill_in_every_stage(tmp_path, undisturbed):
    project = Project(tmp_path / "project")
    project.environment = {"DECAYFLOW_CACHE": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)}
    options = through_run_script(project)
    kill_when(project, lambda: tmp_path.glob("cache/generators-*/lib/*.so"), 0, **options)
    assert not list(tmp_path.glob("cache/*.json"))
    for log, seconds in [
        ("logs/gridpacks/*.log", 8),
        ("logs/chunks/*/*.log", 8),
        ("smoke/logs/*/selected/*.log", 0.3),
        ("smoke/logs/*/datasets/*.log", 0.3),
        ("smoke/logs/*/trainings/*.log", 1),
        ("smoke/logs/*/figures/roc.log", 0.5),
    ]:
        kill_when(
            project, lambda log=log: project.folder.glob(f"results/{log}"), seconds, **options
        )
    project.run(**options)
    assert project.outcome() == undisturbed.outcome()
    shutil.rmtree(tmp_path / "cache")


def test_a_full_disk(fresh, undisturbed):
    chunks = fresh.store / "chunks"
    chunks.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200k", "tmpfs", chunks]).returncode:
        pytest.skip("cannot mount a small file system")
    try:
        assert "No space left" in fresh.run(overlay=SMALL, succeeds=False).rpartition("error: ")[2]
        assert not list(chunks.rglob("*.parquet"))
        subprocess.run(["mount", "-o", "remount,size=50m", chunks], check=True)
        fresh.run(overlay=SMALL)
        assert fresh.outcome() == undisturbed.outcome()
    finally:
        subprocess.run(["umount", chunks], check=True)


def test_a_generator_that_exits_0_with_a_short_file(fresh, tools, undisturbed, tmp_path):
    """Through a site's set-up script, whose Delphes stops early while a flag file exists."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "cards").symlink_to(tools.delphes_cards)
    (flag := tmp_path / "broken").touch()
    (wrapper := tmp_path / "bin/DelphesSTDHEP").write_text(
        f"""#!/bin/sh
        [ ! -e {flag} ] || echo 'set MaxEvents 50' >>"$1"
        {tools.program("DelphesSTDHEP")} "$@"
        cat >/dev/null
        """
    )
    wrapper.chmod(0o755)
    (setup := tmp_path / "setup.sh").write_text(
        f"""export CONDA_PREFIX={tools.location} PATH={tmp_path}/bin:{tools.location}/bin:$PATH
        for script in $CONDA_PREFIX/etc/conda/activate.d/*.sh; do . $script; done
        """
    )
    (fresh.store / "gridpacks").unlink()
    overlay = SMALL | {"generators": str(setup)}
    assert (
        "Delphes wrote 50 of" in fresh.run(overlay=overlay, succeeds=False).rpartition("error: ")[2]
    )
    assert not list(fresh.store.rglob("*.parquet"))
    flag.unlink()
    fresh.run(overlay=overlay)
    assert fresh.outcome() == undisturbed.outcome()


def test_two_runs_that_share_a_store(fresh, undisturbed, tmp_path):
    other = Project(tmp_path / "other", store=fresh.store)
    processes = [project.start(overlay=SMALL) for project in (fresh, other)]
    for process in processes:
        output = process.communicate()[0]
        assert process.returncode == 0, output[-3000:]
    assert fresh.outcome() == other.outcome() == undisturbed.outcome()
    logs = [Path(log).read_text() for log in tmp_path.glob("*/results/logs/chunks/*/*.log")]
    assert sum("PYTHIA" in log for log in logs) == len(list(fresh.store.glob("chunks/*/*.parquet")))


def test_the_set_up_survives_a_kill_and_a_move(fresh, tmp_path):
    shutil.copy(Path(__file__).parents[2] / "pyproject.toml", fresh.folder)
    for name in ("README.md", "LICENSE"):
        (fresh.folder / name).touch()
    options = {"program": ("./run", "--dry-run")}
    kill_when(fresh, lambda: fresh.folder.glob(".venv/lib/*/site-packages/torch"), 0, **options)
    assert "write_report" in fresh.run(**options)
    fresh.folder = shutil.move(fresh.folder, tmp_path / "moved here")
    assert "write_report" in fresh.run(**options)
    command = [
        fresh.folder / ".venv/bin/python",
        "-c",
        "import decayflow; print(decayflow.__file__)",
    ]
    assert os.fsdecode(subprocess.check_output(command)).startswith(str(fresh.folder))
    shutil.rmtree(fresh.folder)


def test_a_chunk_that_another_run_stores_meanwhile_does_not_end_this_one(fresh, smoke):
    """It appears while this run's job for it waits, and a count makes Snakemake plan again."""
    locks = {}
    for process in ("zprime", "ttbar"):
        source = next(smoke.store.glob(f"chunks/{process}-*/0000.parquet"))
        target = fresh.store / source.relative_to(smoke.store)
        target.parent.mkdir(parents=True)
        locks[source, target] = FileLock(target.with_name(f".{target.name}.lock"))
        locks[source, target].acquire()
    run = fresh.start("select", overlay=SMALL)

    def wait_for(text):
        assert any(text in line for line in run.stdout)

    wait_for("Simulating")
    wait_for("Simulating")
    time.sleep(1)
    for source, target in locks:
        shutil.copy(source, target)
    first, second = locks.values()
    first.release()
    wait_for("Updating checkpoint dependencies")
    time.sleep(1)
    second.release()
    assert run.wait() == 0, run.stdout.read()
    assert (fresh.results / "decay_zprime/cutflow.csv").exists()
