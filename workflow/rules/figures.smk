"""Datasets and metrics → figures, with a rule for each family."""


include: "../functions/figures.smk"


rule figures:
    input:
        [
            figure_files(study, family, FAMILIES[family])
            for study in CONFIG.run
            for family in families_of(CONFIG, study)
        ],
        [figure_files(study, "scan", ["auc_against_parameter"]) for study in SCANS],


for family, names in FAMILIES.items():

    rule:
        name:
            f"draw_{family}"
        input:
            datasets if family in FROM_DATASETS_ALONE else trained,
        output:
            captions("{study}", family),
            exhibits("figures", names, "png", "pdf"),
        log:
            f"{LOGS}/{{study}}/figures/{family}.log",
        message:
            f"Drawing {', '.join(names)} of {{wildcards.study}}"
        group:
            "report"
        threads: 1
        resources:
            mem_mb=growing(1500),
            runtime=growing(15),
        params:
            job=family_settings("draw_figures", "figures", family),
        shell:
            job("draw_figures")


rule draw_scan:
    input:
        lambda wildcards: [f"{RESULTS}/{name}/metrics.csv" for name in SCANS[wildcards.study]],
    output:
        captions("{study}", "scan"),
        exhibits("figures", ["auc_against_parameter"], "png", "pdf"),
    log:
        f"{LOGS}/{{study}}/figures/scan.log",
    message:
        "Drawing the scan of {wildcards.study}"
    group:
        "report"
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(15),
    params:
        job=scan_settings,
    shell:
        job("draw_scan")
