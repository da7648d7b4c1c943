"""Attention over an event's objects, steered by their pairs.

Features are the first axis and events the last. With so few objects, that is the only long one
for the processor to vectorise along.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

# Finite, so that sums of it and their gradients stay numbers.
FORBIDDEN = -1e4


class Linear(nn.Linear):
    """(inputs, ...) to (outputs, ...)."""

    def forward(self, values: Tensor) -> Tensor:
        flat = torch.addmm(self.bias[:, None], self.weight, values.flatten(1))
        return flat.unflatten(1, values.shape[1:])


def two_layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(Linear(inputs, hidden), nn.SiLU(), Linear(hidden, outputs))


def normalized(values: Tensor) -> Tensor:
    return values * torch.rsqrt((values * values).mean(0) + 1e-5)


class Block(nn.Module):
    def __init__(self, width: int, heads: int, pair_width: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = Linear(width, 3 * width)
        self.merge = Linear(width + pair_width, width)
        self.feed = two_layers(width, 2 * width, width)

    def forward(self, tokens: Tensor, pairs: Tensor, bias: Tensor) -> Tensor:
        """tokens (W, N, B), pairs (heads, P / heads, N, N, B) and bias (heads, N, N, B)."""
        query, key, value = self.project(normalized(tokens)).unflatten(0, (3, self.heads, -1))
        scores = (query[:, :, :, None] * key[:, :, None]).sum(1)
        weights = torch.add(bias, scores, alpha=query.shape[1] ** -0.5).softmax(2)[:, None]
        heard = [(weights * said).sum(3).flatten(0, 1) for said in (value[:, :, None], pairs)]
        tokens = tokens + self.merge(torch.cat(heard))
        return tokens + self.feed(normalized(tokens))


class Encoder(nn.Module):
    def __init__(
        self, inputs: int, pair_inputs: int, width: int, layers: int, heads: int, pair_width: int
    ) -> None:
        super().__init__()
        self.heads = heads
        self.embed = two_layers(inputs, width, width)
        self.embed_pairs = Linear(pair_inputs, pair_width)
        self.biases = Linear(pair_width, layers * heads)
        self.blocks = nn.ModuleList(Block(width, heads, pair_width) for _ in range(layers))

    def forward(self, objects: Tensor, pairs: Tensor, present: Tensor) -> Tensor:
        """objects (F, N, B), pairs (G, N, N, B) and present (N, B) to (W, N, B)."""
        tokens, pairs = self.embed(objects), functional.silu(self.embed_pairs(pairs))
        biases = self.biases(pairs) + FORBIDDEN * ~present
        for block, bias in zip(self.blocks, biases.split(self.heads), strict=True):
            tokens = block(tokens, pairs.unflatten(0, (self.heads, -1)), bias)
        return normalized(tokens)
