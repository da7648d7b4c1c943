import pytest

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
