"""Reads Delphes cards, and strips them of the modules and branches that no stored object needs."""

import re
from collections.abc import Sequence
from pathlib import Path

from decayflow.errors import InputError

STORED_BRANCHES = ("Jet", "Electron", "Muon", "Photon", "MissingET")
# These change their input in place, so nothing refers to them; the stored jets need the first two.
IN_PLACE = re.compile(r"JetFlavorAssociation|BTagging|TrackCountingBTagging")


def read_card(path: Path, search: Sequence[Path] = ()) -> str:
    """The card without comments, with the files that it sources filled in where they are found."""
    lines = []
    for raw in path.read_text(encoding="utf-8-sig", errors="replace").splitlines():
        line = raw.strip()
        sourced = re.fullmatch(r'source\s+"?([^"]+)"?', line)
        places = [folder / sourced[1] for folder in (path.parent, *search)] if sourced else []
        if found := [place for place in places if place.is_file()]:
            lines.append(read_card(found[0], search))
        elif line and not line.startswith("#"):
            lines.append(line)
    return "\n".join(lines)


def fill_in(card: str, delphes_cards: Path) -> str:
    """Resolve the `source` lines that remain, which name Delphes' own cards."""

    def sourced(line: re.Match[str]) -> str:
        if not (delphes_cards / line[1]).is_file():
            raise InputError(f"the Delphes card sources {line[1]}, which is not beside it")
        return read_card(delphes_cards / line[1], [delphes_cards])

    return re.sub(r'(?m)^source\s+"?([^"\n]+)"?$', sourced, card)


def _modules(card: str) -> dict[str, tuple[str, str]]:
    """Class and settings by module name. A module named twice has both sets of settings."""
    modules: dict[str, tuple[str, str]] = {}
    parts = re.split(r"(?m)^module\s+(\w+)\s+(\w+)\s*\{", card)[1:]
    for kind, name, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        modules[name] = (kind, modules.get(name, ("", ""))[1] + body)
    return modules


def slim(card: str, branches_kept: Sequence[str]) -> str:
    modules = _modules(card)
    paths = re.findall(r"set ExecutionPath\s*\{([^}]*)\}", card)
    writers = [name for name, (kind, _) in modules.items() if kind == "TreeWriter"]
    if not paths or not writers:
        raise InputError("the Delphes card needs an ExecutionPath and a TreeWriter")
    branches = [
        line[0]
        for line in re.finditer(r"add Branch\s+\S+\s+(\w+)\s+\w+", modules[writers[0]][1])
        if line[1] in branches_kept
    ]
    path = paths[-1].split()
    needed = {writers[0]} | {name for name in path if IN_PLACE.fullmatch(modules[name][0])}
    modules[writers[0]] = ("TreeWriter", "\n".join(branches))
    # Modules come after their inputs, so one backward pass finds them all.
    for name in reversed(path):
        if name in needed:
            needed.update(re.findall(r"(\w+)/\w+", modules[name][1]))
    return "\n".join(
        [
            card,
            f"set ExecutionPath {{{' '.join(name for name in path if name in needed)}}}",
            f"module TreeWriter {writers[0]} {{\nset Branch {{}}",
            *branches,
            "}",
        ]
    )


def with_run_settings(card: str, seed: int, pileup: float, pileup_file: Path | None) -> str:
    has_merger = any(kind == "PileUpMerger" for kind, _ in _modules(card).values())
    if has_merger != (pileup_file is not None):
        raise InputError(
            "detector: pileup above 0 and a card with a PileUpMerger, such as "
            "cards/delphes/cms_pileup.tcl, go together"
        )
    lines = [card, f"set RandomSeed {seed}", "set MaxEvents 0", "set SkipEvents 0"]
    for name, (kind, _) in _modules(card).items():
        if kind == "PileUpMerger":
            settings = f"set PileUpFile {pileup_file}\nset MeanPileUp {pileup}"
            lines.append(f"module {kind} {name} {{\n{settings}\n}}")
    return "\n".join(lines) + "\n"


def jet_radius(card: str) -> float | None:
    """Of the module that Delphes' own cards use for ordinary jets, if the card states it."""
    radii = re.findall(r"set ParameterR ([\d.]+)", _modules(card).get("FastJetFinder", ("", ""))[1])
    return float(radii[-1]) if radii else None


def reach(card: str) -> dict[str, float]:
    """The limits that a card declares for its input; by default there are none."""

    def setting(name: str, default: float) -> float:
        return float([default, *re.findall(rf"(?m)^set {name}\s+([\d.]+)", card)][-1])

    return {
        "eta_max": setting("DecayflowEtaMax", 100),
        "parton_pt_min": setting("DecayflowPartonPTMin", 0),
    }
