"""The names, inputs and settings that rules/checks.smk declares its rules with."""

VALIDATION = f"{RESULTS}/validation"
# Each generated process is validated under the first study that uses it.
VALIDATED = {
    process: study
    for study, process in reversed(STUDY_PROCESSES)
    if not CONFIG.processes[process].files
    and process in (CONFIG.validation.processes or CONFIG.processes)
}


def validation_chunks(chain_name):
    wanted = getattr(CONFIG.validation, f"{chain_name}_events")
    return lambda w: enough_chunks(VALIDATED[w.process], w.process, wanted, chain_name)
