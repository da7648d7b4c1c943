"""Reads Delphes cards, and strips them of the modules and branches that no stored object needs."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from decayflow.errors import InputError

STORED_BRANCHES = ("Jet", "Electron", "Muon", "Photon", "MissingET")
# These change their input in place, so nothing refers to them; the stored jets need the first two.
IN_PLACE = re.compile(r"JetFlavorAssociation|BTagging|TrackCountingBTagging")
MAKE_FAKE_LEPTONS = ("JetFakeParticle", "IdentificationMap")
NO_ETA_LIMIT = 100.0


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


def _number(settings: str, name: str, default: float) -> float:
    """The last value that is set, or infinity for one that is not a plain number."""
    text = [str(default), *re.findall(rf"(?m)^set {name}\s+(.+)", settings)][-1]
    return float(text) if re.fullmatch(r"\d+\.?\d*|inf", text) else math.inf


def jet_radius(card: str) -> float | None:
    """Of the module that Delphes' own cards use for ordinary jets, if the card states it."""
    return _number(_modules(card).get("FastJetFinder", ("", ""))[1], "ParameterR", 0) or None


def reach(card: str) -> dict[str, float]:
    """The limits that a card declares for its input; by default there are none."""
    eta_max = min(_number(card, "DecayflowEtaMax", math.inf), NO_ETA_LIMIT)
    parton_pt_min, parton_eta_max = _number(card, "DecayflowPartonPTMin", 0), eta_max
    # A card with a threshold for partons has said that it needs them for flavour alone.
    if 0 < parton_pt_min < math.inf:
        flavour = [body for kind, body in _modules(card).values() if kind == "JetFlavorAssociation"]
        widest = max((_number(body, "PartonEtaMax", 2.5) for body in flavour), default=eta_max)
        parton_eta_max = min(widest + 0.01, eta_max)
    else:
        parton_pt_min = 0
    return {"eta_max": eta_max, "parton_pt_min": parton_pt_min, "parton_eta_max": parton_eta_max}


def lepton_isolation(card: str) -> dict[str, float] | None:
    """The largest isolation ratio of Electron and Muon, if a card treats leptons as CMS's does."""
    modules = _modules(card)
    if {kind for kind, _ in modules.values()} & {"PileUpMerger", *MAKE_FAKE_LEPTONS}:
        return None
    ratios = {}
    for branch in ("Electron", "Muon"):
        stored = re.findall(rf"add Branch\s+(\w+)/(\w+)\s+{branch}\s", card)
        if len(stored) != 1:
            return None
        kind, body = modules.get(stored[0][0], ("", ""))
        if kind == "UniqueObjectFinder":
            sources = re.findall(rf"add InputArray\s+(\w+)/\w+\s+{stored[0][1]}\b", body)
            kind, body = modules.get(sources[0], ("", "")) if len(sources) == 1 else ("", "")
        counted = re.findall(r"set IsolationInputArray\s+(\S+)", body)[-1:]
        ratios[branch] = _number(body, "PTRatioMax", 0.1)
        usual = (
            kind == "Isolation"
            and counted in (["EFlowFilter/eflow"], ["EFlowMerger/eflow"])
            and 0.5 <= _number(body, "DeltaRMax", 0.5) < math.inf
            and _number(body, "PTMin", 0.5) <= 0.5
            and ratios[branch] <= 0.25
            and not re.search("set Use|set Rho", body)
        )
        if not usual:
            return None
    # The margins were measured at CMS's ratios, so tighter ones filter no harder.
    return {branch: max(ratio, 0.12) for branch, ratio in ratios.items()}
