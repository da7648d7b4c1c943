"""Batch normalisation with its activation, over the rows that are not padding."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

Activation = Literal["elu", "relu"]
MOMENTUM = 0.1
EPSILON = 1e-5


class NormalizedActivation(nn.Module):
    running_mean: Tensor
    running_var: Tensor

    def __init__(self, width: int, activation: Activation) -> None:
        super().__init__()
        self.elu = activation == "elu"
        self.weight = nn.Parameter(torch.ones(width))
        self.bias = nn.Parameter(torch.zeros(width))
        self.register_buffer("running_mean", torch.zeros(width))
        self.register_buffer("running_var", torch.ones(width))

    def forward(self, rows: Tensor, present: Tensor | None = None) -> Tensor:
        """(R, C) to (R, C); only rows marked in `present` (R,) enter the batch's statistics."""
        if self.training and present is not None:
            rows = self._normalize_present(rows, present)
        else:
            state = self.running_mean, self.running_var, self.weight, self.bias
            rows = functional.batch_norm(rows, *state, self.training, MOMENTUM, EPSILON)
        return functional.elu(rows, inplace=True) if self.elu else rows.relu_()

    def _normalize_present(self, rows: Tensor, present: Tensor) -> Tensor:
        count = present.sum()
        share = (present / count)[:, None]
        mean = (share * rows).sum(0)
        centred = rows - mean
        variance = (share * centred.square()).sum(0)
        with torch.no_grad():
            self.running_mean.lerp_(mean, MOMENTUM)
            self.running_var.lerp_(variance * (count / (count - 1)), MOMENTUM)
        scale = self.weight * torch.rsqrt(variance + EPSILON)
        return (centred * scale + self.bias).to(rows.dtype)
