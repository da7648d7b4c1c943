"""Metrics → tables and fits; those and the figures → report.html."""

from decayflow.sources import PACKAGE


report: "../report/workflow.rst"


TABLES = {
    "performance": ["auc", "comparisons", "settings", "cutflow"],
    "papers": ["claims", "paper_table_1"],
    "sensitivity": ["significance"],
}


def report_inputs(wildcards):
    files = list(rules.figures.input)
    for study in CONFIG.run:
        files.append(f"{RESULTS}/{study}/datasets/pt.parquet")
        for family, names in TABLES.items():
            if family != "papers" or CONFIG.studies[study].reproduces:
                files.append(captions(study, family))
                stem = f"{RESULTS}/{study}/tables"
                files += [f"{stem}/{name}.{kind}" for name in names for kind in ("csv", "tex")]
    return files


def fit_settings(wildcards):
    study = CONFIG.studies[wildcards.study]
    return settings(
        study=study_settings(wildcards.study),
        luminosity_fb=study.luminosity_fb,
        uncertainty=study.background_uncertainty,
        code=code_digest("jobs.fit_scores"),
    )


rule report:
    input:
        f"{RESULTS}/report.html",
        f"{RESULTS}/summary.txt",


for family in ("performance", "papers"):

    rule:
        name:
            f"tabulate_{family}"
        input:
            trained,
            f"{RESULTS}/{{study}}/cutflow.csv",
        output:
            captions("{study}", family),
            exhibits("tables", TABLES[family], "csv", "tex"),
        log:
            f"{LOGS}/{{study}}/tables/{family}.log",
        message:
            f"Tabulating {', '.join(TABLES[family])} of {{wildcards.study}}"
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
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        job=settings(
            scale=CONFIG.scale,
            titles={name: CONFIG.studies[name].title or name for name in [*SCANS, *CONFIG.run]},
            code=code_digest("jobs.write_report"),
            template=files_digest([PACKAGE / "figures" / "report.html.jinja"]),
        ),
    shell:
        job("write_report")
