"""A network restored from `model.npz`."""

from pathlib import Path
from typing import Any

import torch
from numpy.typing import ArrayLike, NDArray

from decayflow.errors import InputError
from decayflow.models.archive import check_model_metadata, read_archive
from decayflow.models.inputs import Layout
from decayflow.models.network import EVENTS_PER_PASS, build_network
from decayflow.models.settings import SETTINGS, make_settings


class SavedNetwork:
    def __init__(self, path: Path, trust: str | None) -> None:
        arrays, self.metadata = read_archive(path)
        check_model_metadata(path, self.metadata)
        model = self.metadata["job"]["model"]
        if model not in SETTINGS and model != trust:
            raise InputError(
                f"{path}: needs the class {model}, and importing it runs its module; "
                f"to allow that, set trust to {model}"
            )
        layout = Layout.of(self.metadata["job"], self.metadata["dataset"])
        self.network = build_network(model, make_settings(model, self.metadata["settings"]), layout)
        try:
            self.network.load_state_dict({name: torch.from_numpy(a) for name, a in arrays.items()})
        except RuntimeError as error:
            raise InputError(f"{path}: its weights do not fit {model}: {error}") from None
        self.network.eval()

    @torch.no_grad()
    def score(self, p4: ArrayLike, kind: ArrayLike, variables: ArrayLike) -> NDArray[Any]:
        arrays = self.network.layout.checked(p4, kind, variables)
        chunks = zip(*(torch.from_numpy(a).split(EVENTS_PER_PASS) for a in arrays), strict=True)
        logits = [self.network(*self.network.prepare(*chunk)).logit for chunk in chunks]
        return torch.cat(logits).double().sigmoid().numpy()
