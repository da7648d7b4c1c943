"""Compiling a kernel, once per user, processor and shape, and calling it with tensors."""

import ctypes
import os
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from decayflow.files import atomic, digest

Argument = Tensor | Sequence[Tensor] | int | float | None

FOLDER = Path(__file__).parent
STORAGE = {torch.float32: "float", torch.bfloat16: "bfloat16"}
# No -ffast-math: it would hide the NaN that shows a diverged training.
FLAGS = (
    "-std=c++17 -O3 -march=native -ffp-contract=fast -fno-math-errno -fno-trapping-math "
    "-fopenmp -shared -fPIC"
)


@cache
def processor_flags() -> list[str]:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    return next((line.split() for line in lines if line.startswith(("flags", "Features"))), [])


def compiler() -> str:
    return os.environ.get("CXX") or "g++"


@cache
def load_kernel(source: Path, dtype: torch.dtype, **macros: float) -> ctypes.CDLL:
    defined = [f"-D{name}={value}" for name, value in {**macros, "STORAGE": STORAGE[dtype]}.items()]
    command = [compiler(), *FLAGS.split(), *defined]
    included = FOLDER / "common.h", FOLDER / "normalization.cpp"
    texts = [path.read_text(encoding="utf-8") for path in (source, *included)]
    # A cluster's nodes share the cache, but not always their instructions or C library.
    key = digest([command, texts, processor_flags(), os.confstr("CS_GNU_LIBC_VERSION")])
    shared = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "decayflow")
    folder = Path(os.environ.get("DECAYFLOW_CACHE") or shared).expanduser().absolute()
    library = folder / "kernels" / f"{source.stem}-{key}.so"
    if not library.exists():
        with atomic(library) as partial:
            files = [f"-I{FOLDER}", str(source), "-o", str(partial)]
            subprocess.run([*command, *files], check=True, capture_output=True)
    return ctypes.CDLL(str(library))


def call(function: Any, *arguments: Argument) -> None:
    function(*map(_to_c, arguments))


def _to_c(argument: Argument) -> Any:
    """Tensors become pointers, None null, int int64_t and float double."""
    if isinstance(argument, Tensor):
        assert argument.is_contiguous()
        return ctypes.c_void_p(argument.data_ptr())
    if isinstance(argument, int):
        return ctypes.c_int64(argument)
    if isinstance(argument, float):
        return ctypes.c_double(argument)
    return None if argument is None else (ctypes.c_void_p * len(argument))(*map(_to_c, argument))


def byte_mask(present: Tensor | None, shape: torch.Size) -> Tensor | None:
    """A mask as kernels read it: one byte for each element of `shape`."""
    return None if present is None else present.bool().expand(shape).contiguous()


class Fusable(nn.Module):
    """A layer with a kernel besides its plain torch form, which defines what both compute."""

    fused = False

    def uses_kernel(self, values: Tensor, weight: Tensor) -> bool:
        fits = values.is_cpu and values.dtype in STORAGE and weight.dtype == torch.float32
        return self.fused and fits and not torch.compiler.is_compiling()


def fuse(model: nn.Module) -> bool:
    """Switch the layers of `model` to their kernels; False if it has none or none can be built."""
    layers = [layer for layer in model.modules() if isinstance(layer, Fusable)]
    if not layers:
        return False
    try:
        load_kernel(FOLDER / "normalization.cpp", torch.float32, WIDTH=1, ELU=0)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        reason = getattr(error, "stderr", b"").decode(errors="replace").strip() or str(error)
        print(f"no fused kernels, so training is slower: {reason.splitlines()[0]}", flush=True)
        return False
    for layer in layers:
        layer.fused = True
    return True
