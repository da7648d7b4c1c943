"""Batch normalisation followed by ReLU, over the rows that are not padding."""

import torch
from torch import Tensor, nn


class NormalizedReLU(nn.BatchNorm1d):
    running_mean: Tensor
    running_var: Tensor
    momentum: float

    def forward(self, rows: Tensor, present: Tensor | None = None) -> Tensor:
        """(R, C) to (R, C); only rows marked in `present` (R,) enter the batch's statistics."""
        if not self.training or present is None:
            return super().forward(rows).relu_()
        count = present.sum()
        share = (present / count)[:, None]
        mean = (share * rows).sum(0)
        centred = rows - mean
        variance = (share * centred.square()).sum(0)
        self._track(mean, variance, count)
        return (centred * (self.weight * torch.rsqrt(variance + self.eps)) + self.bias).relu_()

    @torch.no_grad()
    def _track(self, mean: Tensor, variance: Tensor, count: Tensor | int) -> None:
        self.running_mean.lerp_(mean, self.momentum)
        self.running_var.lerp_(variance * (count / (count - 1)), self.momentum)
