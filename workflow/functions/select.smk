"""The names, inputs and settings that rules/select.smk declares its rules with."""

from decayflow.files import read_json
from decayflow.generation.layout import next_guess

STUDY_PROCESSES = [(study, p) for study in CONFIG.run for p in CONFIG.studies[study].processes]


def selection_settings(study, process):
    return {
        "name": f"{process} in {study}",
        "recipe": CONFIG.studies[study].recipe.model_dump(),
        "trees": CONFIG.processes[process].tree,
    }


def enough_chunks(study, process, wanted, chain="tuned"):
    """Adds rounds of chunks until they hold `wanted` selected events."""
    if CONFIG.processes[process].files:
        return ancient(LAYOUT.imported(study, process))
    count = LAYOUT.first_guess(study, process, wanted)
    while True:
        counted = checkpoints.count_events.get(study=study, process=process, chain=chain, chunks=count)
        found = read_json(counted.output[0])
        if found["selected"] >= wanted:
            return ancient(LAYOUT.chunks(study, process, chain, count))
        count = next_guess(count, wanted=wanted, **found)


def study_chunks(wildcards):
    return enough_chunks(wildcards.study, wildcards.process, CONFIG.studies[wildcards.study].events)


def selected_files(wildcards):
    processes = CONFIG.studies[wildcards.study].processes
    return [f"{RESULTS}/{wildcards.study}/selected/{process}.parquet" for process in processes]
