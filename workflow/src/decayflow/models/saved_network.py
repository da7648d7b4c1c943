"""A network restored from `model.npz`."""

from collections.abc import Iterator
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
        logits = [self.network(*each).logit for each in self._passes(p4, kind, variables)]
        return torch.cat(logits).double().sigmoid().numpy()

    @torch.no_grad()
    def assign(
        self, p4: ArrayLike, kind: ArrayLike, variables: ArrayLike, process: str
    ) -> dict[str, NDArray[Any]]:
        """If the events are of `process`: the likeliest `tree`, and each role's slot or -1."""
        if process not in (known := [each.name for each in self.network.layout.processes]):
            raise InputError(f"this model assigns jets for {', '.join(known) or 'no process'}")
        parts = (self.network.inspect_events(*each) for each in self._passes(p4, kind, variables))
        columns = torch.cat([part[f"assignment_{process}"] for part in parts]).numpy().T
        roles = self.metadata["dataset"]["processes"][process]["roles"]
        return dict(zip(["tree", *roles], columns, strict=True))

    def _passes(self, *raw: ArrayLike) -> Iterator[tuple[torch.Tensor, ...]]:
        arrays = self.network.layout.checked(*raw)
        chunks = zip(*(torch.from_numpy(a).split(EVENTS_PER_PASS) for a in arrays), strict=True)
        return (self.network.prepare(*chunk) for chunk in chunks)
