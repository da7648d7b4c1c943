"""The names, inputs and settings that rules/train.smk declares its rules with."""

from decayflow.sources import files_digest
from decayflow.training.plan import contests, estimated_core_seconds, trainings
from decayflow.training.source_files import source_files

TRAINING_FILES = ("summary.json", "scores.parquet", "curves.csv", "inspection.npz")
TRAININGS = {
    study: {each["name"]: each for each in trainings(CONFIG.studies[study], CONFIG.seed)}
    for study in CONFIG.run
}
CONTESTS = {study: contests(list(planned.values())) for study, planned in TRAININGS.items()}
MODEL_CODE = {
    model: files_digest(source_files(model))
    for model in {each["model"] for study in TRAININGS.values() for each in study.values()}
}


def training_files(study, names, *files):
    return [f"{RESULTS}/{study}/trainings/{name}/{file}" for name in names for file in files]


def winner(study, contest):
    return f"{RESULTS}/{study}/winners/{contest}.json"


def training_of(wildcards):
    return TRAININGS[wildcards.study][wildcards.training]


def training_inputs(wildcards):
    training = training_of(wildcards)
    dataset = f"{RESULTS}/{wildcards.study}/datasets/{training['view']}.parquet"
    return [dataset, winner(wildcards.study, training["contest"])] if training["contest"] else dataset


def training_settings(wildcards):
    training = training_of(wildcards)
    code = [MODEL_CODE[training["model"]], code_digest("training.choice")]
    return settings(training=training, code=code)


def study_events(wildcards):
    """At most; a study of all that a user's files hold is taken for a million."""
    study = CONFIG.studies[wildcards.study]
    return study.events * len(study.processes) if study.events else 1_000_000


def training_seconds(wildcards):
    return estimated_core_seconds(training_of(wildcards), study_events(wildcards))
