"""The names, inputs and settings that rules/generate.smk declares its rules with."""

from decayflow.generation.layout import Layout
from decayflow.generation.samples import Store, chunk_size

with stopping_on_bad_input():
    STORE = Store(CONFIG)
    LAYOUT = Layout(STORE)

TOOLS = str(STORE.tools)
GRIDPACK = f"{STORE.root}/gridpacks/{{gridpack}}.tar.gz"
CHUNK = f"{STORE.root}/chunks/{{sample}}/{{index}}.parquet"
IMPORTED = f"{STORE.root}/imported/{{file}}.parquet"


def unless_stored(pattern, inputs):
    """Snakemake takes a file for a plain source when the rule that would make it cannot run."""

    def choose(wildcards):
        if workflow.is_main_process and Path(pattern.format(**wildcards)).exists():
            return ["(this file is in the store already)"]
        return ancient(inputs(wildcards))

    return choose
