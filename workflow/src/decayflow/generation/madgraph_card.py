"""Reads a MadGraph card, as people type it for `mg5_aMC`, into what decides the events."""

import hashlib
import re
from pathlib import Path
from typing import Any

from decayflow.errors import InputError

PROCESS_COMMANDS = ("import model", "define", "generate", "add process", "add model", "set")
# Answers to the `launch` dialogue about steps that decayflow runs itself.
DIALOGUE = re.compile(r"(?i)(shower|detector|analysis)\s*=.*|(madspin|reweight)\s*=\s*off|done|0")
OWN_SETTINGS = {"nevents", "iseed", "gridpack", "use_syst", "python_seed", "nb_core", "run_mode"}
MERGING = re.compile(r"(?i)set (run_card )?(ickkw|xqcut|ktdurham|ptlund) 0*\.?0*[1-9]")


def read_madgraph_card(path: Path) -> dict[str, Any]:
    """The commands before `launch`, the settings after it, and the model folder if it has one."""
    commands: list[str] = []
    settings: list[str] = []
    launched = False
    text = path.read_text(encoding="utf-8-sig", errors="replace").replace("\\\n", "")
    for number, raw in enumerate(text.splitlines(), start=1):
        line = " ".join(raw.partition("#")[0].split())
        where = f"{path}, line {number}"
        if not line or line.startswith(("output", "display")) or DIALOGUE.fullmatch(line):
            continue
        if line.startswith("launch"):
            launched = True
        elif line.startswith(("generate", "add process")) and "[" in line and "noborn" not in line:
            raise InputError(f"{where}: only leading order can be generated; remove the [...]")
        elif MERGING.match(line):
            raise InputError(f"{where}: jet merging (MLM, CKKW-L) is not supported: {line}")
        elif line.startswith("set") and OWN_SETTINGS & set(line.lower().split()[1:3]):
            continue
        elif line.startswith("set " if launched else PROCESS_COMMANDS):
            (settings if launched else commands).append(line)
        else:
            raise InputError(
                f"{where}: cannot use '{line}'. A card holds {', '.join(PROCESS_COMMANDS)}; "
                "then, if needed, launch and its set lines"
            )
    if not any(line.startswith("generate") for line in commands):
        raise InputError(f"{path}: has no generate command")
    return {"settings": settings, **_locate_model(commands, path)}


def _locate_model(commands: list[str], card: Path) -> dict[str, Any]:
    """Replace the path of a model by its name and content, so that a moved checkout is the same."""
    for index, line in enumerate(commands):
        named = re.fullmatch(r"import model (.+?)((?: --?modelname)?)", line)
        if named is None:
            continue
        folder, restriction = card.parent / Path(named[1]).expanduser(), ""
        if not folder.is_dir() and "-" in folder.name:
            name, _, suffix = folder.name.rpartition("-")
            folder, restriction = folder.with_name(name), f"-{suffix}"
        if folder.is_dir():
            commands[index] = f"import model ./model{restriction}{named[2]}"
            return {
                "commands": commands,
                "model": _hash_folder(folder),
                "model_folder": str(folder),
            }
        if "/" in named[1]:
            raise InputError(f"{card}: there is no model folder {folder}")
    return {"commands": commands, "model": None, "model_folder": None}


def _hash_folder(folder: Path) -> str:
    content = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".py", ".dat", ".f") and path.is_file():
            content.update(path.name.encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return content.hexdigest()[:16]
