"""Targets outside the default run: `validate` and `estimate`."""


include: "../functions/checks.smk"


rule validate:
    input:
        f"{VALIDATION}/summary.txt",


rule compare_chains:
    input:
        validation_chunks("tuned"),
        validation_chunks("stock"),
        validation_chunks("audit"),
    output:
        multiext(f"{VALIDATION}/{{process}}", ".json", ".png", ".pdf"),
    log:
        f"{LOGS}/validation/{{process}}.log",
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    params:
        job=lambda w: settings(
            **selection_settings(VALIDATED[w.process], w.process),
            process=w.process,
            code=code_digest("jobs.compare_chains"),
        ),
    message:
        "Comparing the tuned and stock chains for {wildcards.process}"
    shell:
        job("compare_chains")


rule summarise_validation:
    input:
        expand(f"{VALIDATION}/{{process}}.json", process=sorted(VALIDATED)),
    output:
        multiext(f"{VALIDATION}/summary", ".txt", ".csv"),
    log:
        f"{LOGS}/validation/summary.log",
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        job=settings(code=code_digest("jobs.summarise_validation")),
    message:
        "Summarising the validation"
    shell:
        job("summarise_validation")


localrules:
    estimate,


rule estimate:
    log:
        f"{LOGS}/estimate.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        job=lambda _: settings(config=CONFIG.model_dump()),
    message:
        "Estimating the cost of this scale"
    shell:
        job("estimate_cost")
