"""The names, inputs and settings that rules/figures.smk declares its rules with."""

from decayflow.figures.catalogue import FAMILIES, FROM_DATASETS_ALONE, families_of

# A study as written → the studies that its scan expands into.
SCANS = {}
for name in CONFIG.run:
    if point := CONFIG.studies[name].scan_point:
        SCANS.setdefault(point[0], []).append(name)


def captions(study, family):
    """A family's titles, captions and table rows, for the report."""
    return f"{RESULTS}/{study}/captions/{family}.json"


def exhibits(folder, names, shown, other):
    """Each name's two files. `snakemake --report` includes the first."""
    stem = f"{RESULTS}/{{study}}/{folder}/"
    place = {"category": "{study}", "subcategory": folder.capitalize()}
    return [
        *(report(f"{stem}{name}.{shown}", labels={"name": name}, **place) for name in names),
        *(f"{stem}{name}.{other}" for name in names),
    ]


def datasets(wildcards):
    views = CONFIG.views(wildcards.study)
    return [f"{RESULTS}/{wildcards.study}/datasets/{view}.parquet" for view in views]


def trained(wildcards):
    """metrics.csv stands for the trainings, since it depends on all their files."""
    return [f"{RESULTS}/{wildcards.study}/metrics.csv", *datasets(wildcards)]


def matched_study(name):
    """The study that adds a column to this one's Table 1, if it is part of the run."""
    other = CONFIG.studies[name].matched_study
    return other if other in CONFIG.run else None


def study_settings(name, with_models=True):
    study = CONFIG.studies[name]
    labels = {key: each.label or key.upper() for key, each in study.models.items()}
    shared = {"views": CONFIG.views(name), "reproduces": study.reproduces}
    if not with_models:
        return shared
    return shared | {"labels": labels, "matched_study": matched_study(name)}


def family_settings(adapter, package, family):
    code = code_digest(f"jobs.{adapter}", f"{package}.{family}")
    with_models = family not in FROM_DATASETS_ALONE
    return lambda wildcards: settings(
        family=family, study=study_settings(wildcards.study, with_models), code=code
    )


def scan_settings(wildcards):
    names = SCANS[wildcards.study]
    _, parameters, values = zip(*(CONFIG.studies[name].scan_point for name in names))
    return settings(
        parameter=parameters[0],
        values=values,
        study=study_settings(names[0]),
        code=code_digest("jobs.draw_scan"),
    )


def figure_files(study, family, names):
    files = [f"{RESULTS}/{study}/figures/{name}.{kind}" for name in names for kind in ("png", "pdf")]
    return [captions(study, family), *files]
