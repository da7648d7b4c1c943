"""The tables of a study that reproduces a paper."""

from decayflow.analysis import decay_aware_paper, lbn_paper
from decayflow.analysis.results import StudyResults
from decayflow.analysis.table import Table


def tabulate(study: StudyResults) -> dict[str, Table]:
    paper = lbn_paper if study.reproduces == "lbn" else decay_aware_paper
    return {"claims": paper.claims(study), "paper_table_1": paper.table_1(study)}
