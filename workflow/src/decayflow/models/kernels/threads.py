"""Running a function on torch's own OpenMP threads.

They spin between torch's operations, so a second pool would have to fight them for the cores.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import torch

_Callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
# Looked up through torch's library, to find the runtime that it was linked with.
TORCH = ctypes.CDLL(torch._C.__file__)


def thread_count() -> int:
    """As many as OpenMP is sure to grant, since a kernel's threads may wait for each other."""
    if not hasattr(TORCH, "GOMP_parallel") or TORCH.omp_get_dynamic():
        return 1
    return min(torch.get_num_threads(), TORCH.omp_get_thread_limit())


def map_threads(function: Callable[[int], Any], parts: int) -> list[Any]:
    """[function(0), ..., function(parts - 1)], in parallel wherever it releases the GIL."""
    if parts == 1:
        return [function(0)]
    results: dict[int, Any] = {}
    errors: list[BaseException] = []

    def work(_: int | None) -> None:
        try:
            if TORCH.omp_get_num_threads() != parts:
                raise RuntimeError(f"OpenMP did not grant {parts} threads")
            part = TORCH.omp_get_thread_num()
            results[part] = function(part)
        except BaseException as error:  # ctypes would swallow it
            errors.append(error)

    TORCH.GOMP_parallel(_Callback(work), None, parts, 0)
    if errors:
        raise errors[0]
    return [results[part] for part in range(parts)]
