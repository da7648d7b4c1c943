"""A table of results, as CSV, LaTeX and text for the report."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from decayflow.analysis.statistics import Estimate
from decayflow.files import as_csv, write_text

Cell = str | int | float | Estimate | None

LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " "}
    | {"±": r"$\pm$", "×": r"$\times$", "≥": r"$\geq$", "≤": r"$\leq$", "−": "$-$", "–": "--"}
    | {"α": r"$\alpha$", "σ": r"$\sigma$", "μ": r"$\mu$", "η": r"$\eta$", "Δ": r"$\Delta$"}
    | {"χ": r"$\chi$", "²": "$^2$", "′": "$'$", "∞": r"$\infty$"}
)


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    columns: list[str]
    rows: list[list[Cell]]

    def as_csv(self) -> str:
        """Numbers in full, with each uncertainty in a column of its own."""
        uncertain = [
            any(isinstance(row[index], Estimate) for row in self.rows)
            for index in range(len(self.columns))
        ]
        header: list[tuple[Cell, ...]] = [(name, f"{name} error") for name in self.columns]
        body: list[list[tuple[Cell, ...]]] = [
            [c if isinstance(c, Estimate) else (c, None) for c in row] for row in self.rows
        ]
        names, *rows = (
            [
                _for_csv(part)
                for cell, both in zip(row, uncertain, strict=True)
                for part in cell[: 1 + both]
            ]
            for row in (header, *body)
        )
        return as_csv(names, rows)

    def as_latex(self) -> str:
        """A tabular that needs no package."""
        alignment = "".join(
            "r" if numeric else "p{5cm}" if self._is_long(index) else "l"
            for index, numeric in enumerate(self.numeric)
        )
        header, *body = (
            " & ".join(text.translate(LATEX) for text in row) + r" \\"
            for row in (self.columns, *self.texts)
        )
        lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", header, r"\hline", *body]
        return "\n".join([*lines, r"\hline", r"\end{tabular}", ""])

    @property
    def texts(self) -> list[list[str]]:
        return [[as_text(cell) for cell in row] for row in self.rows]

    @property
    def numeric(self) -> list[bool]:
        columns = range(len(self.columns))
        return [not any(isinstance(row[index], str) for row in self.rows) for index in columns]

    def _is_long(self, column: int) -> bool:
        return any(len(as_text(row[column])) > 40 for row in self.rows)


def _for_csv(cell: Cell) -> Cell:
    if isinstance(cell, float):
        return f"{cell:.8g}"
    # A spreadsheet would run such text as a formula.
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


def as_text(cell: Cell) -> str:
    """An estimate is rounded to two digits of its uncertainty, and at most four decimals."""
    if cell is None:
        return "–"
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Estimate):
        if not math.isfinite(cell.value + cell.error):
            return as_text(cell.value)
        decimals = min(max(1 - math.floor(math.log10(cell.error or 1e-2)), 0), 4)
        return f"{cell.value:.{decimals}f} ± {cell.error:.{decimals}f}".replace("-", "−")
    if isinstance(cell, int):
        return f"{cell:,}"
    if not math.isfinite(cell):
        return "–" if math.isnan(cell) else "∞"
    return (f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.3g}").replace("-", "−")


def save_tables(tables: dict[str, Table], folder: Path) -> list[dict[str, Any]]:
    """Returns them as the report shows them."""
    for name, table in tables.items():
        write_text(folder / f"{name}.csv", table.as_csv())
        write_text(folder / f"{name}.tex", table.as_latex())
    return [
        {"kind": "table", "name": name, "title": table.title, "caption": table.caption}
        | {"columns": table.columns, "rows": table.texts, "numeric": table.numeric}
        for name, table in tables.items()
    ]
