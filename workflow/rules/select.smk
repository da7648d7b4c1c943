"""Finds how many chunks a study needs, and selects its events from them."""

from decayflow.files import read_json
from decayflow.generation.layout import next_guess

STUDY_PROCESSES = [(study, p) for study in CONFIG.run for p in CONFIG.studies[study].processes]


wildcard_constraints:
    chain="tuned|stock|audit",
    chunks=r"\d+",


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


checkpoint count_events:
    input:
        lambda w: ancient(LAYOUT.chunks(w.study, w.process, w.chain, int(w.chunks))),
    output:
        f"{RESULTS}/{{study}}/counts/{{process}}.{{chain}}.{{chunks}}.json",
    log:
        f"{LOGS}/{{study}}/counts/{{process}}.{{chain}}.{{chunks}}.log",
    threads: 1
    priority: 3
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    params:
        job=lambda w: settings(
            **selection_settings(w.study, w.process),
            give_up_after=LAYOUT.give_up_after(w.study, w.process),
            code=code_digest("jobs.count_events"),
        ),
    message:
        "Counting the selected events of {wildcards.process} in {wildcards.study}"
    shell:
        job("count_events")


rule select_events:
    input:
        study_chunks,
    output:
        f"{RESULTS}/{{study}}/selected/{{process}}.parquet",
    log:
        f"{LOGS}/{{study}}/selected/{{process}}.log",
    group:
        "datasets"
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    params:
        job=lambda w: settings(
            **selection_settings(w.study, w.process),
            events=CONFIG.studies[w.study].events,
            cross_section_pb=CONFIG.processes[w.process].cross_section_pb,
            code=code_digest("jobs.select_events"),
        ),
    message:
        "Selecting {wildcards.process} for {wildcards.study}"
    shell:
        job("select_events")


rule write_cutflow:
    input:
        selected_files,
    output:
        f"{RESULTS}/{{study}}/cutflow.csv",
    log:
        f"{LOGS}/{{study}}/cutflow.log",
    group:
        "datasets"
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        job=settings(code=code_digest("jobs.write_cutflow")),
    message:
        "Writing the cut flow of {wildcards.study}"
    shell:
        job("write_cutflow")


rule generate:
    input:
        [
            lambda _, study=study, process=process: enough_chunks(
                study, process, CONFIG.studies[study].events
            )
            for study, process in STUDY_PROCESSES
        ],


rule select:
    input:
        expand(f"{RESULTS}/{{study}}/cutflow.csv", study=CONFIG.run),
