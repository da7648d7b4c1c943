"""Generators, gridpacks and chunks.

These files are shared between runs, and their names hold a digest of all that decides them. So one
that exists is never remade (`unless_stored`), deleted (`update`) or judged by its age (`ageless`).
"""


include: "../functions/generate.smk"


wildcard_constraints:
    gridpack=r"\w+-\w+",
    sample=r"\w+-\w+",
    index=r"\d+",
    file=r"\w+",


localrules:
    install_generators,


rule install_generators:
    input:
        unless_stored(LAYOUT.marker, lambda _: []),
    output:
        update(LAYOUT.marker),
    log:
        "results/logs/install_generators.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        job=settings(pins=STORE.pins),
    message:
        "Installing MadGraph, Pythia and Delphes (once; 0.7 GB to download)"
    shell:
        job("install_generators")


rule build_gridpack:
    input:
        unless_stored(GRIDPACK, lambda _: LAYOUT.tool_inputs),
    output:
        update(GRIDPACK),
    log:
        "results/logs/gridpacks/{gridpack}.log",
    threads: 1
    priority: 2
    resources:
        mem_mb=growing(2000),
        runtime=growing(60),
    params:
        job=lambda w: settings(tools=TOOLS, **LAYOUT.gridpacks[w.gridpack]),
    message:
        "Integrating {wildcards.gridpack} (once; a minute or two)"
    shell:
        job("build_gridpack")


rule make_pileup:
    input:
        unless_stored(LAYOUT.pileup, lambda _: LAYOUT.tool_inputs),
    output:
        update(LAYOUT.pileup),
    log:
        "results/logs/make_pileup.log",
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(20),
    params:
        job=settings(tools=TOOLS, sample=STORE.minimum_bias()),
    message:
        "Simulating minimum-bias collisions for pile-up"
    shell:
        job("make_pileup")


rule simulate_chunk:
    input:
        unless_stored(CHUNK, lambda w: LAYOUT.samples[w.sample]["inputs"]),
    output:
        update(CHUNK),
    log:
        "results/logs/chunks/{sample}/{index}.log",
    threads: 1
    priority: 1
    resources:
        mem_mb=growing(1500),
        runtime=lambda w, attempt: attempt
        * int(10 + chunk_size(int(w.index)) * (1 + CONFIG.detector.pileup / 5) / 1000),
    params:
        job=lambda w: settings(
            tools=TOOLS, sample=LAYOUT.samples[w.sample]["sample"], index=int(w.index)
        ),
    message:
        "Simulating {wildcards.sample}, chunk {wildcards.index}"
    shell:
        job("simulate_chunk")


rule import_file:
    input:
        unless_stored(IMPORTED, lambda w: LAYOUT.imports[w.file]["inputs"]),
    output:
        update(IMPORTED),
    log:
        "results/logs/imported/{file}.log",
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(240),
    params:
        job=lambda w: settings(tools=TOOLS, **LAYOUT.imports[w.file]["how"]),
        file=lambda w: LAYOUT.imports[w.file]["how"]["file"],
    message:
        "Reading {params.file}"
    shell:
        job("import_file")
