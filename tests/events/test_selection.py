from dataclasses import replace
from pathlib import Path

import awkward as ak
import numpy as np
import pytest
from made_events import QUARKS, TREE, top_pairs

from decayflow.config.recipe import Recipe
from decayflow.errors import InputError
from decayflow.events.dataset import view_of
from decayflow.events.sample import refuse_empty, select_sample
from decayflow.events.selection import select
from decayflow.physics.decay_tree import DecayTrees
from decayflow.physics.kinematics import transverse_momentum

TREES = DecayTrees([TREE])
ROLES = list(TREES.roles)


def recipe(objects=("lepton", "met", "bjet", "bjet", "light_jet", "light_jet"), **changes):
    selection = {"leptons": {"min": 1}, "jets": {"min": 4}} | changes.pop("selection", {})
    return Recipe(objects=list(objects), selection=selection, **changes)


def view(events, how, name="pt", trees=TREES):
    return view_of(select(events, how, trees)[0], how, name, trees)


def with_jet_field(events, field, values):
    return ak.with_field(events, ak.with_field(events.Jet, values, field), "Jet")


def test_the_cut_flow_agrees_with_a_loop():
    weight = np.random.default_rng(1).normal(1, 1, 300)
    events = top_pairs(300, weight=weight).events
    cuts = {"leptons": {"pt": 50, "eta": 1.5, "min": 1, "max": 1}, "met": 60}
    cuts["jets"] = {"pt": 60, "eta": 1.8, "min": 2, "min_b_tagged": 1, "b_tag_bit": 1}
    survived = []
    for event in events.to_list():
        jets = [jet for jet in event["Jet"] if jet["pt"] > 60 and abs(jet["eta"]) < 1.8]
        (lepton,) = event["Electron"]
        passes = [lepton["pt"] > 50 and abs(lepton["eta"]) < 1.5, len(jets) >= 2]
        passes += [any(jet["btag"] & 2 for jet in jets), event["MissingET"]["pt"] > 60]
        survived.append(np.cumprod(passes))
    _, flow = select(events, recipe(selection=cuts), TREES)
    assert list(flow.steps)[:3] == [
        "exactly 1 lepton",
        "at least 2 jets",
        "at least 1 b-tagged jet",
    ]
    assert [count.events for count in flow.steps.values()] == np.sum(survived, 0).tolist()
    assert [count.sum_weights for count in flow.steps.values()] == pytest.approx(weight @ survived)


def test_generator_order_puts_each_jet_in_its_role_with_the_harder_quark_first():
    events = top_pairs(50).events
    how = recipe(["matched_jet"] * 4 + ["lepton", "met"], selection={"match": {"required": True}})
    found = view(events, how, "gen")
    pt, true = transverse_momentum(found.p4), ak.to_numpy(events.Jet.pt)
    assert found.slots == ROLES
    assert pt[:, [0, 3]] == pytest.approx(true[:, :2])
    assert pt[:, 4:] == pytest.approx(-np.sort(-true[:, 2:]))
    assert (found.truth.edge_label == TREES.label_matrices[0]).all()


def test_generator_order_keeps_a_lepton_that_lies_far_from_the_true_one():
    events = top_pairs(20).events
    events["Electron"] = ak.with_field(events.Electron, events.Electron.phi + 1, "phi")
    how = recipe(["matched_jet"] * 4 + ["lepton", "met"], selection={"match": {"required": True}})
    found, slot = view(events, how, "gen"), ROLES.index("lep")
    assert transverse_momentum(found.p4[:, slot]) == pytest.approx(
        events.Electron.pt[:, 0].to_numpy()
    )
    assert not found.truth.matched[:, slot].any()


def test_labels_follow_the_objects_into_pt_order():
    events = top_pairs(50).events
    found = view(events, recipe())
    leptonic_b_leads = ak.to_numpy(events.Jet.pt[:, 0] > events.Jet.pt[:, 1])
    assert (found.truth.edge_label[:, 0, 2] == np.where(leptonic_b_leads, 2, 4)).all()
    assert (found.kind == [1, 4, 2, 2, 3, 3]).all()


def test_an_unmatched_jet_takes_the_nearest_role_or_is_masked_or_rejects_the_event():
    events = top_pairs(20).events
    events = with_jet_field(events, "eta", events.Jet.eta + np.array([[0, 0, 0, 0.45]]))
    nearest, masked = view(events, recipe()), view(events, recipe(unmatched="mask"))
    assert (nearest.truth.edge_label >= 0).all()
    assert (nearest.truth.matched.sum(1) == 5).all()
    assert ((masked.truth.edge_label < 0).sum((1, 2)) == 11).all()
    for required in ("partons", "objects"):
        for radius, kept in ((0.4, 0), (0.5, 20)):
            match = {"required": required, "delta_r": radius}
            assert len(select(events, recipe(selection={"match": match}), TREES)[0]) == kept


@pytest.mark.parametrize("name", ["pt", "all_jets"])
def test_no_truth_reaches_an_input(name):
    events = top_pairs(30).events
    how = recipe(["jet"] * 4 + ["lepton", "neutrino"], variable_sets=["lbn"])
    with_truth, blind = (
        view(events, how, name),
        view(ak.without_field(events, "Truth"), how, name, None),
    )
    assert (with_truth.p4 == blind.p4).all()
    assert (with_truth.kind == blind.kind).all()
    assert all(
        (with_truth.variables[key] == values).all() for key, values in blind.variables.items()
    )
    assert (blind.truth.edge_label == -1).all()


def test_empty_slots_are_zero_and_masked():
    found = view(top_pairs(5).events, recipe(["lepton", "lepton"] + ["jet"] * (len(QUARKS) + 1)))
    assert (found.kind == [1, 0, 3, 3, 3, 3, 0]).all()
    assert not found.p4[:, [1, 6]].any()
    assert (found.truth.edge_label[:, [1, 6]] == -1).all()


def test_met_is_as_near_as_the_nearer_neutrino():
    events = top_pairs(5).events
    pid = np.tile([6, 5, 24, -11, 12, -6, -5, -24, -14, 13], (5, 1))
    events["Truth"] = ak.with_field(events.Truth, pid, "pid")
    trees = DecayTrees(["[t -> b1 (W -> lep1 nu1)] [t -> b2 (W -> lep2 nu2)]"])
    found = view(events, recipe(["met", "lepton", "bjet", "bjet"]), trees=trees)
    assert (found.truth.edge_label[:, 0] == [0, 1, 2, 2]).all()


def sample(*batches, how=None, trees=TREES, **options):
    sources = [(Path(f"file{n}"), [batch]) for n, batch in enumerate(batches)]
    return select_sample(sources, how or recipe(), trees, **options)


def test_weights_add_up_to_the_cross_section_whatever_each_file_uses():
    first = top_pairs(100, 1, [3.0] * 80 + [-3.0] * 20, cross_section_pb=10)
    second = top_pairs(300, 2, [1e-4] * 300, cross_section_pb=12)
    both = sample(first, second)
    assert both.flow.generated.sum_weights == pytest.approx(11.5)
    assert ak.sum(both.events.weight[:100]) == pytest.approx(2.5)
    assert ak.sum(both.events.weight < 0) == 20
    assert ak.sum(sample(first, second, cross_section_pb=2).events.weight) == pytest.approx(2)
    unknown = sample(replace(first, cross_section_pb=None))
    assert (unknown.weights_in_pb, ak.sum(unknown.events.weight)) == (False, 180)


def test_a_larger_sample_extends_a_smaller_one_at_the_same_cross_section():
    batches = [top_pairs(100, seed, cross_section_pb=5) for seed in range(4)]
    small, medium, large = (sample(*batches, wanted=wanted) for wanted in (120, 170, 350))
    assert (len(small.events), small.sources_used, small.flow.generated.events) == (120, 2, 200)
    assert set(small.events.event_id) < set(medium.events.event_id) < set(large.events.event_id)
    assert ak.sum(small.events.weight) == pytest.approx(5)


def test_slices_and_copies_are_not_averaged():
    with pytest.raises(InputError, match="file1 has 1 pb and file0 has 100 pb"):
        sample(top_pairs(9, 1, cross_section_pb=100), top_pairs(9, 2, cross_section_pb=1))
    with pytest.raises(InputError, match="file0 and file2: the same events"):
        sample(top_pairs(9, 1), top_pairs(9, 2), top_pairs(9, 1))


def test_one_file_without_a_b_tag_does_not_spoil_a_sample():
    batch = top_pairs(50, 1)
    untagged = replace(
        batch, events=with_jet_field(batch.events, "btag", 0 * batch.events.Jet.btag)
    )
    how = recipe(selection={"jets": {"min_b_tagged": 1}})
    assert len(sample(untagged, top_pairs(7, 2), how=how).events) == 7


def test_bad_events_are_refused_by_name():
    batch = top_pairs(50)
    events = batch.events
    tagged = recipe(selection={"jets": {"min_b_tagged": 1, "b_tag_bit": 2}})
    with pytest.raises(InputError, match="file0: none of its 200 jets is b-tagged"):
        sample(batch, how=tagged)
    with pytest.raises(InputError, match=r"file0: none of its 50 events holds the decay tree \[H"):
        sample(batch, trees=DecayTrees(["[H -> b1 b2]"]))
    with pytest.raises(InputError, match="file0: Jet holds NaN"):
        sample(replace(batch, events=with_jet_field(events, "pt", events.Jet.pt * np.nan)))
    with pytest.raises(InputError, match="file0: has no MissingET"):
        sample(replace(batch, events=ak.without_field(events, "MissingET")))
    with pytest.raises(InputError, match="ttbar: none of 50 events passes 'at least 9 jets'"):
        refuse_empty(sample(batch, how=recipe(selection={"jets": {"min": 9}})).flow, "ttbar")
    with pytest.raises(InputError, match="variable bad is NaN"):
        view(events, recipe(variables={"bad": "sqrt(-ht)"}))
