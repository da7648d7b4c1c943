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


def ageless(files):
    """Only a file that exists may be `ancient`.

    If Snakemake plans again while the job for an ancient file is running, and the file has just
    appeared, it drops all that comes after that job and reports success.
    """
    return [ancient(file) if Path(file).exists() else file for file in files]


def unless_stored(pattern, inputs):
    """Snakemake takes a file for a plain source when the rule that would make it cannot run."""

    def choose(wildcards):
        if workflow.is_main_process and Path(pattern.format(**wildcards)).exists():
            return ["(this file is in the store already)"]
        return ageless(inputs(wildcards))

    return choose
