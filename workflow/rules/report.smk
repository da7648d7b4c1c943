"""Metrics → tables and fits; those and the figures → report.html."""


include: "../functions/report.smk"


report: "../report/workflow.rst"


rule report:
    input:
        f"{RESULTS}/report.html",
        f"{RESULTS}/summary.txt",


for family in ("performance", "papers", "transformer", "resonances"):

    rule:
        name:
            f"tabulate_{family}"
        input:
            trained,
            f"{RESULTS}/{{study}}/cutflow.csv",
            matched_metrics if family == "papers" else [],
        output:
            captions("{study}", family),
            exhibits("tables", TABLES[family], "csv", "tex"),
        log:
            f"{LOGS}/{{study}}/tables/{family}.log",
        message:
            f"Tabulating {', '.join(TABLES[family])} of {{wildcards.study}}"
        group:
            "report"
        threads: 1
        resources:
            mem_mb=growing(1500),
            runtime=growing(15),
        params:
            job=family_settings("write_tables", "analysis", family),
        shell:
            job("write_tables")


rule fit_scores:
    input:
        trained,
        f"{RESULTS}/{{study}}/cutflow.csv",
    output:
        captions("{study}", "sensitivity"),
        directory(f"{RESULTS}/{{study}}/workspaces"),
        exhibits("tables", TABLES["sensitivity"], "csv", "tex"),
    log:
        f"{LOGS}/{{study}}/tables/sensitivity.log",
    message:
        "Fitting the scores of {wildcards.study}"
    group:
        "report"
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(15),
    params:
        job=fit_settings,
    shell:
        job("fit_scores")


rule write_report:
    input:
        report_inputs,
    output:
        f"{RESULTS}/report.html",
        f"{RESULTS}/summary.txt",
    log:
        f"{LOGS}/report.log",
    message:
        "Writing the report"
    group:
        "report"
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        job=settings(
            scale=CONFIG.scale,
            titles=TITLES,
            code=code_digest("jobs.write_report"),
            template=files_digest([PACKAGE / "figures" / "report.html.jinja"]),
        ),
    shell:
        job("write_report")


# It declares no output, since Snakemake would delete the published copy before replacing it.
rule publish:
    input:
        report_inputs,
        rules.report.input,
        rules.train.input,
        rules.select.input,
    log:
        f"{LOGS}/publish.log",
    message:
        f"Publishing to {PUBLISHED}"
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(5),
    params:
        job=lambda _: settings(
            target=PUBLISHED,
            scale=CONFIG.scale,
            titles=TITLES,
            order=list(CONFIG.studies),
            samples={study: sample_folders(study) for study in CONFIG.run},
        ),
    shell:
        job("publish_results")
