"""Every training that a study asks for. Imports no torch."""

from collections.abc import Iterator
from typing import Any

from decayflow.config.experiments import Comparison
from decayflow.models.settings import make_settings
from decayflow.training.rates import core_seconds

Training = dict[str, Any]

# A winner owes part of its lead to its seed, so the reported trainings start from other ones.
TRIAL_SEED_OFFSET = 1000


def trainings(study: Comparison, seed: int = 1) -> list[Training]:
    """The jobs for `training.run.train`, by `stage`:

    search: a trial, which never sees test events.
    final: the winning settings, for each α, kind of edge label and seed.
    size: the winning settings and α, on a share of the training events.

    A job waits for the trainings in `best_of`; `training.choice.completed` then fills it in.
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
        "view": "all_jets" if inputs == "all_jets" else ordering,
        "alpha": min(experiment.alpha),
        "edge_labels": "decay",
        "train_fraction": 1.0,
        "settings": study.settings_of(name, inputs, ordering),
        "best_of": [],
        "searched": [],
    }
    if (parent := experiment.start_from) and (
        count := len(study.trials_of(parent, inputs, ordering))
    ):
        fixed = experiment.own_settings(inputs, ordering)
        base["best_of"] = _trial_names(f"{parent}-{inputs}-{ordering}", count)
        base["searched"] = [key for key in study.models[parent].search.space if key not in fixed]

    space = experiment.search.space
    points = study.trials_of(name, inputs, ordering)
    trials = [
        base
        | {"name": trial, "configuration": trial, "stage": "search", "report_test": False}
        | {"seed": seed + TRIAL_SEED_OFFSET, "settings": settings}
        | {"searched": [key for key in base["searched"] if key not in space]}
        for trial, settings in zip(_trial_names(variant, len(points)), points, strict=True)
    ]
    if trials:
        base |= {"best_of": _names(trials), "searched": sorted({*base["searched"], *space})}

    seeds = range(seed, seed + (experiment.seeds or study.seeds))
    finals: list[Training] = []
    for alpha in sorted(experiment.alpha):
        for labels in experiment.edge_labels if alpha else ["decay"]:
            job = base | {"stage": "final", "alpha": alpha, "edge_labels": labels}
            finals += _seeded(
                job, f"{variant}-alpha{alpha!r}-{labels}" if alpha else variant, seeds
            )

    if len(experiment.alpha) > 1:
        base |= {"best_of": _names(candidates(finals, variant))}
    sizes: list[Training] = []
    for fraction in sorted(set(experiment.train_fractions)):
        job = base | {"stage": "size", "train_fraction": fraction}
        sizes += _seeded(job, f"{variant}-fraction{fraction!r}", seeds)
    return trials + finals + sizes


def candidates(jobs: list[Training], variant: str) -> list[Training]:
    """The trainings among which a variant's model is chosen: no trials, and no controls."""
    wanted = (variant, "final", "decay")
    return [job for job in jobs if (job["variant"], job["stage"], job["edge_labels"]) == wanted]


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


def _trial_names(variant: str, count: int) -> list[str]:
    return [f"{variant}-trial{number:03}" for number in range(count)]


def _names(jobs: list[Training]) -> list[str]:
    return [job["name"] for job in jobs]


def estimated_core_seconds(job: Training, n_train: int) -> float:
    """For all epochs at the settings as written, where the study has `n_train` training events."""
    settings = make_settings(job["model"], job["settings"])
    return core_seconds(job["model"], settings, job["alpha"] > 0, n_train * job["train_fraction"])
