import numpy as np
import pytest

from decayflow.figures.histograms import even_edges
from decayflow.figures.style import safe


@pytest.mark.parametrize(
    ("label", "drawn"),
    [
        ("$Z'$ and $W'_R$", r"$Z{\prime}$ and $W{\prime}_R$"),
        ("Z' at $m$ = 1", "Z' at $m$ = 1"),
        (r"$\text{Bob's}$", r"$\text{Bob's}$"),
        ("Z' for $5", r"Z' for \$5"),
    ],
)
def test_only_a_symbols_prime_is_redrawn(label, drawn):
    assert safe(label) == drawn


def test_a_symmetric_quantity_gets_a_symmetric_range_and_no_other_does():
    values = np.random.default_rng(0).normal(size=5000)
    assert even_edges(values)[0] == -even_edges(values)[-1]
    assert -1 < even_edges(values + 2.5)[0] < 0
