"""The names, inputs and settings that rules/report.smk declares its rules with."""

from decayflow.sources import PACKAGE


TABLES = {
    "performance": ["auc", "comparisons", "settings", "cutflow"],
    "papers": ["claims", "paper_table_1"],
    "transformer": ["gains", "assignments"],
    "resonances": ["resonances"],
    "sensitivity": ["significance"],
}
TITLES = {name: CONFIG.studies[name].title or name for name in [*SCANS, *CONFIG.run]}


def report_inputs(wildcards):
    files = list(rules.figures.input)
    for study in CONFIG.run:
        files.append(f"{RESULTS}/{study}/datasets/pt.parquet")
        about = CONFIG.studies[study]
        applies = {
            "papers": about.reproduces,
            "transformer": about.trains("transformer"),
            "resonances": about.trains("lbn", ordering="gen"),
        }
        for family, names in TABLES.items():
            if applies.get(family, True):
                files.append(captions(study, family))
                stem = f"{RESULTS}/{study}/tables"
                files += [f"{stem}/{name}.{kind}" for name in names for kind in ("csv", "tex")]
    return files


def matched_metrics(wildcards):
    other = matched_study(wildcards.study)
    return [f"{RESULTS}/{other}/metrics.csv"] if other else []


def fit_settings(wildcards):
    study = CONFIG.studies[wildcards.study]
    return settings(
        study=study_settings(wildcards.study),
        luminosity_fb=study.luminosity_fb,
        uncertainty=study.background_uncertainty,
        code=code_digest("jobs.fit_scores"),
    )


def sample_folders(study):
    """Where the store keeps each process that the study simulates."""
    return {
        process: str(Path(LAYOUT.chunks(study, process, "tuned", 1)[0]).parent)
        for process in CONFIG.studies[study].processes
        if not CONFIG.processes[process].files
    }
