"""Each statistic against scikit-learn, a closed form, or the scatter of repeated samples."""

import math

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score, roc_curve

from decayflow.analysis.edges import edge_auc_error, mean_by_role
from decayflow.analysis.statistics import (
    AUC,
    Estimate,
    Scores,
    background_efficiency,
    rejection,
    separation,
)
from decayflow.analysis.verdicts import CONFIRMED, CONTRADICTED, UNRESOLVED, verdict


def sample(random, events=1200, negative=0.0, shift=1.0):
    is_signal = np.arange(events) % 3 == 0
    sign = np.where(random.random(events) < negative, -1, 1)
    return Scores(is_signal, random.normal(shift * is_signal), sign * random.gamma(3, size=events))


def test_auc_and_curve_agree_with_scikit_learn_despite_ties():
    drawn = sample(np.random.default_rng(0))
    tied = Scores(drawn.is_signal, drawn.score.round(1), drawn.weight)
    arguments = {"y_true": tied.is_signal, "y_score": tied.score, "sample_weight": tied.weight}
    assert AUC.of(tied).value == pytest.approx(roc_auc_score(**arguments))
    false, true, _ = roc_curve(**arguments)
    points = np.linspace(0.05, 0.95, 19)
    assert background_efficiency(tied, points) == pytest.approx(np.interp(points, true, false))


def test_equal_weights_give_the_textbook_delong_error():
    drawn = sample(np.random.default_rng(1), 90)
    wins = drawn.score[drawn.is_signal, None] > drawn.score[~drawn.is_signal]
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    found = AUC.of(Scores(drawn.is_signal, drawn.score, np.ones(90)))
    assert found.event_error == pytest.approx(math.sqrt(variance))


@pytest.mark.parametrize("negative", [0.0, 0.2])
def test_errors_match_the_scatter_of_repeated_samples(negative):
    random = np.random.default_rng(2)
    aucs, leads, rejections = [], [], []
    for _ in range(400):
        first = sample(random, 6000, negative)
        noisier = first.score + random.normal(0, 0.3, len(first.score))
        auc = AUC.of(first)
        aucs.append(auc.estimate)
        leads.append((auc - AUC.of(Scores(first.is_signal, noisier, first.weight))).estimate)
        rejections.append(rejection(first, 0.5))
    for estimates in (aucs, leads, rejections):
        values, errors = np.array(estimates).T
        assert errors.mean() == pytest.approx(values.std(), rel=0.12)
    assert np.mean(aucs, axis=0)[0] == pytest.approx(norm.cdf(1 / math.sqrt(2)), abs=0.003)
    assert np.median(rejections, axis=0)[0] == pytest.approx(1 / norm.sf(1), rel=0.03)
    assert leads[0].error < aucs[0].error / 2


def test_seeds_add_their_spread_but_do_not_average_shared_events_away():
    influence = np.array([0.003, -0.004])
    seeds = AUC.over_seeds([AUC(value, influence) for value in (0.80, 0.82, 0.84)])
    assert seeds.estimate == pytest.approx((0.82, math.hypot(0.005, 0.02 / math.sqrt(3))))
    assert (seeds - seeds).estimate.error == pytest.approx(0.02 * math.sqrt(2 / 3))


def test_rejection_is_infinite_without_background_above_the_cut():
    assert rejection(sample(np.random.default_rng(3), shift=20), 0.5).value == math.inf


def test_separation_runs_from_like_to_disjoint():
    is_signal, weight = np.arange(1000) < 500, np.ones(1000)
    assert separation(is_signal, np.arange(1000) % 500, weight) == pytest.approx(0)
    assert separation(is_signal, np.arange(1000), weight) == pytest.approx(1)


def test_repeating_an_events_edges_does_not_shrink_the_edge_error():
    drawn = sample(np.random.default_rng(4))
    label = np.tile(drawn.is_signal.astype(int)[:, None, None], (1, 3, 3))
    probability = np.tile(np.c_[-drawn.score, drawn.score][:, None, None], (1, 3, 3, 1))
    error = edge_auc_error(label, probability, drawn.weight)
    assert error == pytest.approx(AUC.of(drawn).event_error, rel=0.01)


def test_mean_by_role_follows_the_roles_and_skips_objects_without_one():
    values = np.array([[[0, 1], [2, 3]], [[10, 11], [12, 13]], [[50, 99], [99, 99]]])
    role = np.array([[0, 1], [1, 0], [0, -1]])
    mean = mean_by_role(values, role, np.array([1.0, 3.0, 1.0]), 3)
    assert mean[0, 1] == pytest.approx((1 + 3 * 12) / 4)
    assert mean[0, 0] == pytest.approx((0 + 3 * 13 + 50) / 5)
    assert np.isnan(mean[2]).all()


@pytest.mark.parametrize(
    ("found", "bounds", "expected"),
    [
        (Estimate(0.031, 0.01), (0, math.inf), CONFIRMED),
        (Estimate(0.029, 0.01), (0, math.inf), UNRESOLVED),
        (Estimate(-0.031, 0.01), (0, math.inf), CONTRADICTED),
        (Estimate(0.0, 0.003), (-0.01, 0.01), CONFIRMED),
        (Estimate(0.0, 0.004), (-0.01, 0.01), UNRESOLVED),
        (Estimate(0.02, 0.003), (-0.01, 0.01), CONTRADICTED),
        (Estimate(0.5, 0.0), (0, math.inf), UNRESOLVED),
        (None, (0, math.inf), UNRESOLVED),
    ],
)
def test_verdicts(found, bounds, expected):
    assert verdict(found, *bounds) == expected
