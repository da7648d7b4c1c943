"""Copies of the checkout, with a store of their own, to run the real workflow in."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml

ROOT = Path(__file__).parents[1]
PARTS = ("Snakefile", "config.yaml", "cards", "envs", "examples", "profiles", "workflow", "run")
# The least that still passes through every stage.
SMALL = {
    "run": ["decay_zprime"],
    "studies": {
        "decay_zprime": {
            "reproduces": None,
            "models": {name: {"enabled": False} for name in ("gnn", "bdt", "transformer")},
        }
    },
}


class Project:
    def __init__(self, folder, gridpacks=None, store=None):
        self.folder, self.store = folder, store or folder.parent / "event store"
        self.environment = {}
        folder.mkdir(parents=True)
        for part in PARTS:
            if (ROOT / part).is_dir():
                shutil.copytree(
                    ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__")
                )
            else:
                shutil.copy(ROOT / part, folder / part)
        self.store.mkdir(exist_ok=True)
        if gridpacks and not (self.store / "gridpacks").exists():
            gridpacks.mkdir(parents=True, exist_ok=True)
            (self.store / "gridpacks").symlink_to(gridpacks)

    @property
    def results(self):
        return self.folder / "results/smoke"

    def start(self, *arguments, overlay=None, program=(sys.executable, "-m", "snakemake")):
        if overlay:
            (self.folder / "overlay.yaml").write_text(yaml.safe_dump(overlay))
            arguments = (*arguments, "--configfile", "overlay.yaml")
        own = {"PYTHONPATH": str(self.folder / "workflow/src"), "DECAYFLOW_STORE": str(self.store)}
        return subprocess.Popen(
            [*program, "--cores=2", *arguments, "--config", "scale=smoke"],
            cwd=self.folder,
            env=os.environ | own | {"PYTHONDONTWRITEBYTECODE": ""} | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, succeeds=True, **options):
        process = self.start(*arguments, **options)
        output = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, output[-6000:]
        return output

    def planned(self, *arguments, **options):
        """How many jobs of each rule a dry run lists."""
        table = self.run("--dry-run", *arguments, **options).rpartition("Job stats:")[2]
        jobs = dict(re.findall(r"(?m)^(\w+) +(\d+)$", table))
        return {rule: int(count) for rule, count in jobs.items() if rule not in ("all", "total")}

    def outcome(self):
        """The selected events and the AUCs, which must not depend on how the run went."""
        selected = {
            str(path.relative_to(self.results)): pd.read_parquet(
                path, columns=["event_id", "weight", "met"]
            ).to_json()
            for path in self.results.glob("*/selected/*.parquet")
        }
        aucs = {
            path.parent.name: pd.read_csv(path).auc.to_json()
            for path in self.results.glob("*/metrics.csv")
        }
        assert selected
        return selected, aucs
