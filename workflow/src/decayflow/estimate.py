"""What a scale will cost in core-hours and disk, before it runs."""

from dataclasses import dataclass
from pathlib import Path

from decayflow.events.selected import select_from_chunks
from decayflow.generation.layout import Layout
from decayflow.generation.samples import chunk_size, chunks_for
from decayflow.tables import read_metadata
from decayflow.training.plan import estimated_core_seconds, trainings

# Means over the default studies, on a Zen 3 core. The store's own chunks take precedence.
SECONDS_PER_GENERATED, BYTES_PER_GENERATED = 0.01, 280
BYTES_PER_SELECTED_AND_VIEW, BYTES_PER_SCORE = 450, 20
TYPICAL_EFFICIENCY = 0.05


@dataclass
class Item:
    name: str
    core_seconds: float
    size: float
    note: str


def estimate(layout: Layout) -> str:
    config = layout.config
    # Studies can share a sample, and then the larger need counts.
    samples: dict[Path, Item] = {}
    others = []
    for name in config.run:
        study = config.studies[name]
        if study.events is None:
            others.append(Item(f"train {name}", 0, 0, "unknown: it takes all that its files hold"))
            continue
        for process in study.processes:
            if not config.processes[process].files:
                folder, item = _simulation(layout, name, process, study.events)
                samples[folder] = max(item, samples.get(folder, item), key=lambda each: each.size)
        events, jobs = study.events * len(study.processes), trainings(study, config.seed)
        share = study.split.train / sum(study.split.model_dump().values())
        seconds = sum(estimated_core_seconds(job, int(share * events)) for job in jobs)
        per_event = BYTES_PER_SELECTED_AND_VIEW * (1 + len(config.views(name)))
        size = events * (per_event + len(jobs) * (1 - share) * BYTES_PER_SCORE)
        others.append(Item(f"train {name}", seconds, size, f"{len(jobs):,} trainings, on a CPU"))
    items = [*samples.values(), *others]
    total = Item("total", sum(i.core_seconds for i in items), sum(i.size for i in items), "")
    rows = (
        f"{i.name:<32}{i.core_seconds / 3600:>12,.2f}{i.size / 1e9:>10,.3f}  {i.note}"
        for i in [*items, total]
    )
    return (
        "\n".join([f"{f'Cost of scale {config.scale}':<32}{'core-hours':>12}{'GB':>10}", *rows])
        + "\n"
    )


def _simulation(layout: Layout, study: str, process: str, wanted: int) -> tuple[Path, Item]:
    folder = Path(layout.chunks(study, process, "tuned", 1)[0]).parent
    stored = sorted(folder.glob("[0-9]*.parquet"))
    efficiency = layout.config.studies[study].expected_efficiency.get(process)
    note = (
        "at typical rates"
        if efficiency
        else f"at typical rates, if {TYPICAL_EFFICIENCY:.0%} are selected"
    )
    seconds, size = SECONDS_PER_GENERATED, float(BYTES_PER_GENERATED)
    if stored:
        trees, recipe = layout.config.processes[process].tree, layout.config.studies[study].recipe
        flow = select_from_chunks(stored[-1:], {"recipe": recipe.model_dump(), "trees": trees}).flow
        generated = flow.generated.events
        seconds = read_metadata(stored[-1], "chunk")["provenance"]["core_seconds"] / generated
        size = stored[-1].stat().st_size / generated
        # A rare process may have no selected event in a small chunk.
        efficiency = flow.last.events / generated or efficiency or 1 / generated
        note = "at the rates of its last stored chunk" + ", which selects none" * (
            not flow.last.events
        )
    needed = range(chunks_for(wanted / (efficiency or TYPICAL_EFFICIENCY)))
    events = sum(map(chunk_size, set(needed) - {int(path.stem) for path in stored}))
    item = Item(
        f"simulate {process} ({study})",
        events * seconds,
        events * size,
        f"{events:,} events, {note}",
    )
    return folder, item
