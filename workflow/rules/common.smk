"""The checked configuration, and what all rules share."""

import json
import os
import sys
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

from decayflow.config.load import lay_over, load_config, read_yaml
from decayflow.errors import InputError
from decayflow.jobs import FAILURES
from decayflow.sources import code_digest


@contextmanager
def stopping_on_bad_input():
    """One message, with no traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"error: {error}")


def merged_config():
    """Snakemake's own reader names no line in its errors, and its merge mixes values per scale."""
    if workflow.modifier.skip_configfile:  # As a module, it has what its parent gives it.
        return config
    layers = [read_yaml(Path(file)) for file in ["config.yaml", *workflow.overwrite_configfiles]]
    return reduce(lay_over, [*layers, dict(workflow.config_settings.config)])


with stopping_on_bad_input():
    CONFIG = load_config(merged_config())

RESULTS = f"results/{CONFIG.scale}"
PUBLISHED = "results/published"
LOGS = f"{RESULTS}/logs"
# Not a parameter, so that a moved .venv reruns nothing.
os.environ.update(DECAYFLOW_PYTHON=sys.executable)


wildcard_constraints:
    study=r"\w+",
    process=r"\w+",
    view="gen|pt|all_jets",


def job(adapter):
    """The shell command that runs decayflow/jobs/<adapter>.py."""
    return (
        f'"$DECAYFLOW_PYTHON" -m decayflow.jobs {adapter} --log {{log:q}} --threads {{threads}}'
        " --params {params.job:q} --input {input:q} --output {output:q}"
    )


def settings(**values):
    """A rule's one parameter. Snakemake compares text reliably, and other objects not at all."""
    return json.dumps(values)


def growing(amount):
    """A resource that grows with each attempt."""
    return lambda wildcards, attempt: amount * attempt


def gpu_resources():
    """Slurm's plugin and HTCondor's each have their own name for it."""
    return {"gpu": 1, "request_gpus": 1} if CONFIG.request_gpus else {}


def print_outcome():
    """The tables that this run's targets asked for."""
    wanted = {str(file) for target in workflow.dag.targetjobs for file in target.input}
    for table in sorted(file for file in wanted if file.endswith(".txt")):
        print(f"\n{Path(table).read_text(encoding='utf-8')}", end="")
    if f"{RESULTS}/report.html" in wanted:
        published = any(target.rule.name == "publish" for target in workflow.dag.targetjobs)
        print(f"\nReport: {Path(PUBLISHED if published else RESULTS, 'report.html').resolve()}")


def print_failures():
    """Last on the screen, below Snakemake's account of the failed jobs."""
    for cause in sorted(FAILURES.glob("[!.]*")):
        print(f"\nerror: {cause.read_text(encoding='utf-8')}", file=sys.stderr)
