"""The edge head's pairs, one at a time, so that their hidden features are never stored."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from decayflow.models.kernels.launch import launch
from decayflow.models.kernels.storage import ZERO, Array, as_array, narrow, widen


class Pairs(torch.autograd.Function):
    """relu(first[i] + second[j]) @ weight.T, from two (B, N, width) to (B, N, N, classes)."""

    @staticmethod
    def forward(ctx: Any, first: Tensor, second: Tensor, weight: Tensor) -> Tensor:
        events, slots, _ = first.shape
        out = weight.new_empty(events, slots, slots, len(weight))
        launch(_forward, list(map(as_array, (first, second, out))), [as_array(weight)])
        ctx.save_for_backward(first, second, weight)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_out: Tensor) -> Any:
        first, second, weight = ctx.saved_tensors
        d_first, d_second = first.new_empty(first.shape), first.new_empty(first.shape)
        split = list(map(as_array, (first, second, d_out, d_first, d_second)))
        d_weight = launch(_backward, split, [as_array(weight)], weight.shape)
        return d_first, d_second, torch.from_numpy(d_weight)


def _forward(first: Array, second: Array, out: Array, weight: Array, _: Array) -> None:
    events, slots, width = first.shape
    hidden = np.empty(width, np.float32)
    for e in range(events):
        for i in range(slots):
            for j in range(slots):
                for c in range(width):
                    pair = widen(first[e, i, c]) + widen(second[e, j, c])
                    hidden[c] = ZERO if pair < ZERO else pair
                for k in range(len(weight)):
                    total = ZERO
                    for c in range(width):
                        total += weight[k, c] * hidden[c]
                    out[e, i, j, k] = total


def _backward(
    first: Array,
    second: Array,
    d_out: Array,
    d_first: Array,
    d_second: Array,
    weight: Array,
    d_weight: Array,
) -> None:
    events, slots, width = first.shape
    hidden, d_hidden = np.empty(width, np.float32), np.zeros(width, np.float32)
    as_first, as_second = np.zeros((slots, width), np.float32), np.zeros((slots, width), np.float32)
    for e in range(events):
        for i in range(slots):
            for j in range(slots):
                for c in range(width):
                    pair = widen(first[e, i, c]) + widen(second[e, j, c])
                    hidden[c] = ZERO if pair < ZERO else pair
                for k in range(len(weight)):
                    given = d_out[e, i, j, k]
                    for c in range(width):
                        d_hidden[c] += given * weight[k, c]
                        d_weight[k, c] += given * hidden[c]
                for c in range(width):
                    slope = d_hidden[c] if hidden[c] > ZERO else ZERO
                    as_first[i, c] += slope
                    as_second[j, c] += slope
                    d_hidden[c] = ZERO
        for i in range(slots):
            for c in range(width):
                d_first[e, i, c] = narrow(as_first[i, c], d_first)
                d_second[e, i, c] = narrow(as_second[i, c], d_second)
                as_first[i, c] = as_second[i, c] = ZERO
