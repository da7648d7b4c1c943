"""Every training that a study asks for. Imports no torch."""

from collections.abc import Iterator
from typing import Any

from decayflow.config.experiments import Comparison
from decayflow.models.settings import dataset_view, make_settings
from decayflow.training.rates import core_seconds

Training = dict[str, Any]

# A winner owes part of its lead to its seed, so the reported trainings start from other ones.
TRIAL_SEED_OFFSET = 1000


def trainings(study: Comparison, seed: int = 1) -> list[Training]:
    """The jobs for `training.run.train`, by `stage`:

    search: a trial, which never sees test events.
    final: the winning settings, for each α, kind of edge label and seed.
    size: the winning settings and α, on a share of the training events.

    A job waits for the winner of its `contest`, if any; `choice.completed` then fills it in.
    """
    return [
        training
        for name, experiment in study.models.items()
        for inputs, ordering in experiment.variants
        for training in _of_variant(study, name, inputs, ordering, seed)
    ]


def _of_variant(
    study: Comparison, name: str, inputs: str, ordering: str, seed: int
) -> list[Training]:
    experiment = study.models[name]
    variant = f"{name}-{inputs}-{ordering}"
    base: Training = {
        "experiment": name,
        "variant": variant,
        "model": experiment.model,
        "inputs": inputs,
        "ordering": ordering,
        "view": dataset_view(inputs, ordering),
        "alpha": min(experiment.alpha),
        "edge_labels": "decay",
        "train_fraction": 1.0,
        "settings": study.settings_of(name, inputs, ordering),
        "contest": None,
        "searched": [],
    }
    if (parent := experiment.start_from) and study.trials_of(parent, inputs, ordering):
        fixed = experiment.own_settings(inputs, ordering)
        base["contest"] = f"{parent}-{inputs}-{ordering}-search"
        base["searched"] = [key for key in study.models[parent].search.space if key not in fixed]

    space = experiment.search.space
    points = study.trials_of(name, inputs, ordering)
    names = [f"{variant}-trial{number:03}" for number in range(len(points))]
    trials = [
        base
        | {"name": trial, "configuration": trial, "stage": "search", "report_test": False}
        | {"seed": seed + TRIAL_SEED_OFFSET, "settings": settings}
        | {"searched": [key for key in base["searched"] if key not in space]}
        for trial, settings in zip(names, points, strict=True)
    ]
    if trials:
        base |= {"contest": f"{variant}-search", "searched": sorted({*base["searched"], *space})}

    seeds = range(seed, seed + (experiment.seeds or study.seeds))
    finals: list[Training] = []
    for alpha in sorted(experiment.alpha):
        for labels in experiment.labels_at(alpha):
            job = base | {"stage": "final", "alpha": alpha, "edge_labels": labels}
            finals += _seeded(
                job, f"{variant}-alpha{alpha!r}-{labels}" if alpha else variant, seeds
            )

    if len(experiment.alpha) > 1:
        base |= {"contest": f"{variant}-final"}
    sizes: list[Training] = []
    for fraction in sorted(set(experiment.train_fractions)):
        job = base | {"stage": "size", "train_fraction": fraction}
        sizes += _seeded(job, f"{variant}-fraction{fraction!r}", seeds)
    return trials + finals + sizes


def contests(jobs: list[Training]) -> dict[str, list[str]]:
    """The rivals in each `<variant>-search`, and in each `<variant>-final`. Controls never win."""
    rivals: dict[str, list[str]] = {}
    for job in jobs:
        if job["stage"] != "size" and job["edge_labels"] == "decay":
            rivals.setdefault(f"{job['variant']}-{job['stage']}", []).append(job["name"])
    return rivals


def _seeded(job: Training, configuration: str, seeds: range) -> Iterator[Training]:
    configuration = configuration.replace(".0-", "-")
    for seed in seeds:
        name = f"{configuration}-seed{seed}"
        yield job | {
            "name": name,
            "configuration": configuration,
            "seed": seed,
            "report_test": True,
        }


def estimated_core_seconds(job: Training, n_train: int) -> float:
    """For all epochs at the settings as written, where the study has `n_train` training events."""
    settings = make_settings(job["model"], job["settings"])
    return core_seconds(job["model"], settings, job["alpha"] > 0, n_train * job["train_fraction"])
