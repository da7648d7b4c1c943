"""The names, inputs and settings that rules/select.smk declares its rules with."""

import itertools

from decayflow.files import read_json
from decayflow.generation.layout import next_guess

STUDY_PROCESSES = [(study, p) for study in CONFIG.run for p in CONFIG.studies[study].processes]


def selection_settings(study, process):
    return {
        "name": f"{process} in {study}",
        "recipe": CONFIG.studies[study].recipe.model_dump(),
        "trees": CONFIG.processes[process].tree,
    }


def wanted_events(study, use):
    """A sample is used by its study, or as one of the three chains of `validate`."""
    if use == "study":
        return CONFIG.studies[study].events
    return getattr(CONFIG.validation, f"{use}_events")


def counted(study, process, use, attempt):
    """Rounds are named by number: Snakemake would not notice that a new name is missing."""
    done = checkpoints.count_events.get(study=study, process=process, use=use, round=attempt)
    return done.output[0]


def first_chunks(study, process, use, count):
    return ageless(LAYOUT.chunks(study, process, "tuned" if use == "study" else use, count))


def round_inputs(wildcards):
    """The chunks of this round, and the count of the last round that led to them."""
    sample = wildcards.study, wildcards.process, wildcards.use
    wanted = wanted_events(wildcards.study, wildcards.use)
    if wildcards.round == "0":
        return first_chunks(*sample, LAYOUT.first_guess(wildcards.study, wildcards.process, wanted))
    last = counted(*sample, int(wildcards.round) - 1)
    return [last, *first_chunks(*sample, next_guess(wanted=wanted, **read_json(last)))]


def enough_chunks(study, process, use="study"):
    """Adds rounds of chunks until they hold the selected events that are wanted."""
    if CONFIG.processes[process].files:
        return ageless(LAYOUT.imported(study, process))
    for attempt in itertools.count():
        found = read_json(counted(study, process, use, attempt))
        if found["selected"] >= wanted_events(study, use):
            return first_chunks(study, process, use, found["chunks"])


def selected_files(wildcards):
    processes = CONFIG.studies[wildcards.study].processes
    return [f"{RESULTS}/{wildcards.study}/selected/{process}.parquet" for process in processes]
