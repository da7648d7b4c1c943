"""The parse against an enumeration of all assignments, and the network's symmetries."""

from itertools import product

import numpy as np
import pytest
import torch
from training import toy

from decayflow.errors import InputError
from decayflow.models.inputs import Layout, Process
from decayflow.models.network import build_network
from decayflow.models.settings import make_settings
from decayflow.models.transformer.grammar import LOST, Grammar
from decayflow.models.transformer.parse import Parse
from decayflow.physics.decay_tree import DecayTrees, leaves, resonances
from decayflow.physics.matching import invert
from decayflow.training.data import Events

TOPS = "[t -> b_lep (W -> lep nu)] [t -> b_had (W -> q1 q2)]"
CASCADES = (
    "[H0 -> (W -> lep nu) (Hpm -> (h -> b1 b2) (W -> q1 q2))]",
    "[H0 -> (W -> q1 q2) (Hpm -> (h -> b1 b2) (W -> lep nu))]",
)
DILEPTON = "[t -> b1 (W -> lep1 nu1)] [t -> b2 (W -> lep2 nu2)]"


def jets(count):
    return [f"jet{n + 1}" for n in range(count)]


def every_assignment(trees, slots):
    """Each role takes a slot of its kind that no other has, or is lost where it may be."""
    options, leptons = [], [n for n, slot in enumerate(slots) if "lepton" in slot]
    for role, seen in enumerate(trees.seen_as):
        if seen == "neutrino":
            first = role == trees.seen_as.index("neutrino")
            options.append([slots.index("met") if first else LOST])
        elif seen == "lepton":
            options.append(leptons + [LOST] * (len(leptons) < trees.seen_as.count("lepton")))
        else:
            options.append([LOST, *(n for n, slot in enumerate(slots) if "jet" in slot)])
    for chosen in product(*options):
        used = [slot for slot in chosen if slot != LOST]
        if len(set(used)) == len(used):
            yield chosen


@pytest.mark.parametrize(
    ("texts", "slots"),
    [
        ([TOPS], [*jets(5), "lepton1", "met"]),
        ([f"{TOPS} b1 b2"], ["lepton1", "met", *jets(3)]),
        (CASCADES, ["lepton1", "met", *jets(4)]),
        (["[H -> b1 b2] [H -> b3 b4]"], jets(5)),
        (["[Z -> q1 q2 g]"], jets(4)),
        (["b"], jets(2)),
        ([DILEPTON], ["lepton1", "lepton2", "met", *jets(3)]),
        ([DILEPTON], ["lepton1", "met", *jets(2)]),
    ],
)
def test_sums_and_maxima_are_those_over_every_assignment(texts, slots):
    trees = DecayTrees(texts)
    parse = Parse(Grammar([trees], slots))
    scores = np.random.default_rng(3).normal(0, 2, (parse.rows, 4))
    assignments = np.array(list(every_assignment(trees, slots)))
    totals = []
    for number, tree in enumerate(trees.trees):
        # The row of each part and set of slots, without the tables of splits.
        row_of = {
            (frozenset(parse.grammar.parts[part].roles), frozenset(np.flatnonzero(held))): row
            for row, (part, held) in enumerate(zip(parse.part_of, parse.holds, strict=True))
            if part in parse.grammar.trees[number].parts
        }
        nodes = [*leaves(tree), *resonances(tree)]
        groups = [frozenset(trees.roles.index(x.role) for x in leaves(node)) for node in nodes]
        rows = [
            [row_of[group, frozenset(each[list(group)]) - {LOST}] for group in groups]
            for each in assignments
        ]
        assert np.array_equal(np.sort(parse.rows_of(number, assignments)), np.sort(rows))
        totals.append(scores[rows].sum(1))
    totals = np.array(totals)
    expected = np.logaddexp.reduce(totals, axis=1)
    np.testing.assert_allclose(parse.log_sums(torch.from_numpy(scores)), expected)

    lost = (assignments == LOST).sum(1)
    totals[:, lost > lost.min()] = -np.inf
    tree, chosen = np.divmod(totals.reshape(-1, 4).argmax(0), len(assignments))
    found = parse.best(torch.from_numpy(scores), torch.ones(len(slots), 4, dtype=bool), 0)
    np.testing.assert_equal(found, (tree, assignments[chosen]))


def test_too_many_jets_are_refused_with_the_setting_to_change():
    with pytest.raises(InputError, match=r"30 jets .* lower max_jets"):
        Grammar([DecayTrees([f"{TOPS} [H -> b1 b2]"])], [*jets(30), "lepton1", "met"])


def network_for(jet_slots):
    """The same weights for any number of jets, and none of them zero."""
    slots = ("lepton1", "met", *jets(jet_slots))
    processes = Process("cascade", True, CASCADES), Process("tops", False, (TOPS,))
    layout = Layout(len(slots), (), "all_jets", 0, slots, processes)
    torch.manual_seed(0)
    network = build_network("transformer", make_settings("transformer", {}), layout)
    network.masses.heights.data.normal_(0, 0.1)
    return network.eval()


def predict(network, p4, kind):
    prepared = network.prepare(*map(torch.tensor, (p4, kind, np.zeros((len(p4), 0)))))
    return network(*prepared), network.inspect_events(*prepared)["assignment_tops"].numpy()


@pytest.fixture
def events():
    content = toy.columns(40, padded=True)
    return content["p4"], content["kind"]


def test_the_score_ignores_jet_order_rotations_about_the_beam_and_mirrors(events):
    p4, kind = events
    order = [0, 1, 4, 2, 5, 3]
    moved = p4[:, order] * [1, 1, -1, -1]
    turned = (moved[..., 1] + 1j * moved[..., 2]) * np.exp(1j * np.arange(len(p4)))[:, None]
    moved[..., 1], moved[..., 2] = turned.real, turned.imag
    network = network_for(4)
    before, slots = predict(network, p4, kind)
    after, moved_slots = predict(network, moved, kind[:, order])
    assert before.logit.std() > 0.1
    torch.testing.assert_close(after.logit, before.logit, atol=2e-3, rtol=0)
    b_lep = slots[:, 1]
    assert np.array_equal(np.array([*order, LOST])[moved_slots[:, 1]], b_lep)


def test_empty_slots_change_nothing_and_take_no_role(events):
    p4, kind = events
    narrow, slots = predict(network_for(4), p4, kind)
    wide, same = predict(
        network_for(6), np.pad(p4, ((0, 0), (0, 2), (0, 0))), np.pad(kind, ((0, 0), (0, 2)))
    )
    torch.testing.assert_close(wide.logit, narrow.logit, atol=1e-4, rtol=0)
    assert np.array_equal(same[:, :5], slots[:, :5])
    assert np.array_equal((slots == LOST).sum(1), kind[:, 5] == 0)


@pytest.mark.parametrize(("process", "texts"), [("tops", [TOPS]), ("cascade", CASCADES)])
def test_the_likelihoods_of_all_trees_and_assignments_add_up_to_one(events, process, texts):
    network = network_for(4)
    slots = np.array(list(every_assignment(DecayTrees(texts), list(network.layout.slot_names))))
    # An event without truth comes first.
    tree = np.r_[-1, np.repeat(range(len(texts)), len(slots))]
    role = invert(np.vstack([slots[:1], *[slots] * len(texts)]), 6)
    known = {"process": np.full(len(tree), process), "tree": tree, "role": role}
    rows = network.side_targets(Events(**dict.fromkeys(Events.__dataclass_fields__) | known))
    assert (rows[0] == -1).all()
    costs = predict(network, *events)[0].costs.detach().numpy()[:, rows[1:]] * (rows[1:] >= 0)
    np.testing.assert_allclose(np.exp(-costs.sum(2)).sum(1), 1, atol=1e-4)


def test_met_counts_only_in_a_resonance_with_all_the_neutrinos():
    parse = Parse(Grammar([DecayTrees([f"[Zp -> {DILEPTON}]"])], ["met", "lepton1", "lepton2"]))
    with_met = parse.part_of[parse.leaf_rows :][parse.members[:, 0] > 0]
    assert {parse.grammar.parts[part].pid for part in with_met} == {32}


@pytest.mark.parametrize(("filled", "expected"), [([True, False], 0), ([False, False], LOST)])
def test_an_empty_lepton_slot_takes_no_role(filled, expected):
    parse = Parse(Grammar([DecayTrees(["lep"])], ["lepton1", "lepton2"]))
    present = torch.tensor(filled)[:, None]
    scores = torch.tensor([[0.0], [5.0]]) + parse.vetoes(present)
    assert parse.log_sums(scores).item() == 0
    assert parse.best(scores, present, 0)[1].item() == expected
