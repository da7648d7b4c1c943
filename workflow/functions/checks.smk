"""The names, inputs and settings that rules/checks.smk declares its rules with."""


def is_asked_for(study, process):
    """A scanned process stands for all its points."""
    asked, point = CONFIG.validation.processes, CONFIG.studies[study].scan_point
    is_point = point and process == CONFIG.studies[study].signal
    return not asked or (CONFIG.studies[point[0]].signal if is_point else process) in asked


VALIDATION = f"{RESULTS}/validation"
# Each generated process is validated under the first study that uses it.
VALIDATED = {
    process: study
    for study, process in reversed(STUDY_PROCESSES)
    if not CONFIG.processes[process].files
    and is_asked_for(study, process)
}


def validation_chunks(use):
    return lambda w: enough_chunks(VALIDATED[w.process], w.process, use)
