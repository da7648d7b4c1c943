"""Selects one process's events from its chunks or files, and gives them their weights in pb."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import awkward as ak
import numpy as np

from decayflow.config.recipe import Recipe
from decayflow.errors import InputError
from decayflow.events.chunk import Batch
from decayflow.events.cutflow import CutFlow
from decayflow.events.file_kinds import blaming
from decayflow.events.identity import scramble
from decayflow.events.selection import find_partons, select
from decayflow.physics.decay_tree import DecayTrees

# A source's name, and its events, which are read only if they are needed.
Source = tuple[Path, Iterable[Batch]]


@dataclass
class Part:
    """What one source gave, with the generator's own weights."""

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
    for path, batches in sources:
        with blaming(path):
            parts.append(_select_part(batches, recipe, trees))
        if wanted is not None and sum(part.flow.last.events for part in parts) >= wanted:
            break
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


def _select_part(batches: Iterable[Batch], recipe: Recipe, trees: DecayTrees | None) -> Part:
    part, before, after = Part(), CutFlow(), CutFlow()
    sigmas = []
    for batch in checked(batches, recipe, trees):
        selected, flow = select(batch.events, recipe, trees)
        part.events.append(ak.to_packed(selected))
        before, after = before + batch.counts, after + flow
        if batch.counts.steps:
            sigmas.append((batch.cross_section_pb, batch.counts.generated.events))
    part.flow = before + after
    if all(sigma for sigma, _ in sigmas):
        part.cross_section_pb = sum((s or 0) * n for s, n in sigmas) / before.generated.events
    return part


def checked(batches: Iterable[Batch], recipe: Recipe, trees: DecayTrees | None) -> Iterator[Batch]:
    """Pass batches through, and then complain of what no event of a sizeable source had."""
    jets = recipe.selection.jets
    seen_jets, with_truth, tag_fired, tree_found = 0, 0, not jets.min_b_tagged, trees is None
    for batch in batches:
        yield batch
        events = batch.events
        if not tag_fired:
            seen_jets += ak.count(events.Jet.btag)
            tag_fired = ak.any((events.Jet.btag >> jets.b_tag_bit) & 1, axis=None)
        if not tree_found and "Truth" in events.fields:
            with_truth += len(events)
            tree_found = bool((find_partons(events[:2000], trees)[0] >= 0).any())
    if not tree_found and with_truth and trees is not None:
        raise InputError(f"none of its {with_truth:,} events holds the decay tree {trees}")
    if not tag_fired and seen_jets >= 100:
        raise InputError(
            f"none of its {seen_jets:,} jets is b-tagged; check selection.jets.b_tag_bit "
            f"({jets.b_tag_bit}), the detector card, or the process's nanoaod.b_tag"
        )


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
