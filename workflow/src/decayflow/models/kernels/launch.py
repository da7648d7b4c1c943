"""Compiling a loop, once for all shapes and jobs, and running it on all threads."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, reduce
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite.binding import get_host_cpu_name

from decayflow.files import digest
from decayflow.models import normalization
from decayflow.models.kernels.storage import FASTMATH, Array
from decayflow.models.kernels.threads import map_threads, thread_count

Loop = Callable[..., None]


@cache
def compile_loop(loop: Loop, dtype: np.dtype[Any]) -> Loop:
    # numba names cache files after the function. It watches no other source file, and jobs that
    # save two variants under one name at the same moment can mix them up.
    files = [*sorted(Path(__file__).parent.glob("*.py")), Path(normalization.__file__)]
    sources = [file.read_text("utf-8") for file in files]
    loop.__qualname__ = f"{loop.__name__}_{digest([sources, str(dtype), get_host_cpu_name()])}"
    compiled = numba.njit(nogil=True, fastmath=FASTMATH, error_model="numpy")(loop)
    # Raised if neither the package's folder nor the user's cache can be written.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled


def launch(
    loop: Loop, split: Sequence[Array], shared: Sequence[Array], sums: Sequence[int] = (0,)
) -> Array:
    """Call loop(*split, *shared, total) on each thread, with its own rows of `split`.

    `total` starts as zeros of shape `sums`. The result adds them in a fixed order, so it is the
    same in every run.
    """
    compiled = compile_loop(loop, split[0].dtype)
    count, parts = len(split[0]), thread_count()

    def run(part: int) -> Array:
        own = slice(count * part // parts, count * (part + 1) // parts)
        total = np.zeros(sums, np.float32)
        compiled(*(array[own] for array in split), *shared, total)
        return total

    return reduce(np.add, map_threads(run, parts))
