"""Batch normalisation with its activation, over the rows that are not padding."""

from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn import functional

from decayflow.models.kernels.build import FOLDER, Fusable, byte_mask, call, load_kernel

Activation = Literal["elu", "relu"]
MOMENTUM = 0.1
EPSILON = 1e-5


class NormalizedActivation(Fusable):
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
        if self.training and self.uses_kernel(rows, self.weight):
            return _Kernel.apply(rows.contiguous(), self.weight, self.bias, present, self)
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


class _Kernel(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        rows: Tensor,
        weight: Tensor,
        bias: Tensor,
        present: Tensor | None,
        layer: NormalizedActivation,
    ) -> Tensor:
        width = len(weight)
        if rows.shape[1:] != (width,):
            raise ValueError(f"rows must have shape (R, {width}), not {tuple(rows.shape)}")
        source = FOLDER / "normalization.cpp"
        ctx.kernel = load_kernel(source, rows.dtype, WIDTH=width, ELU=int(layer.elu))
        statistics, out = weight.new_empty(2 * width + 1), torch.empty_like(rows)
        inputs = rows, byte_mask(present, rows.shape[:1]), weight, bias
        running = layer.running_mean, layer.running_var, MOMENTUM, EPSILON
        call(ctx.kernel.forward, len(rows), *inputs, *running, statistics, out)
        ctx.save_for_backward(*inputs, statistics)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_out: Tensor) -> Any:
        rows, _, weight, _, _ = saved = ctx.saved_tensors
        d_rows, d_affine = torch.empty_like(rows), weight.new_empty(2, len(weight))
        call(ctx.kernel.backward, len(rows), *saved, d_out.contiguous(), d_rows, d_affine)
        return d_rows, *d_affine.unbind(), None, None
