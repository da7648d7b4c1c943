import numpy as np
import pytest
from matplotlib.mathtext import MathTextParser

from decayflow.figures.variable_labels import variable_label
from decayflow.physics.lbn_variables import lbn_variables


def test_each_of_the_lbn_papers_variables_has_a_label_of_its_own():
    momentum = np.random.default_rng(0).normal(0, 50, (5, 8, 3))
    p4 = np.dstack([np.linalg.norm(momentum, axis=2) + 1, momentum])
    labels = {
        name: variable_label(name, None) for name in lbn_variables(p4[:, :6], p4[:, 6], p4[:, 7])
    }
    assert len(set(labels.values())) == 26
    assert {name for name, label in labels.items() if label.endswith("[GeV]")} == {
        "ht", "closest_pair_pt", "closest_pair_mass", "higgs_pair_pt", "higgs_pair_mass",
    }  # fmt: skip
    for label in labels.values():
        MathTextParser("path").parse(label)


@pytest.mark.parametrize(
    ("name", "expression", "label"),
    [
        ("m_bb", "mass(bjet1 + bjet2)", r"$m_\mathrm{bb}$ [GeV]"),
        ("min_delta_my_own", "pt(jet1) / pt(jet2)", "min_delta_my_own"),
    ],
)
def test_a_users_variable_keeps_its_name(name, expression, label):
    assert variable_label(name, expression) == label
