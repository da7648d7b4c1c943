"""A saved network as ONNX, with its preprocessing inside."""

import json
import logging
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from decayflow.errors import InputError
from decayflow.files import atomic
from decayflow.models.network import Network
from decayflow.models.saved import load_model
from decayflow.models.saved_network import SavedNetwork
from decayflow.tables import METADATA_KEY


class _Scorer(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, p4: Tensor, kind: Tensor, variables: Tensor) -> Tensor:
        return self.network(*self.network.prepare(p4, kind, variables)).logit.sigmoid()


def export_onnx(model_path: str | Path, onnx_path: str | Path, trust: str | None = None) -> None:
    """Inputs p4 (float64), kind (int8) and variables (float64) as in the dataset; output score."""
    model = load_model(model_path, trust)
    if not isinstance(model, SavedNetwork):
        raise InputError(f"{model_path}: only networks export to ONNX; XGBoost reads this file")
    events = torch.export.Dim("events")
    # The exporter warns of its own internals, and of torchvision's absence.
    logging.getLogger("torch.onnx._internal.exporter._registration").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                _Scorer(model.network).eval(),
                model.network.example(3),
                input_names=["p4", "kind", "variables"],
                output_names=["score"],
                dynamic_shapes=[{0: events}] * 3,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        reason = str(error.__cause__ or error).strip().splitlines()[0]
        raise InputError(f"{model_path}: torch cannot export this model: {reason}") from None
    assert program is not None
    program.model.metadata_props[METADATA_KEY] = json.dumps(model.metadata)
    with atomic(onnx_path) as partial:
        program.save(partial, external_data=False)
