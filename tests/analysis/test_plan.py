"""From a study's `models` to its trainings."""

from collections import Counter
from pathlib import Path

import pytest

from decayflow.config.load import SCALES, load_config, read_yaml
from decayflow.errors import InputError
from decayflow.training.choice import best_configuration, completed
from decayflow.training.plan import contests, estimated_core_seconds, trainings

ROOT = Path(__file__).parents[2]


def study_with(models, **keys):
    raw = {
        "run": "own",
        "processes": {"s": {"files": "s.root", "tree": "b1 b2"}, "b": {"files": "b.root"}},
        "studies": {
            "own": {"signal": "s", "backgrounds": "b", "objects": ["jet"], "models": models, **keys}
        },
    }
    return load_config(raw).studies["own"]


@pytest.mark.parametrize(
    ("models", "fragments"),
    [
        ({"bdt": {"settings": {"dept": 3}}}, ["models.bdt.settings", "dept", "mean depth?"]),
        ({"bdt": {"settings": {"depth": "deep"}}}, ["depth", "integer", "'deep'"]),
        ({"bdt": {"settings": {"depth": True}}}, ["depth", "number"]),
        ({"bdt": {"settings": {"depth": 0}}}, ["models.bdt", "depth must be at least 1"]),
        ({"mlp": {"settings": {"optimizer": "lion"}}}, ["optimizer", "adamw"]),
        ({"mlp": {"search": {"space": {"wdth": [1]}}}}, ["models.mlp.search", "width"]),
        ({"mlp": {"search": {"space": {"width": []}}}}, ["space.width", "at least one"]),
        ({"mlp": {"search": {"trails": 2}}}, ["search.trails", "trials"]),
        ({"gnn": {"search": {"space": {"heads": [2, 3]}}}}, ["multiple of heads"]),
        ({"forest": {}}, ["forest", "bdt", "package.module:Class"]),
        ({"bdt": {"alpha": 3}}, ["alpha", "must be 0"]),
        ({"bdt": {"inputs": "high"}}, ["inputs", "need variables"]),
        ({"bdt": {"settings_for": {"gen": {}}}}, ["settings_for.gen", "low_pt"]),
        ({"bdt": {}, "mlp": {"start_from": "bdt"}}, ["start_from", "same model"]),
        ({"bdt": {"enabled": False}}, ["at least one enabled"]),
    ],
)
def test_a_bad_entry_gets_one_message(models, fragments):
    with pytest.raises(InputError) as raised:
        study_with(models)
    assert [fragment for fragment in fragments if fragment not in str(raised.value)] == []


def test_numbers_as_people_type_them_and_an_empty_entry():
    study = study_with(
        {"bdt": None, "mlp": {"settings": {"learning_rate": "1e-3", "epochs": "1e2"}}}
    )
    bdt, mlp = trainings(study)
    assert bdt["name"] == "bdt-low-pt-seed1"
    assert mlp["settings"] == {"learning_rate": 0.001, "epochs": 100}
    assert isinstance(mlp["settings"]["epochs"], int)


def test_a_search_starts_as_written_never_repeats_and_extends_a_smaller_one():
    def tried(trials):
        search = {"trials": trials, "space": {"depth": [3, 5, 7], "trees": [10, 300]}}
        jobs = trainings(study_with({"bdt": {"search": search}}))
        assert all(job["report_test"] == (job["stage"] != "search") for job in jobs)
        found = [job["settings"] for job in jobs if job["stage"] == "search"]
        return [(each.get("depth", 5), each.get("trees", 300)) for each in found]

    assert tried(None)[0] == (5, 300)
    assert len(tried(None)) == len(set(tried(None))) == 6
    assert tried(3) == tried(99)[:3]
    assert tried(1) == []


def test_winners_pass_on_their_settings_and_alpha():
    gnn = {"alpha": [0, 2], "edge_labels": ["decay", "class"], "train_fractions": 0.5}
    gnn["search"] = {"space": {"width": [256, 8]}}
    tuned = {"model": "gnn", "start_from": "gnn", "search": {"space": {"momentum": [0.9, 0.5]}}}
    done = {}
    jobs = trainings(study_with({"gnn": gnn, "tuned": tuned}, seeds=2))
    for job in jobs:
        if rivals := contests(jobs).get(job["contest"]):
            job = completed(job, best_configuration(done[name] for name in rivals))
        settings = {"width": 256, "momentum": 0.9} | job["settings"]
        auc = (settings["width"] == 8) + (settings["momentum"] == 0.5) + job["alpha"]
        # The controls do best, and α = 0 has the best single seed: neither may win.
        auc += 9 * (job["edge_labels"] == "class") + 3 * (job["alpha"] == 0 and job["seed"] == 1)
        done[job["name"]] = job | {"settings": settings, "validation_auc": auc}
    assert done["gnn-low-pt-alpha2-class-seed2"]["settings"] == {"width": 8, "momentum": 0.9}
    assert done["tuned-low-pt-seed1"]["settings"] == {"width": 8, "momentum": 0.5}
    smaller = done["gnn-low-pt-fraction0.5-seed1"]
    assert (smaller["alpha"], smaller["edge_labels"], smaller["settings"]["width"]) == (
        2,
        "decay",
        8,
    )


@pytest.mark.parametrize(
    ("alpha", "control_alpha", "expected"),
    [([0, 1, 6], None, [1, 6]), ([0, 1, 6], 1, [1]), ([0, 1, 6], 44, [6]), ([0], 6, [])],
)
def test_the_controls_run_at_the_nearest_alpha(alpha, control_alpha, expected):
    gnn = {"alpha": alpha, "control_alpha": control_alpha, "edge_labels": ["decay", "class"]}
    jobs = trainings(study_with({"gnn": gnn}))
    assert [job["alpha"] for job in jobs if job["edge_labels"] == "class"] == expected
    assert [job["alpha"] for job in jobs if job["edge_labels"] == "decay"] == alpha


@pytest.mark.parametrize("scale", SCALES)
def test_the_shipped_studies_plan_distinct_trainings(scale, monkeypatch):
    monkeypatch.chdir(ROOT)
    config = load_config(read_yaml(ROOT / "config.yaml") | {"scale": scale})
    for name in config.run:
        jobs = trainings(config.studies[name])
        assert len({job["name"] for job in jobs}) == len(jobs)
        assert all(estimated_core_seconds(j, 2000) > estimated_core_seconds(j, 1000) for j in jobs)


def test_the_paper_scale_has_the_papers_searches(monkeypatch):
    monkeypatch.chdir(ROOT)
    studies = load_config(read_yaml(ROOT / "config.yaml") | {"scale": "paper"}).studies
    lbn, decay = (
        Counter((job["experiment"], job["stage"]) for job in trainings(studies[name]))
        for name in ("lbn", "decay_2hdm")
    )
    assert lbn["lbn", "search"] == 346
    assert decay["gnn", "search"] == 3 * 3 * 3 * 2
    assert decay["mlp", "final"] == 2 * 5
