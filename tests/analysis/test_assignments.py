from itertools import permutations

import numpy as np
import pytest

from decayflow.analysis.assignments import Assignments
from decayflow.analysis.mass_fit import MassFit
from decayflow.analysis.transformer import weighted_ratio
from decayflow.physics.decay_tree import DecayTrees


def mass(p4):
    return np.sqrt(p4[..., 0] ** 2 - (p4[..., 1:] ** 2).sum(-1))


@pytest.mark.parametrize("with_tags", [False, True])
def test_the_fit_finds_the_least_chi2_among_all_permutations(with_tags):
    random, events = np.random.default_rng(4), 600
    momentum = random.normal(0, 50, (events, 5, 3))
    p4 = np.concatenate([np.sqrt((momentum**2).sum(-1, keepdims=True) + 25), momentum], -1)
    kind = np.where(random.random((events, 5)) < [0.7, 0.1, 0.2, 0.3, 0.3], 2, 3)
    kind[::3, 4] = p4[::3, 4] = 0
    known = {
        "p4": p4,
        "kind": kind,
        "tree": np.zeros(events),
        "slots": np.tile([0, 1, 2], (events, 1)),
    }
    fit = MassFit(DecayTrees(["[t -> b (W -> q1 q2)]"]), ["jet"] * 5, known, with_tags)

    def chi2(order):
        total = np.where((kind[:, order] == 0).any(1), np.inf, 0)
        for roles in ([0, 1, 2], [1, 2]):
            low, peak, high = np.percentile(mass(p4[:, roles].sum(1)), [25, 50, 75])
            total += ((mass(p4[:, order][:, roles].sum(1)) - peak) / (high - low) * 1.35) ** 2
        rate = ((kind[:, :3] == 2).sum(0) + 0.5) / (events + 1)
        return total - 2 * with_tags * np.log(np.where(kind[:, order] == 2, rate, 1 - rate)).sum(1)

    table = {order: chi2(list(order)) for order in permutations(range(5), 3)}
    found = [table[tuple(order)][event] for event, order in enumerate(fit.assign(p4, kind)[1])]
    np.testing.assert_allclose(found, np.min(list(table.values()), axis=0))


def test_only_swaps_that_leave_the_tree_unchanged_count_as_right():
    guesses = np.array([[0, 1, 2, 3], [3, 2, 0, 1], [0, 2, 1, 3], [0, 1, 2, 4], [0, 1, 2, 3]])
    tree = np.zeros(5)
    events = {"tree": tree, "slots": np.tile(range(4), (5, 1)), "complete": np.arange(5) < 4}
    trees = DecayTrees(["[H -> b1 b2] [H -> b3 b4]"])
    found = Assignments("hh", trees, events, {"guess": (tree, guesses)})
    assert list(found.is_right("guess")) == [True, True, False, False, False]


def test_a_rate_has_its_binomial_error():
    rate = weighted_ratio(np.arange(500) < 100, np.arange(500) < 400, np.full(500, 0.3))
    assert rate == pytest.approx((0.25, np.sqrt(0.25 * 0.75 / 400)))
    always = np.ones(400)
    assert weighted_ratio(always, always, always) == (1, 1 / 400)


def test_a_b_jet_with_the_other_lepton_is_wrong():
    trees = DecayTrees(["[t -> b1 (W -> lep1 nu1)] [t -> b2 (W -> lep2 nu2)]"])
    guesses, tree = np.array([[3, 1, 2, 4, 0, -1], [4, 1, 2, 3, 0, -1]]), np.zeros(2)
    events = {"tree": tree, "slots": np.array([[3, 0, 2, 4, 1, -1]] * 2), "complete": tree == 0}
    found = Assignments("tops", trees, events, {"guess": (tree, guesses)})
    assert list(found.is_right("guess")) == [False, True]


def test_the_fit_never_picks_a_tree_that_it_has_no_peaks_for():
    p4 = np.random.default_rng(1).random((20, 2, 4)) * 20 + [90, 0, 0, 0]
    known = {"p4": p4, "kind": np.full((20, 2), 3), "slots": np.tile([0, 1], (20, 1))}
    trees = DecayTrees(["[W -> q1 q2]", "[Z -> q1 q2]"])
    fit = MassFit(trees, ["jet"] * 2, known | {"tree": np.arange(20) > 1}, with_tags=False)
    assert (fit.assign(p4, known["kind"])[0] == 1).all()
