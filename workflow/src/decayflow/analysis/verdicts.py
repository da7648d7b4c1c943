"""The rules by which a number confirms a claim, contradicts it, or does neither."""

import math
from typing import NamedTuple

from decayflow.analysis.results import Configuration, StudyResults
from decayflow.analysis.statistics import Estimate
from decayflow.analysis.table import Table

STANDARD_ERRORS = 3
CONFIRMED, CONTRADICTED, UNRESOLVED = "confirmed", "contradicted", "not resolved at this size"


class Claim(NamedTuple):
    source: str
    statement: str
    quantity: str
    paper: float | None
    ours: Estimate | None  # None if the run lacks what the claim is about.
    verdict: str


def verdict(found: Estimate | None, low: float = -math.inf, high: float = math.inf) -> str:
    """Whether the true value lies between `low` and `high`."""
    # A few events that all fall in the same order have no spread, and prove nothing.
    if found is None or not found.error > 0:
        return UNRESOLVED
    least, most = (found.value + sign * STANDARD_ERRORS * found.error for sign in (-1, 1))
    if low < least and most < high:
        return CONFIRMED
    return CONTRADICTED if most < low or high < least else UNRESOLVED


def lead(first: Configuration | None, second: Configuration | None) -> Estimate | None:
    return (first.auc - second.auc).estimate if first and second else None


def beats(
    source: str,
    statement: str,
    first: Configuration | None,
    second: Configuration | None,
    paper: float | None = None,
) -> Claim:
    found = lead(first, second)
    return Claim(source, statement, "lead in AUC", paper, found, verdict(found, low=0))


def seed_caveat(study: StudyResults) -> str:
    single = {study.labels[one.experiment]: None for one in study.select() if len(one.runs) == 1}
    if all(len(one.runs) == 1 for one in study.select()):
        return (
            "With a single seed, uncertainties cover the test events but not the training's luck."
        )
    but = f", but there is one seed of {' and '.join(single)}" if single else ""
    return f"Our uncertainties cover the test events and the seeds{but}."


def claims_table(study: StudyResults, claims: list[Claim], paper_events: int) -> Table:
    events = max(found.n_train for found in study.select())
    return Table(
        "The paper's claims",
        f"Verdicts need {STANDARD_ERRORS} standard errors, and differences are paired. They hold "
        f"for this run, with {events:,} training events where the paper has {paper_events:,}. "
        f"{seed_caveat(study)} Where ours is blank, this run lacks the trainings.",
        ["Source", "Claim", "Quantity", "Paper", "Ours", "Verdict"],
        [list(claim) for claim in claims],
    )
