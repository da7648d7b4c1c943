"""GATv2 on small, fully connected graphs, with no edge list."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from decayflow.models.kernels.switch import Fusable

NEGATIVE_SLOPE = 0.2
# Finite, so that an event of padding alone gives no NaN.
MASKED_SCORE = -1e9


class DenseGATv2(Fusable):
    """torch-geometric's GATv2Conv with shared weights and self-loops, less its output bias."""

    events_to_pay = 50_000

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
            from decayflow.models.gnn.attention_kernel import Attention

            residual = residual.to(values.dtype).expand_as(values)
            return Attention.apply(values, self.direction, present, residual)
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
