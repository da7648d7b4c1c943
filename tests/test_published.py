"""The manual against results/published."""

import re
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
PUBLISHED = ROOT / "results/published"
ESTIMATE = re.compile(r"(−?[\d.]+) ± ([\d.]*\d)")
README_ROWS = {
    "Best model of the papers": "model not in ['transformer', 'lgatr'] and inputs != 'all_jets'",
    "Transformer, on the papers' inputs": "model == 'transformer' and inputs == 'low'",
    "Tuned BDT, on all jets": "model == 'bdt' and inputs == 'all_jets'",
    "Transformer, on all jets": "model == 'transformer' and inputs == 'all_jets'",
}


def rounds_to(number, text):
    decimals = len(text.partition(".")[2])
    return abs(number - float(text.replace("−", "-"))) <= 0.5 * 10**-decimals


def markdown_table(page, start):
    text = (ROOT / page).read_text("utf-8")
    header, _, *rows = re.search(rf"(?m)^\| {re.escape(start)} .*\n(\|.*\n)+", text)[0].splitlines()
    return [[cell.strip(" *") for cell in line.split("|")[1:-1]] for line in (header, *rows)]


def test_the_readmes_table_is_that_of_the_published_metrics():
    header, *rows = markdown_table("README.md", "Test AUC")
    assert [row[0] for row in rows] == list(README_ROWS)
    for column, title in enumerate(header[1:], start=1):
        study = re.search(r"results/published/(\w+)", title)[1]
        metrics = pd.read_csv(PUBLISHED / study / "metrics.csv")
        finals = metrics.query("stage == 'final' and ordering == 'pt' and edge_labels == 'decay'")
        for row in rows:
            means = (
                finals.query(README_ROWS[row[0]]).groupby("configuration").mean(numeric_only=True)
            )
            assert means.empty == (not row[column]), (study, row[0])
            if means.empty:
                continue
            auc = means.auc[means.validation_auc.idxmax()]
            assert rounds_to(auc, ESTIMATE.match(row[column])[1]), (study, row[0], auc)


@pytest.mark.parametrize("page", ["README.md", "docs/results.md", "docs/transformer.md"])
def test_every_number_with_an_uncertainty_is_in_a_published_table(page):
    published = []
    for table in map(pd.read_csv, PUBLISHED.glob("*/tables/*.csv")):
        for name in (name for name in table if f"{name} error" in table):
            published += zip(table[name], table[f"{name} error"], strict=True)
    quoted = ESTIMATE.findall((ROOT / page).read_text("utf-8"))
    assert len(quoted) >= 12
    assert [
        (value, error)
        for value, error in quoted
        if not any(rounds_to(v, value) and rounds_to(e, error) for v, e in published)
    ] == []


def test_the_published_copy_is_small_and_holds_no_events():
    files = [path for path in PUBLISHED.rglob("*") if path.is_file()]
    assert 1e6 < sum(path.stat().st_size for path in files) <= 15e6
    assert not {".parquet", ".root", ".npz", ".lhe"} & {path.suffix for path in files}


def test_the_manuals_links_lead_to_files():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        page.parent / target
        for page in pages
        for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    ]
    assert len(links) > 50
    assert [link for link in links if not link.exists()] == []


def test_the_manuals_overlaps_are_the_published_ones():
    table = pd.read_csv(PUBLISHED / "lbn/tables/resonances.csv")
    published = [(row[2], row[3], row[5], row[6]) for row in table.to_numpy()]
    text = (ROOT / "docs/results.md").read_text("utf-8")
    quoted = re.findall(r"(\d+) to (\d+) % \| (\d+) of (\d+)", text)
    assert sorted(tuple(map(int, row)) for row in quoted) == sorted(published)


@pytest.mark.parametrize(("title", "study"), [("2HDM", "decay_2hdm"), ("Z′", "decay_zprime")])
def test_each_cell_of_the_manuals_table_1_is_the_published_one(title, study):
    table = pd.read_csv(PUBLISHED / study / "tables/paper_table_1.csv", index_col="Model")
    columns = ["Paper", "Ours, authors' recipe", "Paper's network size", "Ours, tuned"]
    columns += ["Extrapolated", "Truth match required"]
    _, *rows = markdown_table("docs/results.md", f"{title} | Paper")
    assert [row[0] for row in rows] == list(table.index)
    for model, *cells in rows:
        for cell, value in zip(cells, table.loc[model, columns], strict=True):
            assert rounds_to(value, cell.split()[0]) if cell else pd.isna(value), (model, cell)
