"""`decayflow select` on files that other people made."""

import csv
import gzip
import io

import awkward as ak
import numpy as np
import pytest
import uproot
from made_events import TREE

from decayflow.config.process import NanoAOD
from decayflow.errors import InputError
from decayflow.events.readers import read_reconstructed
from decayflow.events.selection import find_partons
from decayflow.one_off.select import select_files
from decayflow.physics.decay_tree import DecayTrees


@pytest.fixture
def run_select(raw_config, tmp_path, capsys):
    def run(*files):
        select_files(list(files), "decay_2hdm", "ttbar", tmp_path / "out.parquet", None)
        rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
        assert len(ak.from_parquet(tmp_path / "out.parquet")) == int(rows[-1]["events"])
        return [(int(row["events"]), float(row["sum_weights"])) for row in rows]

    return run


def events_of(path, **options):
    return ak.concatenate([batch.events for batch in read_reconstructed(path, NanoAOD(**options))])


def test_truth_from_a_full_delphes_record(public_data):
    events = events_of(public_data / "uproot-issue513.root")
    tree, partons = find_partons(events, DecayTrees([TREE]))
    assert tree[8] == 0
    assert abs(partons[8, 1].pid) == 11
    # Whatever the decays, and in spite of W -> W gamma: two tops, two Ws and six products.
    assert ak.num(events.Truth).to_list() == [10] * 10
    w = partons[8, 1:3]
    squares = [ak.sum(w[name]) ** 2 for name in ("E", "px", "py", "pz")]
    assert 70 < np.sqrt(squares[0] - sum(squares[1:])) < 90


def test_nanoaod_truth_agrees_with_its_own_flags(public_data):
    path = public_data / "nano_tt_v12.root"
    raw = uproot.open(path)["Events"].arrays(["GenPart_pdgId", "GenPart_statusFlags"])
    code, is_hard_process = abs(raw.GenPart_pdgId), raw.GenPart_statusFlags & (1 << 7) > 0
    expected = ak.any(((code == 11) | (code == 13)) & is_hard_process, axis=1)
    assert 100 < ak.sum(expected) < 170
    assert (
        find_partons(events_of(path), DecayTrees([TREE]))[0] == 0
    ).tolist() == expected.to_list()


def test_nanoaod_weights_and_settings(public_data, run_select):
    path = public_data / "nano_tt_v12.root"
    raw = uproot.open(path)["Events"].arrays(["genWeight", "PuppiMET_pt"])
    assert run_select(path)[0] == (200, pytest.approx(ak.sum(raw.genWeight), rel=1e-5))
    assert ak.all(events_of(path, met="PuppiMET").MissingET.pt == raw.PuppiMET_pt)
    with pytest.raises(InputError, match="has no branch Jet_btagCSVV2"):
        events_of(path, b_tag="Jet_btagCSVV2")


def test_the_default_tagger_is_one_that_was_run(public_data):
    events = events_of(public_data / "nanoAOD_2015_CMS_Open_Data_ttbar.root")
    assert ak.any(events.Jet.btag)
    assert ak.sum(events.weight < 0) == 26


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("uproot-issue513.root", "has no Electron, Muon, MissingET"),
        ("coffea-bad_delphes.root", "holds no Delphes or Events tree"),
        ("nanoAOD_2015_CMS_Open_Data_ttbar.root", "none of its 200 events holds the decay tree"),
    ],
)
def test_files_that_cannot_serve_say_why(public_data, run_select, tmp_path, name, message):
    with pytest.raises(InputError, match=f"{name}: {message}"):
        run_select(public_data / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("tools")
@pytest.mark.parametrize(
    "name",
    [
        "nano_tt_v12.root",
        "hml-pp2tt.lhe.gz",
        "pylhe-testfile-pythia-6.413-ttbar.lhe",
        "last_event_issue.hepmc",
    ],
)
def test_truncated_and_empty_files(public_data, run_select, tmp_path, name):
    content = (public_data / name).read_bytes()
    for size, message in ((len(content) * 2 // 3, "is truncated"), (0, "is empty")):
        (tmp_path / name).write_bytes(content[:size])
        with pytest.raises(InputError, match=f"{name}: {message}"):
            run_select(tmp_path / name)


@pytest.mark.usefixtures("tools")
def test_lhe_keeps_its_cross_section_however_it_is_saved(public_data, run_select, tmp_path):
    packed = public_data / "hml-pp2tt.lhe.gz"
    plain = tmp_path / "mes données.lhe"
    plain.write_bytes(gzip.decompress(packed.read_bytes()).replace(b"\n", b"\r\n"))
    declared = float(plain.read_text().split("<init>")[1].splitlines()[2].split()[0])
    flow = run_select(packed)
    assert flow[0] == (100, pytest.approx(declared))
    assert run_select(plain) == flow


@pytest.mark.usefixtures("tools", "raw_config")
@pytest.mark.parametrize(
    ("name", "count", "semileptonic"),
    [
        ("pylhe-testfile-pythia-6.413-ttbar.lhe", 100, range(24, 49)),
        ("last_event_issue.hepmc", 1, [1]),
    ],
)
def test_decayed_files_keep_their_truth(public_data, name, count, semileptonic):
    from decayflow.one_off.files import Project

    (batch,) = Project(None).read(public_data / name, "ttbar")
    assert len(batch.events) == count
    assert (find_partons(batch.events, DecayTrees([TREE]))[0] == 0).sum() in semileptonic
