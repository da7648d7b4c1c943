"""Spreading the jobs of one machine over its GPUs. Imports no torch."""

import ctypes
import fcntl
import itertools
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def gpu_count() -> int:
    """How many GPUs the CUDA driver shows this process; it honours CUDA_VISIBLE_DEVICES."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int(0)
    failed = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return 0 if failed else count.value


@contextmanager
def claim_device(gpus: int) -> Iterator[str]:
    """Yield "cpu", or "cuda:i" for the one of `gpus` visible cards that has the fewest jobs.

    A job holds a lock on a seat of its card, which the system frees however the job ends.
    """
    if gpus == 0:
        yield "cpu"
        return
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    # Named as the machine knows them, so that jobs that see different cards agree.
    cards = visible.split(",")[:gpus] if visible else [str(index) for index in range(gpus)]
    folder = Path(tempfile.gettempdir()) / f"decayflow-gpus-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    for seat in itertools.count():
        for index, card in enumerate(cards):
            with (folder / f"{card.strip().replace('/', '-')}.{seat}").open("a") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                yield f"cuda:{index}"
                return
