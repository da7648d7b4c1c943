"""Which code decides a training. Listed by hand, so that one model's change spares the rest."""

from pathlib import Path

from decayflow.models.own.locate import module_file
from decayflow.models.settings import model_folder
from decayflow.sources import PACKAGE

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


def source_files(model: str) -> list[Path]:
    """The files whose change can alter this model's trainings."""
    folder = model_folder(model)
    shared = f"{_EVERY_MODEL} {_SHARED_SOURCES[folder]}".split()
    files = [PACKAGE / name for name in shared]
    files += sorted((PACKAGE / "models" / folder).glob("*.py"))
    return [*files, module_file(model)] if folder == "own" else files
