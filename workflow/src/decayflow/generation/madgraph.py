"""Integrates a process into a gridpack."""

import re
import shutil
from pathlib import Path
from typing import Any

from decayflow.files import atomic
from decayflow.generation import gridpack
from decayflow.generation.toolchain import Toolchain, failure, scratch

# MadGraph only warns of a setting that it does not know, and then goes on without it.
REJECTED_SETTING = re.compile(r"(?i)(invalid set command|not recognized|invalid input).*")


def build_gridpack(
    card: dict[str, Any], model_folder: str | None, tools: Toolchain, target: Path, threads: int
) -> None:
    with scratch() as folder:
        if model_folder:
            _stage_model(Path(model_folder), folder / "model", tools)
        (folder / "card.mg5").write_text(_script(card, threads))
        output = tools.run(["python", tools.program("mg5_aMC"), "card.mg5"], folder, "MadGraph")
        made = folder / "process/run_01_gridpack.tar.gz"
        if rejected := REJECTED_SETTING.search(output):
            raise failure("MadGraph rejected a setting", rejected[0])
        if not made.exists():
            raise failure("MadGraph made no gridpack", output)
        gridpack.unpack(made, tools, folder)
        gridpack.calibrate(tools, folder)
        with atomic(target.resolve()) as partial:
            tools.run(["tar", "czf", partial, "run.sh", "madevent", "channels.json"], folder)


def _stage_model(source: Path, target: Path, tools: Toolchain) -> None:
    ignore = shutil.ignore_patterns("*.pkl", "__pycache__")
    if not (source / "particles.py").exists():
        shutil.copytree(tools.madgraph_models / "sm", target, ignore=ignore)
    shutil.copytree(source, target, ignore=ignore, dirs_exist_ok=True)


def _script(card: dict[str, Any], threads: int) -> str:
    lines = [
        "set auto_update 0 --no_save",
        "set automatic_html_opening False --no_save",
        "set notification_center False --no_save",
        "set auto_convert_model True --no_save",
        "set run_mode 2 --no_save",
        f"set nb_core {threads} --no_save",
        *card["commands"],
        "output process -nojpeg",
        "launch",
        "done",
        "set gridpack True",
        "set use_syst False",
        "set iseed 1",
        "set global_flag -O3",
        "set aloha_flag -ffast-math",
        "set matrix_flag -ffast-math",
        *card["settings"],
        "done",
    ]
    return "\n".join(lines) + "\n"
