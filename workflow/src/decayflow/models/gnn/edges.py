"""The classifier of pairs of nodes."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn import functional

from decayflow.models.kernels.build import Fusable, call, load_kernel

SOURCE = Path(__file__).with_suffix(".cpp")


class EdgeHead(Fusable):
    """Linear, ReLU, linear, on the concatenated features of each pair of nodes."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 * width, width)
        self.output = nn.Linear(width, classes)

    def forward(self, nodes: Tensor) -> Tensor:
        """(B, N, width) to (B, N, N, classes)."""
        # By linearity the first layer acts on N nodes instead of N² pairs.
        of_first, of_second = self.hidden.weight.chunk(2, dim=1)
        first = functional.linear(nodes, of_first, self.hidden.bias)
        second = functional.linear(nodes, of_second)
        if self.uses_kernel(first, self.output.weight):
            logits = _Kernel.apply(first.contiguous(), second.contiguous(), self.output.weight)
            return logits + self.output.bias
        return self.output((first[:, :, None] + second[:, None]).relu_())


class _Kernel(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, first: Tensor, second: Tensor, weight: Tensor) -> Tensor:
        events, slots, width = first.shape
        ctx.kernel = load_kernel(SOURCE, first.dtype, SLOTS=slots, WIDTH=width, CLASSES=len(weight))
        out = weight.new_empty(events, slots, slots, len(weight))
        call(ctx.kernel.forward, events, first, second, weight, out)
        ctx.save_for_backward(first, second, weight)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_out: Tensor) -> Any:
        saved = ctx.saved_tensors
        gradients = tuple(torch.empty_like(tensor) for tensor in saved)
        call(ctx.kernel.backward, len(d_out), *saved, d_out.contiguous(), *gradients)
        return gradients
