"""The real generators, against their own stock ways of running."""

import re
from dataclasses import replace

import awkward as ak
import numpy as np
import pytest
from scipy import stats

from decayflow.config.load import load_config
from decayflow.config.process import NanoAOD
from decayflow.errors import InputError
from decayflow.events.readers import read_reconstructed
from decayflow.events.selection import find_partons, select
from decayflow.generation import external, gridpack, lhe
from decayflow.generation.chunks import make_pileup
from decayflow.generation.fates import PASSED
from decayflow.generation.madgraph import build_gridpack
from decayflow.generation.samples import Store
from decayflow.generation.simulate import Chunk, simulate
from decayflow.generation.stock import run_stock
from decayflow.physics.decay_tree import DecayTrees


@pytest.fixture
def make(raw_config, tools, tmp_path):
    def chunk(process, study=None, chain="tuned"):
        config = load_config(raw_config)
        acceptance = config.studies[study].acceptance if study else None
        return Chunk(Store(config).sample(process, acceptance, chain), 0, tools, tmp_path)

    return chunk


@pytest.fixture(scope="module")
def unpacked(tth_gridpack, tools, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gridpack")
    gridpack.unpack(tth_gridpack, tools, folder)
    return folder


def test_events_of_an_lhe_file_keep_their_place_in_it(make, unpacked, tools, monkeypatch):
    chunk = make("tth")  # It deals the events to two decay cards.
    header, events = gridpack.draw_events(13, 5, tools, unpacked)
    path = chunk.folder / "own.lhe"
    path.write_text(lhe.join(header, [lhe.with_weight(e, n + 1) for n, e in enumerate(events)]))
    monkeypatch.setattr(external, "LHE_PIECE", 8)
    batches = list(external.simulate_file(path, chunk))
    entries = np.concatenate([batch.entries for batch in batches])
    weights = np.concatenate([batch.events.weight.to_numpy() for batch in batches])
    assert sorted(entries) == list(range(13))
    assert weights / weights[entries == 0] == pytest.approx(entries + 1, rel=1e-3)


def test_our_pipe_gives_the_very_events_of_delphes_pythia8(make, unpacked, tools):
    chunk = make("tth")
    # Leaving unseen particles out shifts the detector's random numbers, and so would a second part.
    card = re.sub(r"set Decayflow.*", "", chunk.sample["delphes"])
    chunk = replace(
        chunk, sample=chunk.sample | {"delphes": card, "pythia": chunk.sample["pythia"][:1]}
    )
    hard = gridpack.draw_events(60, 5, tools, unpacked)
    ours = simulate(chunk, 60, hard).events
    (path,) = run_stock(chunk, 60, hard)
    (theirs,) = read_reconstructed(path, NanoAOD())
    assert ak.sum(ours.Jet.btag) > 60
    for name in ("Jet", "Electron", "Muon", "Photon", "MissingET"):
        assert ours[name].to_list() == theirs.events[name].to_list()

    (chunk.folder / path.name).unlink()
    (path,) = run_stock(replace(chunk, sample=chunk.sample | {"stock": True}), 60, hard)
    (full,) = read_reconstructed(path, NanoAOD())
    assert ours.Truth.to_list() == full.events.Truth.to_list()
    assert ours.Jet[0].to_list() == full.events.Jet[0].to_list()


def test_drawn_events_are_distributed_like_the_gridpacks_own(unpacked, tools):
    def momenta(events):
        rows = np.array(
            [[line.split()[6:10] for line in e.splitlines()[4:7]] for e in events], float
        )
        pt, weight = np.hypot(rows[..., 0], rows[..., 1]), [float(e.split()[3]) for e in events]
        return np.column_stack([pt, rows[..., 2], rows[..., 3].sum(1)]), np.array(weight)

    header, events = gridpack.draw_events(6000, 1, tools, unpacked)
    stock_header, stock_events = gridpack.run_as_shipped(3000, 2, tools, unpacked)
    (ours, weight), (theirs, _) = momenta(events), momenta(stock_events)
    assert len(np.unique(ours[:, 0])) == 6000
    assert weight.mean() == pytest.approx(lhe.cross_section(header))
    assert weight.mean() == pytest.approx(lhe.cross_section(stock_header), rel=0.02)
    unweighted = ours[np.random.default_rng(1).random(6000) * weight.max() < weight]
    assert stats.ks_2samp(unweighted, theirs).pvalue.min() > 1e-3
    assert gridpack.draw_events(50, 1, tools, unpacked) == gridpack.draw_events(
        50, 1, tools, unpacked
    )


def test_the_gridpacks_own_script_still_follows_its_seed(unpacked, tools):
    gridpack.draw_events(50, 1, tools, unpacked)
    first, second = (gridpack.run_as_shipped(300, seed, tools, unpacked)[1] for seed in (11, 22))
    assert not {event.splitlines()[2] for event in first} & {e.splitlines()[2] for e in second}


def test_forced_decays_give_both_charges_and_their_branching_ratio(
    make, unpacked, tools, raw_config
):
    chunk = make("tth", "lbn", "audit")
    hard = gridpack.draw_events(400, 3, tools, unpacked)
    batch = simulate(chunk, 400, hard)
    branching = 2 * (2 * 0.108) * 0.676 * 0.58
    assert batch.cross_section_pb == pytest.approx(lhe.cross_section(hard[0]) * branching, rel=0.02)
    trees = DecayTrees([raw_config["processes"]["tth"]["tree"]])
    tree, partons = find_partons(batch.events, trees)
    assert (tree == 0).all()
    assert ak.sum(partons.pid[:, 1] > 0) == 200

    selected, _ = select(batch.events, load_config(raw_config).studies["lbn"].recipe, trees)
    vetoed = batch.events.event_id[batch.events.fate != PASSED]
    assert len(selected) > 10
    assert len(vetoed) > 200
    assert len(set(selected.event_id) & set(vetoed)) <= 1


def test_the_papers_pythia_only_background(make, raw_config):
    batch = simulate(make("ttbb_pythia", "lbn"), 1500, None)
    # MadGraph gives 505 pb for top pairs: 86 % from gluons, and 29 % semi-leptonic.
    assert batch.cross_section_pb == pytest.approx(505 * 0.86 * 0.29, rel=0.15)
    assert 0 < len(batch.events) < 60
    tree, partons = find_partons(
        batch.events, DecayTrees([raw_config["processes"]["ttbb"]["tree"]])
    )
    extra = partons[tree == 0][:, 6:]
    assert 0 < len(extra) < len(batch.events)
    assert ak.min(np.hypot(extra.px, extra.py)) > 20


def test_a_setting_that_pythia_rejects_is_quoted(make):
    chunk = make("tth_pythia")
    with pytest.raises(InputError, match="Top:gg2tbar"):
        simulate(replace(chunk, sample=chunk.sample | {"pythia": [["Top:gg2tbar = on"]]}), 5, None)


@pytest.mark.parametrize(
    ("commands", "settings", "quoted"),
    [
        (["generate p p > t tbar"], [], "No particle tbar in model"),
        pytest.param(["generate e+ e- > mu+ mu-"], ["set ptbb 5"], "ptbb", marks=pytest.mark.slow),
    ],
)
def test_a_card_that_madgraph_rejects_is_quoted(tools, tmp_path, commands, settings, quoted):
    with pytest.raises(InputError, match=quoted):
        build_gridpack({"commands": commands, "settings": settings}, None, tools, tmp_path / "g", 1)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_pileup_adds_jets(make, raw_config, tools, tmp_path):
    clean = simulate(make("tth_pythia"), 60, None).events
    raw_config["detector"] = {"card": "cards/delphes/cms_pileup.tcl", "pileup": 80}
    bias = Store(load_config(raw_config)).minimum_bias()
    make_pileup(Chunk(bias, 0, tools, tmp_path), tmp_path / "with space.pileup")
    chunk = replace(make("tth_pythia"), pileup_file=tmp_path / "with space.pileup")
    busy = simulate(chunk, 60, None).events
    assert busy.Truth.to_list() == clean.Truth.to_list()
    assert ak.count(busy.Jet.pt) > 1.1 * ak.count(clean.Jet.pt)
