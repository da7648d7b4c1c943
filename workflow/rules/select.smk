"""Finds how many chunks a study needs, and selects its events from them."""


include: "../functions/select.smk"


wildcard_constraints:
    use="study|tuned|stock|audit",
    round=r"\d+",


checkpoint count_events:
    input:
        round_inputs,
    output:
        f"{RESULTS}/{{study}}/counts/{{process}}.{{use}}.{{round}}.json",
    log:
        f"{LOGS}/{{study}}/counts/{{process}}.{{use}}.{{round}}.log",
    threads: 1
    priority: 3
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    params:
        job=lambda w: settings(
            **selection_settings(w.study, w.process),
            wanted=wanted_events(w.study, w.use),
            give_up_after=LAYOUT.give_up_after(w.study, w.process),
            code=code_digest("jobs.count_events"),
        ),
    message:
        "Counting the selected events of {wildcards.process} in {wildcards.study}"
    shell:
        job("count_events")


rule select_events:
    input:
        lambda w: enough_chunks(w.study, w.process),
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
            lambda _, study=study, process=process: enough_chunks(study, process)
            for study, process in STUDY_PROCESSES
        ],


rule select:
    input:
        expand(f"{RESULTS}/{{study}}/cutflow.csv", study=CONFIG.run),
