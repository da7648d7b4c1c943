import numpy as np
import pytest
import vector

from decayflow.analysis.combinations import Combinations, content, correlations, slot_groups
from decayflow.analysis.resonances import resemblance

SLOTS = ["b_lep", "lep", "nu", "b_had", "q1", "q2", "b1", "b2"]
TREE = "[t -> b_lep (W -> lep nu)] [t -> b_had (W -> q1 q2)] [H -> b1 b2]"
METADATA = {"view": "gen", "slots": SLOTS, "processes": {"s": {"signal": True, "trees": [TREE]}}}


def test_the_boost_agrees_with_vector():
    random = np.random.default_rng(0)
    momentum = random.normal(0, 50, (20, 8, 3))
    p4 = np.concatenate([np.linalg.norm(momentum, axis=-1, keepdims=True), momentum], axis=-1)
    layer = Combinations(random.random((8, 3)), random.random((8, 3)))
    particle, frame = (
        vector.array(
            dict(zip(["E", "px", "py", "pz"], p4.transpose(2, 0, 1) @ weights, strict=True))
        )
        for weights in (layer.particles, layer.frames)
    )
    expected = particle.boostCM_of_p4(frame)
    stacked = np.stack([expected.E, expected.px, expected.py, expected.pz], axis=-1)
    assert layer.boost(p4) == pytest.approx(stacked)


def test_correlations_are_of_shares_and_ignore_a_combinations_scale():
    weights = np.random.default_rng(1).random((4, 9))
    expected = np.corrcoef(weights / weights.sum(axis=0))
    assert correlations(weights * np.arange(1, 10)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("percent", "name"),
    [
        ([1, 2, 1, 2, 1, 1, 48, 44], "b1 + b2"),
        ([0, 20, 0, 30, 25, 25, 0, 0], "lep + t(b_had)"),
        ([14, 14, 14, 14, 14, 14, 2, 14], "all but b1"),
        ([12, 13, 12, 13, 12, 13, 12, 13], "all"),
    ],
)
def test_a_combination_is_named_after_its_content(percent, name):
    assert content(np.array(percent) / 100, SLOTS, slot_groups(METADATA)) == name


def test_slots_without_a_role_form_groups_of_their_own():
    merged = METADATA | {"slots": ["b_lep", "lep", "b1", "b2", "met"]}
    assert slot_groups(merged) == [("t(b_lep)", [0, 1]), ("H", [2, 3]), ("met", [4])]
    by_pt = {"view": "pt", "slots": ["jet1", "jet2", "lepton1"]}
    assert slot_groups(by_pt) == [("jet1", [0]), ("jet2", [1]), ("lepton1", [2])]


def test_a_planted_resonance_ranks_first_and_even_weights_rank_last():
    exact, diluted = np.ones((2, 8, 3))
    exact[:, 0] = [0, 0, 0, 0, 0, 0, 7, 7]
    diluted[:, 2] = [0, 0, 0, 0, 0, 2, 6, 2]
    # Worst seed, best seed, the median pair, rank and pairs. 0.5 + 0.2 of the second is b1 + b2.
    assert resemblance([exact, diluted], (6, 7))[:2] == [70, 100]
    assert resemblance([exact, diluted], (6, 7))[3:] == [1, 28]
    assert resemblance([np.ones((8, 3))], (0, 1)) == [25, 25, 25, 28, 28]
