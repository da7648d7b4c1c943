"""Axis labels for a study's variables."""

import re

SHAPES = {
    "ht": r"$H_\mathrm{T}$ [GeV]",
    "cos_theta_lep": r"$\cos\theta^*$ of the leptonic W",
    "cos_theta_had": r"$\cos\theta^*$ of the hadronic W",
}
WORDS = {
    "min": "Smallest",
    "max": "Largest",
    "mean": "Mean",
    "r": r"$\Delta R$",
    "eta": r"$|\Delta\eta|$",
    "jj": "two jets",
    "jl": "a jet and the lepton",
    "closest": "closest jet pair",
    "higgs": "jet pair nearest 125 GeV",
    "pt": r"$p_\mathrm{T}$",
    "mass": "Mass",
}


def variable_label(name: str, expression: str | None) -> str:
    """A variable without an expression is one of the LBN paper's."""
    if expression is not None:
        symbol = re.sub(r"^([A-Za-z])_([A-Za-z0-9]+)$", r"$\1_\\mathrm{\2}$", name)
        # A unit only where the definition leaves no doubt.
        in_gev = re.fullmatch(r"(mass|pt|pz|energy)\([^()]*\)", expression.strip())
        return f"{symbol} [GeV]" if in_gev else symbol
    match name.split("_"):
        case [summary, "delta", distance, pair]:
            return f"{WORDS[summary]} {WORDS[distance]} of {WORDS[pair]}"
        case [pair, "pair", quantity]:
            return f"{WORDS[quantity]} of the {WORDS[pair]} [GeV]"
        case ["fox", "wolfram", order]:
            return f"Fox-Wolfram moment $H_{order}$"
    return SHAPES.get(name, name.replace("_", " ").capitalize())
