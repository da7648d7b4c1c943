import numpy as np
import pytest
from made_events import top_pairs

from decayflow.config.recipe import Recipe
from decayflow.events.selection import select
from decayflow.validation.chains import compare, inputs_of, with_planted_bias
from decayflow.validation.two_samples import Inputs, classifier_auc, upper_bound


def test_like_samples_agree_and_the_planted_bias_is_found():
    recipe = Recipe(objects=["lepton", "jet", "jet"])
    first, second = (select(top_pairs(2000, seed).events, recipe, None)[0] for seed in (1, 2))
    stock = inputs_of(second, recipe, None)
    assert compare(inputs_of(first, recipe, None), stock)["agree"]
    planted = compare(inputs_of(with_planted_bias(first), recipe, None), stock)
    assert planted["ratio"] == pytest.approx(0.8)
    assert planted["auc"] > 0.5 + 3 * planted["auc_error"]
    assert (planted["worst_input"], planted["agree"]) == ("softest jet pt", False)


def test_the_classifiers_error_is_the_scatter_of_its_auc():
    random = np.random.default_rng(1)
    pulls = []
    for _ in range(40):
        samples = (Inputs([], random.normal(size=(n, 3)), np.ones(n)) for n in (400, 200))
        auc = classifier_auc(*samples)
        pulls.append((auc.value - 0.5) / auc.error)
    assert abs(np.mean(pulls)) < 0.5
    assert 0.7 < np.std(pulls) < 1.3


def test_no_loss_in_300_bounds_it_near_one_per_cent():
    assert upper_bound(0, 300) == pytest.approx(1 - 0.05 ** (1 / 300))
