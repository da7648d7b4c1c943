"""Switching layers from their plain torch form to their kernels."""

from importlib import import_module

import torch
from torch import Tensor, nn


class Fusable(nn.Module):
    """A layer with a kernel besides its plain torch form, which defines what both compute."""

    fused = False

    def uses_kernel(self, values: Tensor, weight: Tensor) -> bool:
        stored = values.dtype in (torch.float32, torch.bfloat16)
        fits = values.is_cpu and stored and weight.dtype == torch.float32
        return self.fused and fits and not torch.compiler.is_compiling()


def fuse(model: nn.Module) -> bool:
    """Switch the layers of `model` to their kernels; False if it has none or numba is missing."""
    layers = [layer for layer in model.modules() if isinstance(layer, Fusable)]
    if not layers:
        return False
    try:
        import_module("numba")
    except ImportError as error:
        print(f"no fused kernels, so training is slower: {error}", flush=True)
        return False
    for layer in layers:
        layer.fused = True
    return True
