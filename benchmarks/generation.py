"""Selected events per core-second from gridpack to selected table, beside the stock chain.

Run it from the checkout. It installs and integrates what `./run` has not. See docs/generation.md.
"""

import argparse
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread
from typing import Any

import psutil
import uproot

from decayflow.config.load import load_config, read_yaml
from decayflow.config.process import NanoAOD
from decayflow.events.chunk import read_chunk
from decayflow.events.readers import read_reconstructed
from decayflow.events.sample import Source, select_sample
from decayflow.files import make_once, write_json
from decayflow.generation import gridpack
from decayflow.generation.chunks import make_chunk
from decayflow.generation.install import install_generators
from decayflow.generation.layout import Layout
from decayflow.generation.madgraph import build_gridpack
from decayflow.generation.samples import Store, chunk_size
from decayflow.generation.simulate import Chunk
from decayflow.generation.stock import run_stock
from decayflow.generation.toolchain import Toolchain, scratch
from decayflow.physics.decay_tree import DecayTrees

STUDY_OF = {
    "tth": "lbn",
    "ttbb": "lbn",
    "ttbar": "decay_2hdm",
    "two_hdm": "decay_2hdm",
    "zprime": "decay_zprime",
    "ttbb_pythia": "lbn",
}
# Chunks of 8,000 and 2,000 events take about as long, so start-up weighs the same on both sides.
TUNED_CHUNK, STOCK_CHUNK = 5, 0
TRUTH_LEAVES = [
    f"Particle/Particle.{leaf}" for leaf in ("PID", "Status", "M1", "E", "Px", "Py", "Pz")
]

CONFIG = load_config(read_yaml(Path("config.yaml")))
STORE = Store(CONFIG)
TOOLS = Toolchain(STORE.tools, quiet=True)
Row = dict[str, Any]


@dataclass
class Run:
    generated: int
    selected: int
    core_seconds: float
    reading_seconds: float
    size: int
    memory: int


def core_seconds(work: Callable[[], Any]) -> tuple[Any, float]:
    """Of this process and all that it starts."""
    before = sum(os.times()[:4])
    result = work()
    return result, sum(os.times()[:4]) - before


def run_chain(process: str, stock: bool, core: int = 0, index: int | None = None) -> Run:
    """On one core, with the peak of the summed memory of the job's processes."""
    os.sched_setaffinity(0, {sorted(os.sched_getaffinity(0))[core]})
    study, trees = CONFIG.studies[STUDY_OF[process]], DecayTrees(CONFIG.processes[process].tree)
    sample = STORE.sample(process, study.acceptance, "stock" if stock else "tuned")
    packed = stored_gridpack(process) if sample["madgraph"] else None
    memory, finished = [0], Event()
    Thread(target=watch_memory, args=(memory, finished)).start()
    with scratch() as folder:
        index = (STOCK_CHUNK if stock else TUNED_CHUNK) if index is None else index
        chunk = Chunk(sample, index, TOOLS, folder)
        files, making = core_seconds(lambda: (stock_files if stock else tuned_files)(chunk, packed))
        finished.set()
        sources: list[Source] = [
            (file, read_reconstructed(file, NanoAOD()) if stock else read_chunk(file))
            for file in files
        ]
        found, selecting = core_seconds(lambda: select_sample(sources, study.recipe, trees))
        reading = core_seconds(lambda: list(map(read_truth, files)))[1] if stock else selecting
        size = sum(file.stat().st_size for file in files)
    return Run(
        found.flow.generated.events,
        len(found.events),
        making + selecting,
        reading,
        size,
        max(memory),
    )


def stored_gridpack(process: str) -> Path:
    path, (card, model) = Path(Layout(STORE).gridpack(process)), STORE.gridpack(process)
    make_once(path, lambda: build_gridpack(card, model, TOOLS, path, 1))
    return path


def watch_memory(samples: list[int], finished: Event) -> None:
    while not finished.wait(1):
        with suppress(psutil.NoSuchProcess):
            family = [psutil.Process(), *psutil.Process().children(recursive=True)]
            samples.append(sum(member.memory_info().rss for member in family))


def tuned_files(chunk: Chunk, packed: Path | None) -> list[Path]:
    make_chunk(chunk, packed, chunk.folder / "chunk.parquet")
    return [chunk.folder / "chunk.parquet"]


def stock_files(chunk: Chunk, packed: Path | None) -> list[Path]:
    assert packed is not None
    gridpack.unpack(packed, TOOLS, chunk.folder)
    hard = gridpack.run_as_shipped(
        chunk_size(chunk.index), chunk.seed("madgraph"), TOOLS, chunk.folder
    )
    return list(run_stock(chunk, len(hard[1]), hard))


def read_truth(path: Path) -> None:
    with uproot.open(path) as file:
        for leaf in TRUTH_LEAVES:
            file["Delphes"][leaf].array()


def row(
    name: str, ours: float, baseline: float | None, unit: str, less_is_better: bool = False
) -> Row:
    ratio = baseline and (baseline / ours if less_is_better else ours / baseline)
    return {"name": name, "ours": ours, "baseline": baseline, "ratio": ratio, "unit": unit}


def alone(*arguments: Any) -> Run:
    """In a process of its own, so that nothing is left over from an earlier row."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(run_chain, *arguments).result()


def process_rows(process: str) -> Iterator[Row]:
    ours = alone(process, False)
    if not CONFIG.processes[process].madgraph:
        yield row(process, ours.generated / ours.core_seconds, None, "generated / core-s")
        yield row(f"{process}_selected", ours.selected, None, f"of {ours.generated}")
        return
    stock = alone(process, True)
    # A few dozen selected events would make the ratio noisy. `validate` shows that the two chains
    # have one efficiency, to within the filters' loss, which ours is charged in full.
    efficiency = (ours.selected + stock.selected) / (ours.generated + stock.generated)
    rates = [efficiency * run.generated / run.core_seconds for run in (ours, stock)]
    yield row(process, 0.995 * rates[0], rates[1], "selected / core-s")
    sizes = [run.size / run.generated for run in (ours, stock)]
    yield row(f"{process}_size", sizes[0], sizes[1], "bytes / generated", less_is_better=True)
    yield row(f"{process}_memory", ours.memory / 1e6, stock.memory / 1e6, "MB", less_is_better=True)
    rates = [run.generated / run.reading_seconds for run in (ours, stock)]
    yield row(f"{process}_selection", rates[0], rates[1], "generated / core-s")


def two_cores_row() -> Row:
    rates = []
    for cores in (2, 1):
        start = time.perf_counter()
        with ProcessPoolExecutor(cores) as pool:
            runs = [pool.submit(run_chain, "tth", False, core, 2 + core) for core in range(cores)]
            rates.append(
                sum(run.result().generated for run in runs) / (time.perf_counter() - start)
            )
    return row("two_cores", rates[0], rates[1], "generated / s")


def integration_row(process: str) -> Row:
    """Both chains draw from this one gridpack."""
    card, model = STORE.gridpack(process)
    with scratch() as folder:
        _, seconds = core_seconds(lambda: build_gridpack(card, model, TOOLS, folder / "built", 1))
    return row(f"{process}_integration", seconds, seconds, "core-s", less_is_better=True)


def all_rows(names: list[str]) -> Iterator[Row]:
    for name in names:
        if name == "integration":
            yield from (integration_row(p) for p in STUDY_OF if CONFIG.processes[p].madgraph)
        else:
            yield from [two_cores_row()] if name == "two_cores" else process_rows(name)


def main() -> None:
    names = [*STUDY_OF, "two_cores", "integration"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    arguments = parser.parse_args()
    make_once(STORE.marker, lambda: install_generators(STORE.pins, STORE.tools, STORE.marker))
    rows = []
    for found in all_rows(arguments.only):
        rows.append(found)
        figures = "".join(
            f"{found[key] or float('nan'):>12,.2f}" for key in ("ours", "baseline", "ratio")
        )
        print(f"{found['name']:<24}{figures}  {found['unit']}", flush=True)
    if arguments.json:
        write_json(arguments.json, rows)


if __name__ == "__main__":
    main()
