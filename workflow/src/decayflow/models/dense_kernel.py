"""A whole dense stack in training mode, as one pass forward and one backward.

Each thread keeps its own events through all layers, so they stay in its cache; the threads meet
only to add up the batch's statistics. Events are the last axis, along which loops vectorise.
"""

import ctypes
from typing import Any

import numpy as np
import torch
from llvmlite.binding import add_symbol
from numba import types
from torch import Tensor
from torch._utils import _flatten_dense_tensors, _unflatten_dense_tensors
from torch.autograd.function import once_differentiable

from decayflow.models.kernels.launch import compile_loop
from decayflow.models.kernels.products import BLOCK, cross, inner, mix
from decayflow.models.kernels.storage import ZERO, Array, as_array
from decayflow.models.kernels.threads import TORCH, map_threads, thread_count
from decayflow.models.normalization import EPSILON

FEWEST_EVENTS_PER_THREAD = 64
ONE = np.float32(1)
# That of torch's own threads. Linking it by name keeps its address out of numba's cache.
add_symbol("decayflow_barrier", ctypes.cast(TORCH.GOMP_barrier, ctypes.c_void_p).value)
barrier = types.ExternalFunction("decayflow_barrier", types.void())


class Stack(torch.autograd.Function):
    """Parameters: each layer's weight, scale and shift; then the output's weight and bias.

    Returns the logits (B,), and the batch's means and unbiased variances (2, layers, width).
    """

    @staticmethod
    def forward(ctx: Any, rows: Tensor, elu: bool, *parameters: Tensor) -> tuple[Tensor, Tensor]:
        layers, width, events = len(parameters) // 3, len(parameters[0]), len(rows)
        threads = max(1, min(thread_count(), events // FEWEST_EVENTS_PER_THREAD))
        flat = _flatten_dense_tensors(parameters).numpy()
        # Rows a multiple of 4 kB apart would compete for the same lines of the cache.
        stride = -(-events // threads // 32) * 32 + 48
        # torch aligns its memory with those lines.
        kept = torch.empty(threads, layers + 3, width, stride).numpy()
        given = torch.empty(threads, -(-rows.shape[1] // BLOCK) * BLOCK, stride).numpy()
        sums = np.empty((layers, threads, 2, width), np.float32)
        moments = np.empty((2, layers, width), np.float32)
        logits = np.empty(events, np.float32)
        ctx.state = as_array(rows.detach()), given, flat, kept, sums, moments, elu
        ctx.parameters = parameters
        loop = compile_loop(_forward, flat.dtype)
        map_threads(lambda part: loop(part, *ctx.state, logits), threads)
        unbiased = moments * np.array([1, events / (events - 1)], np.float32)[:, None, None]
        ctx.mark_non_differentiable(statistics := torch.from_numpy(unbiased))
        return torch.from_numpy(logits), statistics

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_logits: Tensor, _: Tensor) -> Any:
        rows, _given, flat, kept, *_rest = ctx.state
        d_flat = np.empty((len(kept), len(flat)), np.float32)
        d_rows = np.empty((len(rows) * ctx.needs_input_grad[0], rows.shape[1]), np.float32)
        loop, gradients = compile_loop(_backward, flat.dtype), (as_array(d_logits), d_flat, d_rows)
        map_threads(lambda part: loop(part, *ctx.state, *gradients), len(kept))
        parts = _unflatten_dense_tensors(torch.from_numpy(d_flat.sum(0)), ctx.parameters)
        return torch.from_numpy(d_rows) if len(d_rows) else None, None, *parts


@inner
def _layer_of(flat: Array, layer: int, inputs: int, width: int) -> tuple[Array, Array, Array]:
    """Views of one layer's weight, scale and shift."""
    columns = width if layer else inputs
    end = width * (inputs + layer * width + 2 * layer)
    weight = flat[end - width * columns : end].reshape(width, columns)
    return weight, flat[end : end + width], flat[end + width : end + 2 * width]


@inner
def _expm1(x: Any) -> Any:
    """For x ≤ 0, to float32's precision, in a form that vectorises."""
    y = max(x, np.float32(-17)) * np.float32(1 / 32)
    series = np.float32(1 / 120) + y * np.float32(1 / 720)
    for factor in (np.float32(1 / 24), np.float32(1 / 6), np.float32(1 / 2), ONE):
        series = factor + y * series
    result = y * series
    for _ in range(5):  # exp(2y) - 1 from exp(y) - 1
        result *= result + np.float32(2)
    return result


@inner
def _activate(
    values: Array, out: Array, own: int, moments: Any, scale: Any, shift: Any, elu: bool
) -> None:
    """Of one channel, with its mean and variance."""
    centre, gain = moments[0], np.float32(scale / np.sqrt(moments[1] + EPSILON))
    if elu:
        for e in range(own):
            x = (values[e] - centre) * gain + shift
            out[e] = _expm1(x) if x < ZERO else x
    else:
        for e in range(own):
            x = (values[e] - centre) * gain + shift
            out[e] = ZERO if x < ZERO else x


def _forward(
    part: int,
    rows: Array,
    given: Array,
    flat: Array,
    kept: Array,
    sums: Array,
    moments: Array,
    elu: bool,
    logits: Array,
) -> None:
    """Fills `kept` with each layer's values before normalisation; its last three are scratch."""
    layers, threads, _, width = sums.shape
    events, inputs = rows.shape
    start, stop = events * part // threads, events * (part + 1) // threads
    own, before, after = stop - start, kept[part], kept[part, layers]
    for k in range(given.shape[1]):
        for e in range(own):
            given[part, k, e] = rows[start + e, k] if k < inputs else ZERO
    for layer in range(layers):
        weight, scale, shift = _layer_of(flat, layer, inputs, width)
        mix(weight, after if layer else given[part], before[layer], own)
        for c in range(width):
            values, total, squares = before[layer, c], ZERO, ZERO
            for e in range(own):
                total += values[e]
            centre = total / np.float32(own)
            for e in range(own):
                squares += (values[e] - centre) * (values[e] - centre)
            sums[layer, part, 0, c], sums[layer, part, 1, c] = centre, squares
        barrier()
        for c in range(width):
            mean = variance = 0.0
            for other in range(threads):
                size = events * (other + 1) // threads - events * other // threads
                mean += sums[layer, other, 0, c] * size / events
            for other in range(threads):
                size = events * (other + 1) // threads - events * other // threads
                offset = sums[layer, other, 0, c] - mean
                variance += (sums[layer, other, 1, c] + size * offset * offset) / events
            found = np.float32(mean), np.float32(variance)
            if part == 0:
                moments[0, layer, c], moments[1, layer, c] = found
            _activate(before[layer, c], after[c], own, found, scale[c], shift[c], elu)
    result = logits[start:stop]
    result[:] = flat[-1]
    for c in range(width):
        out, factor = after[c], flat[c - width - 1]
        for e in range(own):
            result[e] += factor * out[e]


def _backward(
    part: int,
    rows: Array,
    given: Array,
    flat: Array,
    kept: Array,
    sums: Array,
    moments: Array,
    elu: bool,
    d_logits: Array,
    d_flat: Array,
    d_rows: Array,
) -> None:
    """Fills this thread's row of `d_flat`, and its events of `d_rows` unless that is empty."""
    layers, threads, _, width = sums.shape
    events, inputs = rows.shape
    start, stop = events * part // threads, events * (part + 1) // threads
    own, before, after, d_own = stop - start, kept[part], kept[part, layers], d_flat[part]
    slopes, spare, d_given = kept[part, -2], kept[part, -1], d_logits[start:stop]
    d_own[-1] = d_given.sum()
    _, scale, shift = _layer_of(flat, layers - 1, inputs, width)
    for c in range(width):
        _activate(
            before[layers - 1, c], after[c], own, moments[:, layers - 1, c], scale[c], shift[c], elu
        )
        out, slope, factor, total = after[c], slopes[c], flat[c - width - 1], ZERO
        for e in range(own):
            total += d_given[e] * out[e]
            slope[e] = factor * d_given[e]
        d_own[c - width - 1] = total
    below_zero = np.float32(elu)
    for layer in range(layers - 1, -1, -1):
        weight, scale, _ = _layer_of(flat, layer, inputs, width)
        d_weight, d_scale, d_shift = _layer_of(d_own, layer, inputs, width)
        for c in range(width):
            values, out, slope = before[layer, c], after[c], slopes[c]
            centre, total, moment = moments[0, layer, c], ZERO, ZERO
            for e in range(own):
                x = slope[e] * (ONE if out[e] > ZERO else below_zero * (out[e] + ONE))
                slope[e] = x
                total += x
                moment += x * (values[e] - centre)
            d_shift[c], d_scale[c] = total, moment / np.sqrt(moments[1, layer, c] + EPSILON)
            sums[layer, part, 0, c], sums[layer, part, 1, c] = total, moment
        barrier()
        for c in range(width):
            variance = moments[1, layer, c] + EPSILON
            gain = np.float32(scale[c] / np.sqrt(variance))
            offset = np.float32(sums[layer, :, 0, c].sum() / events)
            tilt = np.float32(sums[layer, :, 1, c].sum() / events / variance)
            values, slope, centre = before[layer, c], slopes[c], moments[0, layer, c]
            for e in range(own):
                slope[e] = gain * (slope[e] - offset - tilt * (values[e] - centre))
        if layer:
            # Computing them again is quicker than fetching them from beyond the cache.
            _, scale, shift = _layer_of(flat, layer - 1, inputs, width)
            for c in range(width):
                _activate(
                    before[layer - 1, c],
                    after[c],
                    own,
                    moments[:, layer - 1, c],
                    scale[c],
                    shift[c],
                    elu,
                )
        cross(slopes, after if layer else given[part], d_weight, own)
        if layer or len(d_rows):
            result = spare if layer else np.empty_like(given[part])
            mix(weight.T, slopes, result, own)
            slopes, spare = result, slopes
    if len(d_rows):
        for e in range(own):
            for k in range(inputs):
                d_rows[start + e, k] = slopes[k, e]
