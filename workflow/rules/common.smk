"""The checked configuration, and what all rules share."""

import json
import sys

from decayflow.config.load import load_config
from decayflow.errors import InputError
from decayflow.sources import code_digest

try:
    CONFIG = load_config(config)
except InputError as error:
    raise WorkflowError(str(error)) from None

RESULTS = f"results/{CONFIG.scale}"
LOGS = f"{RESULTS}/logs"
PYTHON = sys.executable


wildcard_constraints:
    study=r"\w+",
    process=r"\w+",
    view="gen|pt|all_jets",


def job(adapter):
    """The shell command that runs decayflow/jobs/<adapter>.py."""
    return (
        f"{{PYTHON:q}} -m decayflow.jobs {adapter} --log {{log:q}} --threads {{threads}}"
        " --params {params.job:q} --input {input:q} --output {output:q}"
    )


def settings(**values):
    """A rule's one parameter. Snakemake compares text reliably, and other objects not at all."""
    return json.dumps(values)


def growing(amount):
    """A resource that grows with each attempt."""
    return lambda wildcards, attempt: amount * attempt
