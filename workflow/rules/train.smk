"""Datasets → trainings → metrics.csv, and the chosen models."""


include: "../functions/train.smk"


wildcard_constraints:
    training=r"[\w.+-]+",
    variant=r"[\w-]+",
    contest=r"[\w-]+",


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
