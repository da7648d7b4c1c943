"""Datasets: inputs, truth labels and splits."""


include: "../functions/label.smk"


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
