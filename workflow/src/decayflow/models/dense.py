"""Fully connected networks with batch normalisation."""

import torch
from torch import Tensor, nn

from decayflow.models.base_settings import DenseSettings
from decayflow.models.inputs import Layout, flat_features
from decayflow.models.network import Network, Prediction
from decayflow.models.normalization import Activation, NormalizedActivation


class DenseStack(nn.Module):
    """(B, inputs) to one logit per event, (B,)."""

    def __init__(self, inputs: int, settings: DenseSettings, activation: Activation) -> None:
        super().__init__()
        width = settings.width
        # The normalisation would subtract a bias again.
        self.first = nn.Linear(inputs, width, bias=False)
        self.hidden = nn.Sequential(NormalizedActivation(width, activation))
        for _ in range(settings.layers - 1):
            self.hidden.append(nn.Linear(width, width, bias=False))
            self.hidden.append(NormalizedActivation(width, activation))
        self.output = nn.Linear(width, 1)

    def forward(self, rows: Tensor) -> Tensor:
        hidden = self.hidden(self.first(rows))
        # Logits in bfloat16 would tie many scores.
        with torch.autocast(rows.device.type, enabled=False):
            return self.output(hidden.float()).squeeze(1)


class FlatNetwork(Network):
    """A dense stack on one standardised row per event."""

    activation: Activation
    cartesian: bool

    def __init__(self, settings: DenseSettings, layout: Layout) -> None:
        super().__init__(layout)
        self.stack = DenseStack(len(self.standardize.mean), settings, self.activation)

    def columns(self, p4: Tensor, kind: Tensor, variables: Tensor) -> Tensor:
        return flat_features(torch, self.layout, p4, kind, variables, self.cartesian)

    def prepare(self, p4: Tensor, kind: Tensor, variables: Tensor) -> tuple[Tensor, ...]:
        return (self.standardize(self.columns(p4, kind, variables)),)

    def forward(self, rows: Tensor) -> Prediction:
        return Prediction(self.stack(rows))
