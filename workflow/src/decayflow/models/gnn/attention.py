"""GATv2 on small, fully connected graphs, with no edge list."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn import functional

from decayflow.models.kernels.build import Fusable, byte_mask, call, load_kernel

SOURCE = Path(__file__).with_suffix(".cpp")
NEGATIVE_SLOPE = 0.2
# Finite, so that an event of padding alone gives no NaN.
MASKED_SCORE = -1e9


class DenseGATv2(Fusable):
    """torch-geometric's GATv2Conv with shared weights and self-loops, less its output bias."""

    def __init__(self, inputs: int, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.linear = nn.Linear(inputs, width)
        self.direction = nn.Parameter(torch.empty(heads, width // heads))
        nn.init.xavier_uniform_(self.linear.weight)
        nn.init.xavier_uniform_(self.direction)

    def forward(self, nodes: Tensor, present: Tensor | None, residual: Tensor) -> Tensor:
        """nodes (B, N, inputs) to their messages plus `residual`, (B, N, width)."""
        values = self.linear(nodes)
        if self.uses_kernel(values, self.direction):
            residual = residual.to(values.dtype).expand_as(values).contiguous()
            return _Kernel.apply(values.contiguous(), self.direction, present, residual)
        values = self._by_head(values)
        messages = self._weights(values, present) @ values
        return messages.transpose(1, 2).flatten(2) + residual

    def attention(self, nodes: Tensor, present: Tensor | None) -> Tensor | None:
        """(B, target, source), the mean over heads."""
        return self._weights(self._by_head(self.linear(nodes)), present).mean(1)

    def _by_head(self, values: Tensor) -> Tensor:
        return values.unflatten(2, (self.heads, -1)).transpose(1, 2).contiguous()

    def _weights(self, values: Tensor, present: Tensor | None) -> Tensor:
        """(B, heads, N, C) to (B, heads, target, source)."""
        pairs = values[:, :, :, None] + values[:, :, None]
        pairs = functional.leaky_relu(pairs, NEGATIVE_SLOPE, inplace=True)
        scores = (pairs * self.direction[:, None, None]).sum(-1)
        if present is not None:
            scores = scores.masked_fill(~present[:, None, None], MASKED_SCORE)
        return scores.softmax(-1)


class _Kernel(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, values: Tensor, direction: Tensor, present: Tensor | None, residual: Tensor
    ) -> Tensor:
        (events, slots, _), (heads, channels) = values.shape, direction.shape
        ctx.kernel = load_kernel(
            SOURCE,
            values.dtype,
            SLOTS=slots,
            HEADS=heads,
            CHANNELS=channels,
            NEGATIVE_SLOPE=NEGATIVE_SLOPE,
            MASKED_SCORE=MASKED_SCORE,
        )
        weights, out = direction.new_empty(events, heads, slots, slots), torch.empty_like(values)
        present = byte_mask(present, values.shape[:2])
        call(ctx.kernel.forward, events, values, direction, present, residual, weights, out)
        ctx.save_for_backward(values, direction, weights)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_out: Tensor) -> Any:
        values, direction, _ = saved = ctx.saved_tensors
        d_values, d_direction = torch.empty_like(values), torch.empty_like(direction)
        call(ctx.kernel.backward, len(values), *saved, d_out.contiguous(), d_values, d_direction)
        return d_values, d_direction, None, d_out
