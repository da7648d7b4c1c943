"""Loading a trained model. The file holds numbers and JSON, and nothing in it is run."""

from pathlib import Path
from typing import Any, Protocol

from numpy.typing import ArrayLike, NDArray

from decayflow.errors import InputError


class SavedModel(Protocol):
    metadata: dict[str, Any]

    def score(self, p4: ArrayLike, kind: ArrayLike, variables: ArrayLike) -> NDArray[Any]:
        """(n, N, 4), (n, N) and (n, V), as in the dataset, to (n,); higher means signal."""


def load_model(path: str | Path, trust: str | None = None) -> SavedModel:
    """Load `model.npz` or `model.ubj`. A user's class is imported only if `trust` names it."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path}: is not a file; name a training's model.npz or model.ubj")
    # Each kind needs its own library, and neither should pay for the other's.
    if path.suffix == ".ubj":
        from decayflow.models.bdt.saved import SavedTrees

        return SavedTrees(path)
    from decayflow.models.saved_network import SavedNetwork

    return SavedNetwork(path, trust)
