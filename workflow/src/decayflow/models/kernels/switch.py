"""Switching layers from their plain torch form to their kernels."""

import math
from importlib import import_module

import torch
from torch import Tensor, nn


class Fusable(nn.Module):
    """A layer with a kernel besides its plain torch form, which defines what both compute."""

    fused = False
    # Events times epochs from which the kernel makes up for the second that loading numba takes.
    events_to_pay: float | None = None

    def uses_kernel(self, values: Tensor, weight: Tensor) -> bool:
        stored = values.dtype in (torch.float32, torch.bfloat16)
        fits = values.is_cpu and stored and weight.dtype == torch.float32
        return self.fused and fits and not torch.compiler.is_compiling()


def fuse(model: nn.Module, events: float = math.inf) -> bool:
    """Switch the layers of `model` to the kernels that pay for so many events; False if none do."""
    layers = [
        layer
        for layer in model.modules()
        if isinstance(layer, Fusable) and layer.events_to_pay and layer.events_to_pay <= events
    ]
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
