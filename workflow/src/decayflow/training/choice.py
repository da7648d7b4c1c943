"""Choosing among finished trainings, on validation events alone."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any


def best_configuration(summaries: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """The first seed of the configuration with the highest mean validation AUC."""
    seeds = defaultdict(list)
    for summary in summaries:
        seeds[summary["configuration"]].append(summary)
    return max(seeds.values(), key=lambda runs: fmean(run["validation_auc"] for run in runs))[0]


def completed(job: dict[str, Any], best: dict[str, Any]) -> dict[str, Any]:
    """`job`, with what it leaves open taken from the summary of the winner that it waits for."""
    settings = job["settings"] | {key: best["settings"][key] for key in job["searched"]}
    alpha = best["alpha"] if job["stage"] == "size" else job["alpha"]
    return job | {"settings": settings, "alpha": alpha}
