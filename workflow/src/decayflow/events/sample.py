"""Selects one process's events from its chunks or files, and gives them their weights in pb."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import awkward as ak
import numpy as np

from decayflow.config.recipe import Recipe
from decayflow.errors import InputError
from decayflow.events.chunk import Batch, mean_cross_section
from decayflow.events.cutflow import CutFlow
from decayflow.events.file_kinds import blaming
from decayflow.events.identity import scramble
from decayflow.events.selection import select
from decayflow.events.watch import Watch
from decayflow.physics.decay_tree import DecayTrees

# A source's name, and its events, which are read only if they are needed.
Source = tuple[Path, Iterable[Batch]]
# Between the estimates of one cross section, even from a few hundred events.
LARGEST_SPREAD = 1.25


@dataclass
class Part:
    """What one source gave, with the generator's own weights."""

    path: Path
    events: list[ak.Array] = field(default_factory=list)
    flow: CutFlow = field(default_factory=CutFlow)
    cross_section_pb: float | None = None


@dataclass
class Sample:
    events: ak.Array
    flow: CutFlow
    sources_used: int
    # False when nothing states a cross section, and the weights are the generator's.
    weights_in_pb: bool


def select_sample(
    sources: Iterable[Source],
    recipe: Recipe,
    trees: DecayTrees | None,
    wanted: int | None = None,
    cross_section_pb: float | None = None,
) -> Sample:
    """At most `wanted` events, from as few sources as hold them; the cut flow covers those."""
    parts: list[Part] = []
    watch = Watch(recipe, trees)
    for path, batches in sources:
        with blaming(path):
            parts.append(_select_part(path, batches, recipe, watch))
        if wanted is not None and sum(part.flow.last.events for part in parts) >= wanted:
            break
    watch.complain([part.path for part in parts])
    _refuse_mixtures(parts)
    factors = _normalisation(parts, cross_section_pb)
    flow = sum((part.flow.scaled(k) for part, k in zip(parts, factors, strict=True)), CutFlow())
    events = ak.concatenate(
        [
            ak.with_field(batch, batch.weight * factor, "weight")
            for part, factor in zip(parts, factors, strict=True)
            for batch in part.events
        ]
    )
    if wanted is not None and len(events) > wanted:
        events = _trim(events, wanted, len(events) - parts[-1].flow.last.events)
    in_pb = cross_section_pb is not None or all(part.cross_section_pb for part in parts)
    return Sample(events, flow, len(parts), in_pb)


def _select_part(path: Path, batches: Iterable[Batch], recipe: Recipe, watch: Watch) -> Part:
    part, before, after = Part(path), CutFlow(), CutFlow()
    sigmas = []
    for batch in batches:
        selected, flow = select(batch.events, recipe, watch.trees)
        watch.note(batch.events)
        part.events.append(ak.to_packed(selected))
        before, after = before + batch.counts, after + flow
        sigmas.append((batch.cross_section_pb, batch.counts))
    part.flow = before + after
    part.cross_section_pb = mean_cross_section(sigmas)
    return part


def _refuse_mixtures(parts: list[Part]) -> None:
    """The files of a process are averaged, which is right only if each is a fair sample of it."""
    known = sorted(
        (part for part in parts if part.cross_section_pb), key=lambda p: p.cross_section_pb or 0
    )
    sigmas = [part.cross_section_pb or 0 for part in known]
    if sigmas and sigmas[-1] > LARGEST_SPREAD * sigmas[0]:
        raise InputError(
            f"{known[0].path} has {sigmas[0]:.4g} pb and {known[-1].path} has {sigmas[-1]:.4g} pb; "
            "make each slice or channel a process of its own"
        )
    ids = [np.concatenate([ak.to_numpy(batch.event_id) for batch in part.events]) for part in parts]
    _, group, sizes = np.unique(np.concatenate(ids), return_inverse=True, return_counts=True)
    owners = np.repeat(np.arange(len(parts)), [len(each) for each in ids])[sizes[group] > 1]
    if len(owners):
        names = " and ".join(str(parts[owner].path) for owner in np.unique(owners)[:2])
        raise InputError(f"{names}: the same events appear more than once")


def _normalisation(parts: list[Part], stated_pb: float | None) -> list[float]:
    """What to multiply each source's weights by. A source counts by its number of events."""
    counts = [part.flow.generated for part in parts]
    if any(count.sum_weights <= 0 for count in counts) and (stated_pb or parts[0].cross_section_pb):
        raise InputError("the generator weights of a file do not add up to a positive number")
    factors = [1.0] * len(parts)
    if all(part.cross_section_pb for part in parts):
        total = sum(count.events for count in counts)
        factors = [
            (part.cross_section_pb or 0) * count.events / total / count.sum_weights
            for part, count in zip(parts, counts, strict=True)
        ]
    if stated_pb is None:
        return factors
    generated = sum(k * count.sum_weights for k, count in zip(factors, counts, strict=True))
    return [k * stated_pb / generated for k in factors]


def _trim(events: ak.Array, wanted: int, whole: int) -> ak.Array:
    """Keep the first `whole` events and a fair draw of the rest, at the same total weight."""
    rank = np.argsort(scramble(ak.to_numpy(events.event_id[whole:])))
    kept = events[np.concatenate([np.arange(whole), whole + np.sort(rank[: wanted - whole])])]
    return ak.with_field(
        kept, kept.weight * (ak.sum(events.weight) / ak.sum(kept.weight)), "weight"
    )


def refuse_empty(flow: CutFlow, name: str) -> None:
    for step, count in flow.steps.items():
        if count.events == 0:
            raise InputError(f"{name}: none of {flow.generated.events:,} events passes '{step}'")
