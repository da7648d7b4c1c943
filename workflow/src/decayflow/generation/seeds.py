"""Seeds and event identities, all derived from the master seed."""

from decayflow.files import digest

# The largest seed that MadGraph and Pythia both take.
MAX_SEED = 900_000_000
TOOLS = ("madgraph", "pythia", "delphes")
SEEDS_PER_TOOL = 16
# Coprime to MAX_SEED, so a process's seeds never repeat; large, so none are neighbours.
STRIDE = 556_230_587


def derive_seed(master: int, process: str, chunk: int, tool: str, part: int = 0) -> int:
    start = int(digest([master, process]), 16)
    step = (chunk * len(TOOLS) + TOOLS.index(tool)) * SEEDS_PER_TOOL + part
    return 1 + (start + step * STRIDE) % MAX_SEED
