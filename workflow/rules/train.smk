"""Datasets → trainings → metrics.csv, and the chosen models."""

from decayflow.models.settings import source_files
from decayflow.sources import files_digest
from decayflow.training.plan import contests, estimated_core_seconds, trainings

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


wildcard_constraints:
    training=r"[\w.+-]+",
    variant=r"[\w-]+",
    contest=r"[\w-]+",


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


rule train:
    input:
        expand(f"{RESULTS}/{{study}}/metrics.csv", study=CONFIG.run),


rule export:
    input:
        [
            f"{RESULTS}/{study}/models/{variant}"
            for study, planned in TRAININGS.items()
            for variant in dict.fromkeys(each["variant"] for each in planned.values())
        ],


rule train_model:
    input:
        training_inputs,
    output:
        training_files("{study}", ["{training}"], *TRAINING_FILES),
    log:
        f"{LOGS}/{{study}}/trainings/{{training}}.log",
    message:
        "Training {wildcards.training} of {wildcards.study}"
    threads: 1
    resources:
        **gpu_resources(),
        mem_mb=lambda wildcards, attempt: attempt * (1500 + study_events(wildcards) // 400),
        runtime=lambda wildcards, attempt: attempt * (10 + int(training_seconds(wildcards) / 20)),
    params:
        job=training_settings,
    shell:
        job("train_model")


rule choose_training:
    input:
        lambda wildcards: training_files(
            wildcards.study, CONTESTS[wildcards.study][wildcards.contest], "summary.json"
        ),
    output:
        winner("{study}", "{contest}"),
    log:
        f"{LOGS}/{{study}}/winners/{{contest}}.log",
    message:
        "Choosing the winner of {wildcards.contest} in {wildcards.study}"
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(200),
        runtime=growing(5),
    params:
        job=settings(code=code_digest("jobs.choose_training")),
    shell:
        job("choose_training")


rule measure_trainings:
    input:
        lambda wildcards: training_files(
            wildcards.study, TRAININGS[wildcards.study], *TRAINING_FILES
        ),
    output:
        report(
            f"{RESULTS}/{{study}}/metrics.csv",
            category="{study}",
            subcategory="Tables",
            labels={"table": "metrics"},
        ),
    log:
        f"{LOGS}/{{study}}/metrics.log",
    message:
        "Measuring the trainings of {wildcards.study}"
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(30),
    params:
        job=settings(code=code_digest("jobs.measure_trainings")),
    shell:
        job("measure_trainings")


rule export_model:
    input:
        winner("{study}", "{variant}-final"),
    output:
        directory(f"{RESULTS}/{{study}}/models/{{variant}}"),
    log:
        f"{LOGS}/{{study}}/models/{{variant}}.log",
    message:
        "Exporting {wildcards.variant} of {wildcards.study}"
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        job=settings(code=code_digest("jobs.export_model")),
    shell:
        job("export_model")
