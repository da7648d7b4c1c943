"""Batch normalisation with ReLU in training mode, in two passes over the rows each way."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from decayflow.models.kernels.launch import launch
from decayflow.models.kernels.storage import ZERO, Array, as_array, narrow, widen
from decayflow.models.normalization import EPSILON

ROWS_FOR_A_GUESS = 32


class NormalizedReLU(torch.autograd.Function):
    """Returns the rows, and the mean and unbiased variance (2, C) of those that are present."""

    @staticmethod
    def forward(
        ctx: Any, rows: Tensor, present: Tensor | None, weight: Tensor, bias: Tensor
    ) -> tuple[Tensor, Tensor]:
        values, out = as_array(rows.detach()), rows.new_empty(rows.shape)
        counted = np.ones(len(rows), bool) if present is None else present.numpy()
        count = int(counted.sum())
        # Squares about a guess of the mean do not cancel.
        guess = rows[np.flatnonzero(counted)[:ROWS_FOR_A_GUESS]].float().mean(0).numpy()
        offset, squares = launch(_moments, (values, counted), [guess], (2, len(guess))) / count
        mean, variance = guess + offset, np.maximum(squares - offset * offset, 0)
        spread = np.sqrt(variance + EPSILON)
        line = np.stack([mean, as_array(weight.detach()) / spread, as_array(bias.detach())])
        launch(_forward, (values, as_array(out)), [line])
        ctx.state = values, counted, count, line, spread
        statistics = torch.from_numpy(np.stack([mean, variance * (count / (count - 1))]))
        ctx.mark_non_differentiable(statistics)
        return out, statistics

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_out: Tensor, _: Tensor) -> Any:
        values, counted, count, line, spread = ctx.state
        given, d_rows = as_array(d_out), d_out.new_empty(d_out.shape)
        total, moment = launch(_slopes, (values, given), [line], (2, len(spread)))
        through_batch = np.stack([total, moment / spread**2]) / count
        launch(_backward, (values, given, counted, as_array(d_rows)), (line, through_batch))
        return d_rows, None, torch.from_numpy(moment / spread), torch.from_numpy(total)


def _moments(values: Array, counted: Array, guess: Array, sums: Array) -> None:
    for r in range(len(values)):
        if counted[r]:
            for c in range(len(guess)):
                x = widen(values[r, c]) - guess[c]
                sums[0, c] += x
                sums[1, c] += x * x


def _forward(values: Array, out: Array, line: Array, _: Array) -> None:
    """`line` holds the mean, the gain and the bias."""
    for r in range(len(values)):
        for c in range(line.shape[1]):
            x = (widen(values[r, c]) - line[0, c]) * line[1, c] + line[2, c]
            out[r, c] = narrow(ZERO if x < ZERO else x, out)


def _slopes(values: Array, given: Array, line: Array, sums: Array) -> None:
    for r in range(len(values)):
        for c in range(line.shape[1]):
            x, slope = widen(values[r, c]) - line[0, c], widen(given[r, c])
            slope = slope if x * line[1, c] + line[2, c] > ZERO else ZERO
            sums[0, c] += slope
            sums[1, c] += slope * x


def _backward(
    values: Array, given: Array, counted: Array, d_rows: Array, line: Array, batch: Array, _: Array
) -> None:
    for r in range(len(values)):
        share = np.float32(counted[r])
        for c in range(line.shape[1]):
            x, slope = widen(values[r, c]) - line[0, c], widen(given[r, c])
            slope = slope if x * line[1, c] + line[2, c] > ZERO else ZERO
            slope -= share * (batch[0, c] + batch[1, c] * x)
            d_rows[r, c] = narrow(line[1, c] * slope, d_rows)
