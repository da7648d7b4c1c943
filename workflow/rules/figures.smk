"""Datasets and metrics → figures, with a rule for each family."""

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


def study_settings(name, with_models=True):
    study = CONFIG.studies[name]
    labels = {key: each.label or key.upper() for key, each in study.models.items()}
    shared = {"views": CONFIG.views(name), "reproduces": study.reproduces}
    return shared | {"labels": labels} if with_models else shared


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
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(15),
    params:
        job=scan_settings,
    shell:
        job("draw_scan")
