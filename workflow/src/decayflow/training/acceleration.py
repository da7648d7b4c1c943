"""Lower precision and compilation, each only where it pays for itself."""

import math
import os
import shutil
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import nn

from decayflow.models.base_settings import NetworkSettings
from decayflow.models.kernels.switch import fuse
from decayflow.models.network import Network

# The choices follow from the job's size and never from what is cached, so that reruns agree.
# With few weights, a step's time does not go into its matrix products.
PARAMETERS_FOR_BFLOAT16 = 100_000


def count_parameters(network: nn.Module) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


def uses_bfloat16(network: Network, settings: NetworkSettings, device: torch.device) -> bool:
    if settings.precision != "auto":
        return settings.precision == "bfloat16"
    if count_parameters(network) < PARAMETERS_FOR_BFLOAT16:
        return False
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    cpuinfo = Path("/proc/cpuinfo")
    return cpuinfo.exists() and "avx512_bf16" in cpuinfo.read_text().split()


def compile_network(
    network: Network, settings: NetworkSettings, events: int, device: torch.device
) -> bool:
    """Whether any part of `network` now runs compiled."""
    if settings.compile == "off":
        return False
    forced, seen = settings.compile == "on", events * settings.epochs
    fused = device.type == "cpu" and fuse(network, math.inf if forced else seen)
    part = network.part_to_trace(device)
    pays = forced or seen / settings.batch_size >= network.steps_to_trace
    if part is None or not pays or not _can_trace(device):
        return fused
    _trace_training(part)
    return True


def _can_trace(device: torch.device) -> bool:
    # torch.compile builds Python extensions.
    headers = Path(sysconfig.get_path("include"), "Python.h").exists()
    backend = device.type == "cpu" or find_spec("triton") is not None
    return headers and backend and shutil.which(os.environ.get("CXX") or "g++") is not None


def _trace_training(part: nn.Module) -> None:
    """Evaluation stays eager: each of its batch sizes would be compiled anew."""
    eager, traced = part.forward, torch.compile(part.forward, dynamic=False)

    def forward(*inputs: Any) -> Any:
        return traced(*inputs) if part.training else eager(*inputs)

    part.forward = forward
