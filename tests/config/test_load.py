import shutil
from functools import reduce

import pytest

from decayflow.config.load import SCALES, lay_over, load_config, read_yaml
from decayflow.errors import InputError


def change(raw, key, value):
    *parents, last = key.split(".")
    reduce(lambda mapping, name: mapping.setdefault(name, {}), parents, raw)[last] = value
    return raw


def test_every_scale_loads_and_they_grow(raw_config):
    sizes = [load_config(raw_config | {"scale": scale}).studies["lbn"].events for scale in SCALES]
    assert sizes == sorted(set(sizes))


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("sede", 2, r"sede: unknown key\. Did you mean seed\? Valid here: scale, seed"),
        ("scale", "huge", "scale: 'huge' is not one of smoke, quick"),
        ("studies.lbn.matched_study", "other", "lbn.matched_study: no study 'other'"),
        ("seed", "abc", "seed: should be a valid integer.*not 'abc'"),
        ("studies.lbn.selection.jets.ptt", 3, r"lbn\.selection\.jets\.ptt: unknown key.*pt, eta"),
        ("studies.lbn.acceptance.jet", 3, r"acceptance\.jet: unknown key\. Did you mean jets"),
        ("studies.lbn.selection", 5, "lbn.selection: should be keys and values"),
        ("studies.lbn.events", 2.5, "lbn.events: should be a valid integer"),
        ("studies.lbn.events", True, "lbn.events: must be a number"),
        ("studies.lbn.events", {"smoke": 5}, "lbn.events: has no value for scale quick"),
        ("studies.lbn.signal", "higgs", "studies.lbn: no process 'higgs'; there are tth, ttbb"),
        ("studies.decay_2hdm.max_jets", 30, "models.transformer: 30 jets .* lower max_jets"),
        ("studies.lbn.models.transformer.inputs", "all_jets", "would learn the true jets"),
        ("studies.lbn.models.transformer.ordering", "gen", "takes jets in any order"),
        ("studies.lbn.objects", ["photon"], "lbn.objects.0: should be 'lepton', 'met'"),
        ("studies.lbn.variables.x", "mass(jet9)", "variables.x: no object 'jet9'; use"),
        (
            "studies.lbn.selection.jets.pt",
            20,
            "looser than the acceptance.*acceptance.jets.pt to 20",
        ),
        ("studies.lbn.selection.match.delta_r", 0.4, "acceptance.match to 0.4"),
        ("studies.decay_2hdm.selection.leptons.eta", 3, "acceptance.leptons.eta to 3"),
        ("processes.tth.madgraph", "cards/madgraph/no.mg5", "tth.madgraph: there is no.*ttbb.mg5"),
        ("processes.tth.tree", "[t -> b", r"processes\.tth\.tree: a closing"),
        ("processes.tth.tree", [], "processes.tth.tree: lbn needs it"),
        (
            "processes.ttbb.tree",
            "[t -> b_lep (W -> lep nu)] [t -> b_had q1] [Z -> b1 q2] b2",
            "reveal",
        ),
        ("processes.tth.nanoaod.quality", {"Flag_good": 1}, "Flag_good: must be a branch that"),
        ("processes.tth.files", "a.root", "processes.tth: give either madgraph or files"),
        ("processes.my process", {}, "my process: a name starts with a letter"),
        ("run", ["lnb"], "run: no study 'lnb'; there are lbn"),
    ],
)
def test_bad_settings_name_the_key_and_what_is_valid(raw_config, key, value, message):
    with pytest.raises(InputError, match=message):
        load_config(change(raw_config, key, value))


def test_jet_cuts_may_loosen_where_no_filter_reads_them(raw_config):
    change(raw_config, "studies.decay_2hdm.selection.jets.eta", 4)
    assert load_config(raw_config).studies["decay_2hdm"].selection.jets.eta == 4


@pytest.mark.parametrize("typed", ["1e5", "100_000", "100000.0", "'100000'", "1.0E+5"])
def test_numbers_as_people_type_them(raw_config, tmp_path, typed):
    (tmp_path / "typed.yaml").write_text(f"events: {typed}\n")
    change(raw_config, "studies.lbn.events", read_yaml(tmp_path / "typed.yaml")["events"])
    assert load_config(raw_config).studies["lbn"].events == 100_000


@pytest.mark.usefixtures("raw_config")
def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    clean = shutil.copy("config.yaml", tmp_path / "clean.yaml")
    windows = tmp_path / "windows.yaml"
    windows.write_text(clean.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert read_yaml(windows) == read_yaml(clean)


def test_a_repeated_key_is_refused(tmp_path):
    (tmp_path / "twice.yaml").write_text("detector:\n  pileup: 1\n  pileup: 2\n")
    with pytest.raises(InputError, match="line 3: pileup is given twice"):
        read_yaml(tmp_path / "twice.yaml")


def test_a_scan_makes_a_study_for_each_value(raw_config):
    config = load_config(change(raw_config, "processes.zprime.scan", {"MZP": [750, "1.5e3"]}))
    assert config.run[-2:] == ["decay_zprime_MZP_750", "decay_zprime_MZP_1500"]
    assert config.processes[config.studies[config.run[-1]].signal].parameters == {"MZP": 1500}


def test_an_overlay_replaces_values_per_scale(raw_config):
    def lbn(**changes):
        return load_config(lay_over(raw_config, {"studies": {"lbn": changes}})).studies["lbn"]

    assert lbn(events={"default": 20_000}).events == 20_000
    assert lbn(events={"smoke": 5}).events == lbn().events
    assert lbn(split={"train": 8}).split.model_dump() == {"train": 8, "validation": 1, "test": 1}
