"""Fully connected networks with batch normalisation."""

from typing import Any

import torch
from torch import Tensor, nn

from decayflow.models.base_settings import DenseSettings
from decayflow.models.inputs import Layout, flat_features
from decayflow.models.kernels.switch import Fusable
from decayflow.models.kernels.threads import TORCH
from decayflow.models.network import Network, Prediction
from decayflow.models.normalization import MOMENTUM, Activation, NormalizedActivation

# Wider stacks are all matrix products, and copying their weights would cost more than is gained.
WIDEST_FOR_KERNEL = 256


class DenseStack(Fusable):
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
        if hasattr(TORCH, "GOMP_barrier") and width <= WIDEST_FOR_KERNEL and width % 4 == 0:
            self.events_to_pay = 3e6

    def forward(self, rows: Tensor) -> Tensor:
        in_float32 = rows.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
        if self.training and in_float32 and self.uses_kernel(rows, self.first.weight):
            return self._by_kernel(rows)
        hidden = self.hidden(self.first(rows))
        # Logits in bfloat16 would tie many scores.
        with torch.autocast(rows.device.type, enabled=False):
            return self.output(hidden.float()).squeeze(1)

    def _by_kernel(self, rows: Tensor) -> Tensor:
        from decayflow.models.dense_kernel import Stack

        layers: list[Any] = [self.first, *self.hidden, self.output]
        # As `parameters()`, which takes a twentieth of the step.
        parameters = [p for layer in layers for p in layer._parameters.values() if p is not None]
        norms = layers[1::2]
        logits, statistics = Stack.apply(rows, norms[0].elu, *parameters)
        running = [norm.running_mean for norm in norms] + [norm.running_var for norm in norms]
        torch._foreach_lerp_(running, statistics.flatten(0, 1).unbind(), MOMENTUM)
        return logits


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
