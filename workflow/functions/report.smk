"""The names, inputs and settings that rules/report.smk declares its rules with."""

from decayflow.sources import PACKAGE


TABLES = {
    "performance": ["auc", "comparisons", "settings", "cutflow"],
    "papers": ["claims", "paper_table_1"],
    "transformer": ["gains", "assignments"],
    "sensitivity": ["significance"],
}


def report_inputs(wildcards):
    files = list(rules.figures.input)
    for study in CONFIG.run:
        files.append(f"{RESULTS}/{study}/datasets/pt.parquet")
        about = CONFIG.studies[study]
        applies = {"papers": about.reproduces, "transformer": about.trains("transformer")}
        for family, names in TABLES.items():
            if applies.get(family, True):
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
