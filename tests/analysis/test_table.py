import csv
import io
import math

import pytest

from decayflow.analysis.statistics import Estimate
from decayflow.analysis.table import Table, as_text

TABLE = Table(
    "",
    "",
    ["Model", "AUC"],
    [["=1+1", Estimate(0.81234, 0.00456)], [r'a_b & 5%, "\input{x}"', None]],
)


def test_csv_splits_uncertainties_and_defuses_formulas():
    assert list(csv.reader(io.StringIO(TABLE.as_csv()))) == [
        ["Model", "AUC", "AUC error"],
        ["'=1+1", "0.81234", "0.00456"],
        [r'a_b & 5%, "\input{x}"', "", ""],
    ]


def test_latex_escapes_a_users_text():
    latex = TABLE.as_latex()
    assert r'a\_b \& 5\%, "\textbackslash{}input\{x\}" & -- \\' in latex
    assert r"0.8123 $\pm$ 0.0046" in latex


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (Estimate(123.4, 25.0), "123 ± 25"),
        (Estimate(-0.0123, 0.021), "−0.012 ± 0.021"),
        (Estimate(math.inf, math.inf), "∞"),
        (math.nan, "–"),
        (12000, "12,000"),
    ],
)
def test_rounding(cell, text):
    assert as_text(cell) == text
