"""What decides a sample's events, as plain data, and where in the store they are kept.

Nothing here depends on a path, a comment, a role's name or the code, so those can all change while
the stored events stay valid.
"""

import os
from pathlib import Path
from typing import Any, Literal

from decayflow.config.load import read_yaml
from decayflow.config.process import Process
from decayflow.config.recipe import Acceptance
from decayflow.config.schema import Config
from decayflow.errors import InputError
from decayflow.files import digest
from decayflow.generation.delphes_card import jet_radius, read_card
from decayflow.generation.madgraph_card import read_madgraph_card
from decayflow.generation.toolchain import PLAIN_PATH
from decayflow.physics.decay_tree import Decay, anonymous, parse_tree
from decayflow.project import project_files

PINS = Path("envs/generators.yaml")
# Raise this when a change to generation alters the physics; old samples then stay as they are.
SIMULATION_VERSION = 1
# Small chunks first, so that small runs are quick and larger ones extend them.
CHUNK_SIZES = [2000] * 2 + [4000] * 3 + [8000] * 4 + [16_000] * 8 + [25_000] * 8
LARGEST_CHUNK = 40_000
# The filters' margins were measured for jets of this radius, without pile-up.
FILTERED_JET_RADIUS = 0.4

Chain = Literal["tuned", "stock", "audit"]


def chunk_size(index: int) -> int:
    return CHUNK_SIZES[index] if index < len(CHUNK_SIZES) else LARGEST_CHUNK


def chunks_for(events: float) -> int:
    """The fewest chunks that hold this many generated events."""
    count, total = 0, 0
    while total < events:
        total += chunk_size(count)
        count += 1
    return max(count, 1)


def _user_folder(override: str, xdg: str, default: str) -> Path:
    base = Path(os.environ.get(xdg) or default) / "decayflow"
    return Path(os.environ.get(override) or base).expanduser()


class Store:
    """The generators, gridpacks and chunks of one configuration."""

    def __init__(self, config: Config) -> None:
        self.config = config
        default = _user_folder("DECAYFLOW_STORE", "XDG_DATA_HOME", "~/.local/share")
        self.root = Path(config.store).expanduser() if config.store else default
        self.pins = read_yaml(PINS if PINS.is_file() else project_files() / PINS)
        if config.generators:
            self.tools = Path(config.generators).expanduser().absolute()
            self.tools_key = digest(str(self.tools))
        else:
            self.tools_key = digest(self.pins)
            cache = _user_folder("DECAYFLOW_CACHE", "XDG_CACHE_HOME", "~/.cache").absolute()
            self.tools = cache / f"generators-{self.tools_key}"
            if not PLAIN_PATH.fullmatch(str(cache)):
                raise InputError(
                    f"MadGraph cannot be installed in {cache}; set DECAYFLOW_CACHE to a folder "
                    "with no spaces or accents in its path"
                )
        self.marker = Path(f"{self.tools}.json")
        self.pileup = self.root / f"pileup/{digest(self.minimum_bias())}.pileup"

    def gridpack(self, name: str) -> tuple[dict[str, Any], str | None]:
        """What decides a process's gridpack, and where its model is."""
        process = self.config.processes[name]
        assert process.madgraph is not None
        card = read_madgraph_card(Path(process.madgraph).expanduser())
        beams = [f"set ebeam{side} {self.config.energy_gev / 2:g}" for side in (1, 2)]
        own = [f"set {key} {value:.10g}" for key, value in sorted(process.parameters.items())]
        card["settings"] = [*beams, *card["settings"], *own]
        model_folder = card.pop("model_folder")
        return card | {"generators": self.tools_key}, model_folder

    def sample(
        self, name: str, acceptance: Acceptance | None, chain: Chain = "tuned"
    ) -> dict[str, Any]:
        process, detector = self.config.processes[name], self.config.detector
        common = _pythia_settings(process.pythia) if process.pythia else []
        card = read_card(Path(detector.card).expanduser())
        standard_jets = not detector.pileup and jet_radius(card) == FILTERED_JET_RADIUS
        return {
            "version": SIMULATION_VERSION,
            "stream": name if chain == "tuned" else f"{name}_{chain}",
            "seed": self.config.seed,
            "generators": self.tools_key,
            "energy": self.config.energy_gev,
            "madgraph": self.gridpack(name)[0] if process.madgraph else None,
            "pythia": [common + _pythia_settings(path) for path in process.decays] or [common],
            "radiated_b_jets": process.radiated_b_jets,
            "delphes": card,
            "pileup": detector.pileup,
            "filters": None if chain == "stock" else _filters(process, acceptance, standard_jets),
            "stock": chain == "stock",
            "audit": chain == "audit",
        }

    def minimum_bias(self) -> dict[str, Any]:
        """A sample of the collisions that pile-up is drawn from."""
        return {
            "stream": "minimum_bias",
            "seed": self.config.seed,
            "generators": self.tools_key,
            "energy": self.config.energy_gev,
            "pythia": [["SoftQCD:inelastic = on"]],
            "radiated_b_jets": False,
            "delphes": "",
            "filters": None,
            "audit": False,
        }


def _pythia_settings(path: str) -> list[str]:
    text = Path(path).expanduser().read_text(encoding="utf-8-sig", errors="replace")
    lines = (" ".join(line.split("!")[0].split("#")[0].split()) for line in text.splitlines())
    # Pythia takes any other line for a comment.
    return [line for line in lines if line[:1].isalnum()]


def _filters(
    process: Process, acceptance: Acceptance | None, standard_jets: bool
) -> dict[str, Any] | None:
    if acceptance is None:
        return None
    trees = [parse_tree(text) for text in process.tree]
    if process.radiated_b_jets:
        trees = [Decay("", 0, tuple(n for n in t.products if isinstance(n, Decay))) for t in trees]
    return {
        "trees": [anonymous(tree) for tree in trees],
        "leptons": acceptance.leptons.model_dump(),
        "jets": acceptance.jets.model_dump() if standard_jets else None,
        "match": acceptance.match if standard_jets else None,
        "radiated_b_jets": process.radiated_b_jets,
    }
