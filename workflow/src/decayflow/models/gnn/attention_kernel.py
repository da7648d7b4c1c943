"""GATv2 attention, one event at a time while it lies in the first-level cache."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from decayflow.models.gnn.attention import MASKED_SCORE, NEGATIVE_SLOPE
from decayflow.models.kernels.launch import launch
from decayflow.models.kernels.storage import ZERO, Array, as_array, narrow, widen

# An argument of the loops, as numba's cache would miss a change to another file's constants.
CONSTANTS = np.array([NEGATIVE_SLOPE, MASKED_SCORE], np.float32)


class Attention(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, values: Tensor, direction: Tensor, present: Tensor | None, residual: Tensor
    ) -> Tensor:
        events, slots, _ = values.shape
        weights = direction.new_empty(events, len(direction), slots, slots)
        out = values.new_empty(values.shape)
        mask = np.empty((events, slots), bool)
        mask[:] = True if present is None else present.numpy()
        split = *_by_head(direction, values, residual, out), mask, as_array(weights)
        launch(_forward, split, (as_array(direction), CONSTANTS))
        ctx.save_for_backward(values, weights, direction)
        return out

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_out: Tensor) -> Any:
        values, weights, direction = ctx.saved_tensors
        d_values = values.new_empty(values.shape)
        split = *_by_head(direction, values, d_out, d_values), as_array(weights)
        d_direction = launch(_backward, split, (as_array(direction), CONSTANTS), direction.shape)
        return d_values, torch.from_numpy(d_direction), None, d_out


def _by_head(direction: Tensor, *nodes: Tensor) -> list[Array]:
    return [as_array(tensor).reshape(*tensor.shape[:2], *direction.shape) for tensor in nodes]


def _forward(
    values: Array,
    residual: Array,
    out: Array,
    present: Array,
    weights: Array,
    direction: Array,
    constants: Array,
    _: Array,
) -> None:
    """values (B, N, heads, C); weights (B, heads, target, source)."""
    events, slots, heads, channels = values.shape
    slope, masked = constants[0], constants[1]
    scores, message = np.empty((slots, slots), np.float32), np.empty(channels, np.float32)
    for e in range(events):
        for h in range(heads):
            # Source and target share their weights, so the scores are symmetric.
            for i in range(slots):
                for j in range(i + 1):
                    score = ZERO
                    for c in range(channels):
                        pair = widen(values[e, i, h, c]) + widen(values[e, j, h, c])
                        score += direction[h, c] * (pair if pair > ZERO else slope * pair)
                    scores[i, j] = score if present[e, j] else masked
                    scores[j, i] = score if present[e, i] else masked
            for i in range(slots):
                largest, total = masked, ZERO
                for j in range(slots):
                    largest = max(largest, scores[i, j])
                for j in range(slots):
                    scores[i, j] = math.exp(scores[i, j] - largest)
                    total += scores[i, j]
                for c in range(channels):
                    message[c] = widen(residual[e, i, h, c])
                for j in range(slots):
                    weights[e, h, i, j] = weight = scores[i, j] / total
                    for c in range(channels):
                        message[c] += weight * widen(values[e, j, h, c])
                for c in range(channels):
                    out[e, i, h, c] = narrow(message[c], out)


def _backward(
    values: Array,
    d_out: Array,
    d_values: Array,
    weights: Array,
    direction: Array,
    constants: Array,
    d_direction: Array,
) -> None:
    events, slots, heads, channels = values.shape
    slope, d_scores = constants[0], np.empty((slots, slots), np.float32)
    by_scores, by_messages = np.zeros(channels, np.float32), np.zeros(channels, np.float32)
    for e in range(events):
        for h in range(heads):
            for i in range(slots):
                mean = ZERO
                for j in range(slots):
                    d_weight = ZERO
                    for c in range(channels):
                        d_weight += widen(d_out[e, i, h, c]) * widen(values[e, j, h, c])
                    d_scores[i, j] = d_weight
                    mean += weights[e, h, i, j] * d_weight
                for j in range(slots):
                    d_scores[i, j] = weights[e, h, i, j] * (d_scores[i, j] - mean)
            for i in range(slots):
                for j in range(slots):
                    both_ways, as_source = d_scores[i, j] + d_scores[j, i], weights[e, h, j, i]
                    for c in range(channels):
                        pair = widen(values[e, i, h, c]) + widen(values[e, j, h, c])
                        by_scores[c] += both_ways if pair > ZERO else slope * both_ways
                        by_messages[c] += as_source * widen(d_out[e, j, h, c])
                for c in range(channels):
                    d_value = by_messages[c] + direction[h, c] * by_scores[c]
                    d_values[e, i, h, c] = narrow(d_value, d_values)
                    # leaky_relu(x) is x times its slope, so the same sum serves the direction.
                    d_direction[h, c] += widen(values[e, i, h, c]) * by_scores[c]
                    by_scores[c] = by_messages[c] = ZERO
