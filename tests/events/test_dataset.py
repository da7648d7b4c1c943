from dataclasses import replace

import awkward as ak
import numpy as np
import pandas as pd
import pytest
from made_events import TREE, top_pairs

from decayflow.api import load_arrays, load_dataframe, load_graphs
from decayflow.config.recipe import Recipe
from decayflow.errors import InputError
from decayflow.events.chunk import write_chunk
from decayflow.events.dataset import write_dataset
from decayflow.events.identity import assign_splits, event_ids
from decayflow.events.selected import select_from_chunks, write_selected
from decayflow.tables import read_metadata

RECIPE = Recipe(objects=["lepton", *["jet"] * 5], variables={"m": "mass(jet1 + jet2)"})
SPLIT = {"train": 4, "validation": 1, "test": 1}


def build(folder, **batches):
    """The first process is the signal."""
    selected, processes = {}, {}
    for name, batch in batches.items():
        write_chunk(folder / f"{name}.chunk", [batch], {})
        settings = {"recipe": RECIPE.model_dump(), "trees": [TREE]}
        selected[name] = folder / f"{name}.parquet"
        sample = select_from_chunks([folder / f"{name}.chunk"], settings)
        write_selected(selected[name], sample, {"provenance": {}})
        processes[name] = {"label": name, "signal": not processes, "trees": [TREE]}
    path = folder / "dataset.parquet"
    write_dataset(path, selected, RECIPE, SPLIT, {"view": "pt", "processes": processes})
    return path


def test_splits_have_their_shares_and_nest():
    ids = event_ids("any", np.arange(120_000))
    usual, narrow = assign_splits(ids, 4, 1, 1), assign_splits(ids, 10, 1, 1)
    assert len(set(ids.tolist())) == len(ids)
    assert np.bincount(usual) == pytest.approx([80_000, 20_000, 20_000], abs=600)
    assert (usual[narrow > 0] == narrow[narrow > 0]).all()


def test_the_identity_of_an_event_never_changes():
    """Stored chunks hold these numbers, and published test sets rest on these splits."""
    ids = event_ids([1, "ttbar", 0], np.arange(8))
    assert (int(ids[0]), assign_splits(ids, 4, 1, 1).tolist()) == (
        7620400602205843597,
        [0, 0, 0, 0, 0, 1, 0, 0],
    )


def test_more_events_move_none_across_splits(tmp_path):
    signal, other = top_pairs(400, 1), top_pairs(200, 2)
    fewer = replace(signal, events=signal.events[150:])
    before = pd.read_parquet(build(tmp_path, a=fewer, b=other)).set_index("event_id").split
    after = pd.read_parquet(build(tmp_path, a=signal, b=other)).set_index("event_id").split
    assert (after[before.index] == before).all()


def test_backgrounds_mix_by_cross_section(tmp_path):
    batches = {
        name: top_pairs(100 * n, n, cross_section_pb=10.0**-n) for n, name in enumerate("abc", 1)
    }
    path = build(tmp_path, **batches)
    sums = pd.read_parquet(path).groupby("process").weight.sum()
    assert sums.tolist() == pytest.approx([0.1, 0.01, 0.001])
    assert read_metadata(path, "dataset")["processes"]["b"]["cross_section_pb"] == pytest.approx(
        0.01
    )
    with pytest.raises(InputError, match=r"processes\.c\.cross_section_pb: is needed"):
        build(tmp_path, **batches | {"c": top_pairs(100, 3)})


def test_repeated_events_and_tiny_samples_are_refused(tmp_path):
    batch = top_pairs(100, 1)
    renamed = replace(
        batch, events=ak.with_field(batch.events, top_pairs(100, 2).events.event_id, "event_id")
    )
    for copy in (batch, renamed):
        with pytest.raises(InputError, match="a and b: 200 events appear more than once"):
            build(tmp_path, a=batch, b=copy)
    with pytest.raises(InputError, match="b: too few events for the split"):
        build(tmp_path, a=batch, b=top_pairs(8, 2))
    assert not list(tmp_path.glob("*dataset*"))


def test_the_three_loaders_agree(tmp_path):
    path = build(tmp_path, a=top_pairs(100, 1), b=top_pairs(100, 2))
    arrays, frame, graphs = (
        load(path, "test") for load in (load_arrays, load_dataframe, load_graphs)
    )
    assert 0 < len(arrays) == len(frame) == len(graphs) < 60
    assert ak.to_numpy((arrays.p4[:, 1] + arrays.p4[:, 2]).mass) == pytest.approx(
        frame.m.to_numpy()
    )
    assert graphs[3].x[1, 1].item() == pytest.approx(frame.jet1_px[3])
    assert graphs[3].edge_index.shape == (2, 25)
    assert graphs[3].edge_label.tolist() == ak.flatten(arrays.edge_label[3, :5, :5]).to_list()
