"""Fully connected networks with batch normalisation."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from decayflow.models.base_settings import DenseSettings
from decayflow.models.inputs import Layout, flat_features
from decayflow.models.kernels.build import Fusable, call, load_kernel
from decayflow.models.network import Network, Prediction
from decayflow.models.normalization import EPSILON, MOMENTUM, Activation, NormalizedActivation

Tensors = Sequence[Tensor]

SOURCE = Path(__file__).with_suffix(".cpp")
# Wider layers are better off with the matrix products of torch.
NARROW_WIDTHS = (32, 64, 96, 128)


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

    def forward(self, rows: Tensor) -> Tensor:
        rows = self.first(rows)
        narrow = rows.shape[1] in NARROW_WIDTHS and rows.dtype == torch.float32
        if self.training and narrow and self.uses_kernel(rows, self.first.weight):
            layers: list[Any] = list(self.hidden)
            norms = layers[::2]
            parameters = [norm.weight for norm in norms] + [norm.bias for norm in norms]
            parameters += [linear.weight for linear in layers[1::2]]
            hidden = _Kernel.apply(norms, rows.contiguous(), *parameters)
        else:
            hidden = self.hidden(rows)
        # Logits in bfloat16 would tie many scores.
        with torch.autocast(rows.device.type, enabled=False):
            return self.output(hidden.float()).squeeze(1)


class _Kernel(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, norms: list[NormalizedActivation], rows: Tensor, *parameters: Tensor
    ) -> Tensor:
        layers, width = len(norms), rows.shape[1]
        elu = int(norms[0].elu)
        ctx.kernel = load_kernel(SOURCE, rows.dtype, WIDTH=width, ELU=elu)
        statistics, out = rows.new_empty(layers, 2 * width + 1), torch.empty_like(rows)
        hidden = rows.new_empty(layers - 1, 2, *rows.shape)
        running = [norm.running_mean for norm in norms], [norm.running_var for norm in norms]
        inputs = layers, len(rows), rows, *_by_role(parameters, layers), *running
        call(ctx.kernel.stack_forward, *inputs, MOMENTUM, EPSILON, statistics, hidden, out)
        ctx.save_for_backward(rows, statistics, hidden, *parameters)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_out: Tensor) -> Any:
        rows, statistics, hidden, *parameters = ctx.saved_tensors
        layers, width = len(statistics), rows.shape[1]
        d_rows, d_affine = torch.empty_like(rows), rows.new_empty(layers, 2, width)
        d_matrices = rows.new_empty(layers - 1, width, width)
        gradients = d_rows, d_affine, d_matrices
        inputs = rows, *_by_role(parameters, layers), statistics, hidden, d_out.contiguous()
        call(ctx.kernel.stack_backward, layers, len(rows), *inputs, *gradients)
        return None, d_rows, *d_affine[:, 0], *d_affine[:, 1], *d_matrices


def _by_role(parameters: Tensors, layers: int) -> tuple[Tensors, Tensors, Tensors]:
    """The normalisations' weights, their biases, and the matrices between them."""
    return parameters[:layers], parameters[layers : 2 * layers], parameters[2 * layers :]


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
