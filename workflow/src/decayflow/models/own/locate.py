"""Finding a user's module, among installed packages or under the working directory."""

import sys
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from decayflow.errors import InputError


def module_file(model: str) -> Path:
    """The file of `package.module:Class`, found without running it or its parent packages."""
    module = model.partition(":")[0]
    top, *inner = module.split(".")
    spec = find_spec(top) or PathFinder.find_spec(top, [str(Path.cwd())])
    for name in inner:
        folders = spec.submodule_search_locations if spec else None
        spec = PathFinder.find_spec(name, list(folders or [])) if spec else None
    if spec is None or not spec.has_location or spec.origin is None:
        raise InputError(f"model {model}: no module {module} is installed or lies in {Path.cwd()}")
    return Path(spec.origin)


def import_class(model: str) -> Any:
    path = module_file(model)
    module, _, name = model.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    found = getattr(import_module(module), name, None)
    if found is None:
        raise InputError(f"model {model}: {path} defines no {name}")
    return found
