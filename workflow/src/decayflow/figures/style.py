"""The one look of all figures, and how they are saved."""

import math
import re
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib as mpl
import mplhep
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser

from decayflow.analysis.results import Configuration
from decayflow.files import atomic, write_json

# Okabe and Ito's colours and two of Tol's, which stay apart in common colour blindness.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#999999"]
COLOURS += ["#332288"]
LINES = ["-", "--", "-.", ":"]
MARKERS = ["o", "s", "^", "D"]
INPUT_TITLES = {
    "low": "Objects",
    "combined": "Objects and variables",
    "high": "Variables",
    "all_jets": "All jets, with b-tags",
}
INPUTS = list(INPUT_TITLES)
SYMBOLS = {"H0": "$H^0$", "A0": "$A^0$", "Hpm": r"$H^\pm$", "Zp": "$Z'$", "Wp": "$W'$"}
ORDERING_TITLES = {"gen": "Generator order", "pt": r"$p_\mathrm{T}$ order"}


class Drawn(NamedTuple):
    figure: Figure
    title: str
    caption: str


def use_style() -> None:
    mpl.rcParams.update(mplhep.style.ROOT)
    mpl.rcParams.update(
        {
            "font.family": ["TeX Gyre Heros", "DejaVu Sans"],
            "font.size": 12,
            "axes.labelsize": 12,
            "axes.titlesize": 12,
            "axes.linewidth": 1,
            "axes.unicode_minus": True,
            "axes.formatter.useoffset": False,
            "xtick.labelsize": 11,
            "ytick.labelsize": 11,
            "xtick.major.size": 6,
            "ytick.major.size": 6,
            "xtick.minor.size": 3,
            "ytick.minor.size": 3,
            "legend.fontsize": 10,
            "legend.handlelength": 2.2,
            "legend.borderpad": 0.5,
            "lines.linewidth": 1.6,
            "lines.markersize": 5,
            "savefig.dpi": 120,
            "savefig.bbox": None,
        }
    )


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (5.2, 4.0), **sharing: Any
) -> tuple[Figure, Any]:
    """A figure and its (rows, columns) axes, each of `size` inches."""
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)


def _even_columns(count: int, most: int) -> int:
    """For the fewest rows, of as equal a length as may be."""
    return math.ceil(count / math.ceil(count / most)) if count else 1


def legend_above(figure: Figure, columns: int) -> None:
    """One for all panels, with each label once."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    columns = _even_columns(len(entries), columns)
    figure.legend(list(entries.values()), list(entries), loc="outside upper center", ncols=columns)


def wrapped_panels(count: int, most_columns: int, **options: Any) -> tuple[Figure, list[Any]]:
    """A figure of `count` axes, in even rows."""
    columns = _even_columns(count, most_columns)
    figure, axes = panels(math.ceil(count / columns), columns, **options)
    for spare in axes.flat[count:]:
        spare.remove()
    return figure, list(axes.flat[:count])


def _with_clear_primes(formula: re.Match[str]) -> str:
    """The font's prime is raised already, and mathtext would shrink and raise it out of sight."""
    return re.sub(r"(?<=\b[A-Za-z])'", r"{\\prime}", formula[0])


def safe(text: str) -> str:
    """A user's label: as mathtext if that parses, and otherwise letter for letter."""
    if "$" in text:
        try:
            MathTextParser("path").parse(text)
        except (ValueError, RecursionError):
            text = text.replace("$", r"\$")
        else:
            text = re.sub(r"(?<!\\)\$.*?(?<!\\)\$", _with_clear_primes, text)
    # A legend drops an entry that starts with an underscore.
    return f" {text}" if text.startswith("_") else text


def process_labels(metadata: dict[str, Any]) -> dict[str, str]:
    """By name, the signal first."""
    processes = sorted(metadata["processes"].items(), key=lambda item: not item[1]["signal"])
    return {name: safe(process["label"] or name) for name, process in processes}


def cycled(options: list[str], index: int) -> str:
    return options[index % len(options)]


def model_style(model: Configuration) -> dict[str, Any]:
    """A colour for each experiment and a line for each kind of input, in every figure."""
    others = [name for name in model.study.labels if name != "transformer"]
    colour = (
        cycled(COLOURS, others.index(model.experiment)) if model.experiment in others else "black"
    )
    return {"color": colour, "linestyle": LINES[INPUTS.index(model.inputs)]}


def model_marker(model: Configuration) -> str:
    return MARKERS[INPUTS.index(model.inputs)]


def numbered(applies: bool, number: int, title: str) -> str:
    """Under the paper's number, in a study that reproduces that paper."""
    return f"Figure {number} of the paper. {title}" if applies else title


def save_figures(figures: dict[str, Drawn], folder: Path, for_report: Path) -> None:
    for name, drawn in figures.items():
        # Without a date and a version, the same results give the same bytes.
        with atomic(folder / f"{name}.png") as partial:
            drawn.figure.savefig(partial, metadata={"Software": None})
        drawn.figure.set_layout_engine(None)
        with atomic(folder / f"{name}.pdf") as partial:
            stamps = dict.fromkeys(["CreationDate", "Creator", "Producer"])
            drawn.figure.savefig(partial, metadata=stamps)
    shown = [
        {"kind": "figure", "name": name, "title": drawn.title, "caption": drawn.caption}
        for name, drawn in figures.items()
    ]
    write_json(for_report, shown)
