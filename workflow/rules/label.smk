"""Datasets: inputs, truth labels and splits."""


def dataset_settings(wildcards):
    study = CONFIG.studies[wildcards.study]
    processes = {
        name: {
            "label": CONFIG.processes[name].label or name,
            "signal": name == study.signal,
            "trees": CONFIG.processes[name].tree,
        }
        for name in study.processes
    }
    return settings(
        recipe=study.recipe.model_dump(),
        split=study.split.model_dump(),
        metadata={"study": wildcards.study, "view": wildcards.view, "processes": processes},
        run={"scale": CONFIG.scale, "seed": CONFIG.seed},
        code=code_digest("jobs.build_dataset"),
    )


rule build_dataset:
    input:
        selected_files,
    output:
        f"{RESULTS}/{{study}}/datasets/{{view}}.parquet",
    log:
        f"{LOGS}/{{study}}/datasets/{{view}}.log",
    group:
        "datasets"
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    params:
        job=dataset_settings,
    message:
        "Labelling {wildcards.study} ({wildcards.view})"
    shell:
        job("build_dataset")


rule label:
    input:
        [
            f"{RESULTS}/{study}/datasets/{view}.parquet"
            for study in CONFIG.run
            for view in CONFIG.views(study)
        ],
