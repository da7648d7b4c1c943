"""The table of models: each one's settings and source files. Standard library only."""

import re
from pathlib import Path
from typing import Any

from decayflow.errors import InputError
from decayflow.models.bdt.settings import BDTSettings
from decayflow.models.dnn.settings import DNNSettings
from decayflow.models.gnn.settings import GNNSettings
from decayflow.models.lbn.settings import LBNSettings
from decayflow.models.lgatr.settings import LGATrSettings
from decayflow.models.mlp.settings import MLPSettings
from decayflow.models.own.locate import module_file
from decayflow.models.own.settings import OwnSettings
from decayflow.models.transformer.settings import TransformerSettings

SETTINGS: dict[str, type] = {
    "lbn": LBNSettings,
    "dnn": DNNSettings,
    "mlp": MLPSettings,
    "gnn": GNNSettings,
    "transformer": TransformerSettings,
    "lgatr": LGATrSettings,
    "bdt": BDTSettings,
}

_PACKAGE = Path(__file__).parents[1]
_EVERY_MODEL = (
    "models/base_settings.py models/inputs.py training/auc.py training/data.py "
    "training/outcome.py training/run.py events/identity.py"
)
_EVERY_NETWORK = (
    "models/network.py training/acceleration.py training/fit_network.py training/loop.py "
    "training/losses.py training/optimizer.py training/step.py"
)
_NORMALIZED = f"{_EVERY_NETWORK} models/normalization.py"
_KERNELS = (
    "models/kernels/launch.py models/kernels/storage.py models/kernels/switch.py "
    "models/kernels/threads.py"
)
_DENSE = (
    f"{_NORMALIZED} {_KERNELS} models/dense.py models/dense_kernel.py models/kernels/products.py"
)
_INVARIANT = f"{_EVERY_NETWORK} models/invariants.py"
_SHARED_SOURCES = {
    "lbn": f"{_DENSE} models/lorentz.py",
    "dnn": _DENSE,
    "mlp": _DENSE,
    "gnn": f"{_NORMALIZED} {_KERNELS}",
    "transformer": f"{_INVARIANT} physics/decay_tree.py physics/matching.py",
    "lgatr": _INVARIANT,
    "own": _EVERY_NETWORK,
    "bdt": "training/fit_trees.py",
}


def model_folder(model: str) -> str:
    """The folder of this package that implements `model`."""
    if model in SETTINGS:
        return model
    if re.fullmatch(r"\w+(\.\w+)*:\w+", model):
        return "own"
    raise InputError(
        f"unknown model {model!r}; choose from {', '.join(SETTINGS)}, or package.module:Class"
    )


def settings_class(model: str) -> type:
    return SETTINGS.get(model_folder(model), OwnSettings)


def make_settings(model: str, given: dict[str, Any]) -> Any:
    try:
        return settings_class(model)(**given)
    except (TypeError, ValueError) as error:
        raise InputError(f"settings of {model}: {error}") from None


def source_files(model: str) -> list[Path]:
    """The files whose change can alter this model's trainings."""
    folder = model_folder(model)
    shared = f"{_EVERY_MODEL} {_SHARED_SOURCES[folder]}".split()
    files = [_PACKAGE / name for name in shared]
    files += sorted((_PACKAGE / "models" / folder).glob("*.py"))
    return [*files, module_file(model)] if folder == "own" else files
