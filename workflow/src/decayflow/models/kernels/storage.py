"""Loops compute in float32, and store float32 or bfloat16, which numba sees as uint16."""

from typing import Any

import numpy as np
import torch
from numba import types
from numba.extending import overload
from numpy.typing import NDArray
from torch import Tensor

Array = NDArray[Any]
# A bare 0 would promote the arithmetic to float64.
ZERO = np.float32(0)
# Not all of fastmath: it would hide the NaN that shows a diverged training.
FASTMATH = {"reassoc", "contract", "nsz", "arcp"}


def as_array(tensor: Tensor) -> Array:
    """The tensor's own memory if it is contiguous, and otherwise a copy."""
    bits = tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor
    return np.ascontiguousarray(bits.numpy())


def widen(stored: Any) -> Any:
    """An element of an array, as float32."""
    raise NotImplementedError("only for compiled loops")


def narrow(value: Any, array: Any) -> Any:
    """A float32, as an element of `array`."""
    raise NotImplementedError("only for compiled loops")


# numba compares the signatures, annotations included, so these cannot be lambdas.
@overload(widen)
def _widen(stored: Any) -> Any:
    def unchanged(stored: Any) -> Any:
        return stored

    def from_bfloat16(stored: Any) -> Any:
        return np.uint32(stored << 16).view(np.float32)

    return from_bfloat16 if stored == types.uint16 else unchanged


@overload(narrow)
def _narrow(value: Any, array: Any) -> Any:
    def unchanged(value: Any, array: Any) -> Any:
        return value

    def to_bfloat16(value: Any, array: Any) -> Any:
        bits = np.float32(value).view(np.uint32)
        # To nearest, ties to even.
        return np.uint16(np.uint32(bits + 0x7FFF + (bits >> 16 & 1)) >> 16)

    return to_bfloat16 if array.dtype == types.uint16 else unchanged
