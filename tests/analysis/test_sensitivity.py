import math

import numpy as np
import pandas as pd
import pyhf
import pytest
from scipy.stats import norm

from decayflow.analysis.likelihood import Likelihood, Sample, workspace
from decayflow.analysis.sensitivity import FEWEST_BACKGROUND_EVENTS, bin_edges, binned_samples
from decayflow.analysis.statistics import Scores


def sample(name, events, errors=None):
    events = np.array(events, dtype=float)
    return Sample(name, events, 0 * events if errors is None else np.array(errors, dtype=float))


def test_one_exact_bin_gives_the_asimov_formula():
    likelihood = Likelihood(workspace(sample("s", [10]), [sample("b", [20])], 0))
    assert likelihood.significance() == pytest.approx(math.sqrt(2 * (30 * math.log(1.5) - 10)))


def test_a_billion_events_reach_the_gaussian_limit():
    signal, background, errors = np.array([1e6, 2e6]), np.array([1e9, 1e8]), np.array([2e7, 5e6])
    specification = workspace(sample("s", signal), [sample("b", background, errors)], 0.1)
    covariance = np.diag(background + errors**2) + np.outer(*[math.log(1.1) * background] * 2)
    expected = math.sqrt(signal @ np.linalg.solve(covariance, signal))
    assert Likelihood(specification).significance() == pytest.approx(expected, rel=0.02)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pyhf_itself_gets_the_same_from_the_saved_workspace():
    backgrounds = [sample("b", [300, 60, 12], [15, 6, 2]), sample("c", [50, 20, 0], [8, 4, 0])]
    specification = workspace(sample("s", [8, 10, 14], [1, 1, 1]), backgrounds, 0.1)
    likelihood, saved = Likelihood(specification), pyhf.Workspace(specification)
    model = saved.model()
    asimov = model.expected_data(model.config.suggested_init())
    p_value = pyhf.infer.hypotest(0, asimov, model, test_stat="q0")
    assert likelihood.significance() == pytest.approx(norm.isf(p_value), rel=0.01)
    cls = pyhf.infer.hypotest(likelihood.upper_limit(), saved.data(model), model)
    assert float(cls) == pytest.approx(0.05, rel=0.03)


def test_every_bin_keeps_enough_background():
    random = np.random.default_rng(0)
    is_signal = np.arange(2000) % 2 == 0
    scores = Scores(is_signal, random.normal(2.0 * is_signal), np.ones(2000))
    edges = bin_edges(scores)
    counts, _ = np.histogram(scores.score[~is_signal], [-np.inf, *edges, np.inf])
    assert len(counts) >= 3
    assert counts.min() >= FEWEST_BACKGROUND_EVENTS


def test_processes_get_their_yields_and_a_negative_bin_joins_its_neighbour():
    events = pd.DataFrame(
        {
            "process": ["b", "b", "b", "s", "s"],
            "score": [0.1, 0.5, 0.9, 0.1, 0.9],
            "weight": [2.0, 3.0, -1.0, 1.0, 4.0],
        }
    )
    signal, background = binned_samples(events, np.array([0.3, 0.7]), {"b": 400, "s": 10}, "s")
    assert signal.events == pytest.approx([2, 8])
    assert background.events == pytest.approx([200, 200])
    assert background.errors == pytest.approx([200, 100 * math.sqrt(10)])
