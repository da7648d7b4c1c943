"""What needs no generator: cards, keys, seeds and plans."""

import numpy as np
import pytest

from decayflow.config.load import load_config
from decayflow.errors import InputError
from decayflow.generation import delphes_card, gridpack, lhe
from decayflow.generation.gridpack import thin
from decayflow.generation.layout import Layout, next_guess
from decayflow.generation.madgraph_card import read_madgraph_card
from decayflow.generation.samples import Store, chunk_size, chunks_for
from decayflow.generation.seeds import MAX_SEED, TOOLS, derive_seed
from decayflow.generation.simulate import shares


def card(tmp_path, text, **options):
    (tmp_path / "card.mg5").write_text(text, **options)
    return read_madgraph_card(tmp_path / "card.mg5")


def test_a_card_as_people_write_it_reads_like_a_clean_one(tmp_path):
    clean = card(tmp_path, "import model sm\ngenerate p p > t t~\nlaunch\nset mt 172\n")
    typed = """# Top pairs, für später
        import  model sm
        generate p p > \\\n t t~   # leading order
        output my_process
        launch my_process
        shower=Pythia8
        madspin=OFF
        0
        set nevents 10000
        set run_card iseed 4
        set mt 172
        done"""
    assert card(tmp_path, typed, encoding="utf-8-sig", newline="\r\n") == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("generate p p > t t~ [QCD]", "line 1: only leading order"),
        ("generate p p > z\nlaunch\nset xqcut 20", "line 3: jet merging"),
        ("generate p p > t t~\nlaunch\nmadspin=ON", "line 3: cannot use 'madspin=ON'"),
        ("import model ./absent\ngenerate p p > z", "no model folder"),
        ("import model sm", "no generate command"),
    ],
)
def test_cards_that_cannot_be_honoured_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        card(tmp_path, text)


def chunk_folders(raw):
    layout = Layout(Store(load_config(raw)))
    return {name.partition("-")[0]: name for name in layout.samples}


def test_the_stores_keys_never_change_by_accident(raw_config):
    """A new key abandons every user's stored events."""
    folders = chunk_folders(raw_config)
    assert (folders["ttbb"], folders["zprime"]) == (
        "ttbb-c87f3ad81d9fa276",
        "zprime-eee4053b4ed65157",
    )


def test_keys_follow_what_decides_the_events(raw_config):
    before = chunk_folders(raw_config)
    raw_config["processes"]["tth"]["tree"] = raw_config["processes"]["tth"]["tree"].replace(
        "b1", "b_h"
    )
    raw_config["processes"]["ttbb"]["tree"] = raw_config["processes"]["ttbb"]["tree"].replace(
        "b1", "b_h"
    )
    raw_config["studies"]["lbn"]["selection"]["jets"]["pt"] = 40
    assert chunk_folders(raw_config | {"scale": "smoke"}) == before
    raw_config["processes"]["zprime"]["parameters"] = {"MZP": 2000}
    raw_config["studies"]["lbn"]["acceptance"]["jets"]["pt"] = 30
    changed = {name for name, folder in chunk_folders(raw_config).items() if folder != before[name]}
    assert changed == {
        "zprime",
        "zprime_stock",
        "zprime_audit",
        "tth",
        "ttbb",
        "tth_audit",
        "ttbb_audit",
    }


def test_jets_are_not_filtered_where_the_margins_were_not_measured(raw_config):
    raw_config["detector"] = {"card": "cards/delphes/cms_pileup.tcl", "pileup": 30}
    config = load_config(raw_config)
    filters = Store(config).sample("tth", config.studies["lbn"].acceptance)["filters"]
    assert (filters["jets"], filters["match"], filters["leptons"]["min"]) == (None, None, 1)


def test_seeds_are_valid_distinct_and_far_apart():
    seeds = [
        derive_seed(1, "tth", n, tool, k) for n in range(2000) for tool in TOOLS for k in (0, 1)
    ]
    assert 1 <= min(seeds) <= max(seeds) <= MAX_SEED
    assert np.diff(sorted(seeds)).min() > 100


def test_rounds_of_chunks_reach_the_goal_with_little_to_spare():
    random = np.random.default_rng(1)
    for efficiency, wanted in ((0.15, 240), (0.019, 2500), (0.0007, 500), (0.05, 600_000)):
        passed = random.binomial([chunk_size(n) for n in range(600)], efficiency).cumsum()
        count, rounds = 1, 1
        while passed[count - 1] < wanted:
            generated = sum(map(chunk_size, range(count)))
            count, rounds = next_guess(count, generated, passed[count - 1], wanted), rounds + 1
        assert rounds <= 8
        assert count <= 1.1 * chunks_for(wanted / efficiency) + 1


def test_a_round_with_a_freak_weight_neither_counts_nor_inflates_the_next(monkeypatch, tmp_path):
    asked = []

    def run_channel(folder, sigma, points, *_):
        asked.append(points)
        events = 2 if len(asked) == 1 else points // 10
        return gridpack.Round(["event"] * events, np.full(events, sigma / events))

    monkeypatch.setattr(gridpack, "_run_channel", run_channel)
    channel, random = {"sigma": 3.0, "efficiency": 0.1}, np.random.default_rng(1)
    weights = gridpack._fill_channel(tmp_path, channel, 1000, random, None).weights
    assert sum(asked) < 4 * asked[0]
    assert weights.sum() == pytest.approx(3)
    assert weights.max() < 1.1 * weights.mean()


def test_thinning_is_unbiased_even_in_the_tail():
    random = np.random.default_rng(2)
    weights = np.r_[np.ones(900), np.full(90, 0.2), np.full(10, 30.0)]
    kept = np.zeros(1000)
    for _ in range(300):
        index, new = thin(weights, 500, random)
        assert len(set(index)) == 500
        kept[index] += new / 300
    assert [kept[:900].sum(), kept[900:990].sum(), kept[990:].sum()] == pytest.approx(
        [900, 18, 300], rel=0.05
    )


@pytest.mark.parametrize(
    ("header", "message", "cure"),
    [
        ("<MonteCarloMasses>", "MC@NLO.*globalRecoil", lhe.SPECIAL_SHOWERS[0][2]),
        (
            "file generated with POWHEG-BOX-V2",
            "POWHEG.*pTmaxMatch",
            ["spaceshower:ptmaxmatch=1", "TimeShower:pTmaxMatch = 1"],
        ),
        ("\n 1 = ickkw ! matching", "merged sample", None),
        ("\n 30.0 = ktdurham", "merged sample", None),
    ],
)
def test_samples_that_need_a_special_shower_are_refused_without_it(header, message, cure):
    lhe.refuse_special_showers("\n 0 = ickkw\n -1.0 = ktdurham\n", "", [])
    with pytest.raises(InputError, match=message):
        lhe.refuse_special_showers(header, "", ["TimeShower:globalRecoil = off"])
    if cure:
        lhe.refuse_special_showers(header, "", cure)


def test_lhe_events_are_all_read_however_their_tags_are_placed():
    text = "<init>\n</init>\n<event npLO=' 1 '>\n1 a\n</event>\n"
    text += "  <event>2 b</event>\n<event>\n3 c </event>\n"
    pieces = list(lhe.read_pieces(f"{text}</LesHouchesEvents>".splitlines(keepends=True), 2))
    assert [[event.split()[1:-1] for event in events] for _, events in pieces] == [
        [["1", "a"], ["2", "b"]],
        [["3", "c"]],
    ]
    with pytest.raises(InputError, match="event 2 has no closing"):
        list(lhe.read_pieces(text.replace("b</event>", "b").splitlines(keepends=True), 2))


def test_decay_cards_add_up_unless_there_was_nothing_to_decay():
    assert shares(np.full(3, 0.1), 2, from_lhe=True) == pytest.approx(0.2)
    assert shares(np.ones(3), 2, from_lhe=True) == pytest.approx(1)
    with pytest.raises(InputError, match="overlap"):
        shares(np.full(3, 0.58), 2, from_lhe=True)


def test_slimming_drops_what_nothing_stored_needs(tools, raw_config):
    text = Store(load_config(raw_config)).sample("ttbar", None)["delphes"]
    full = delphes_card.fill_in(text, tools.delphes_cards)
    before, after = (
        set(card.rpartition("set ExecutionPath {")[2].partition("}")[0].split())
        for card in (full, delphes_card.slim(full, delphes_card.STORED_BRANCHES))
    )
    assert before - after == {
        *("FatJetFinder", "GenMissingET", "Calorimeter", "ChargedHadronFilter"),
        *("ScalarHT", "TauTagging", "GenJetFinder", "NeutrinoFilter"),
    }
