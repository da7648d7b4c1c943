"""The state of a training between two epochs."""

import hashlib
import time
from pathlib import Path

import torch
from torch import Tensor

from decayflow.files import digest
from decayflow.models.archive import read_archive, write_archive
from decayflow.models.settings import source_files
from decayflow.training.outcome import Curves, Epoch, Task

# Shorter epochs are quicker to repeat than to write.
SECONDS_BETWEEN_CHECKPOINTS = 2.0


def _content(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


class Checkpoint:
    """Saves and restores `state` in place. Its name ties it to the job, the data and the code."""

    def __init__(self, task: Task, state: list[Tensor]) -> None:
        files = [task.dataset, *source_files(task.job["model"])]
        key = digest([task.job, torch.__version__, [_content(path) for path in files]])
        self.path = task.folder / f".checkpoint-{key}.npz"
        self.state = state
        self.saved = time.monotonic()

    def restore(self) -> Curves:
        if not self.path.exists():
            return Curves()
        arrays, metadata = read_archive(self.path)
        for index, tensor in enumerate(self.state):
            tensor.copy_(torch.from_numpy(arrays[str(index)]))
        print(f"resuming after epoch {len(metadata['curves'])}", flush=True)
        return Curves(Epoch(*row) for row in metadata["curves"])

    def save(self, curves: Curves) -> None:
        if time.monotonic() - self.saved < SECONDS_BETWEEN_CHECKPOINTS:
            return
        arrays = {str(index): tensor.cpu().numpy() for index, tensor in enumerate(self.state)}
        write_archive(self.path, arrays, {"curves": curves})
        self.saved = time.monotonic()
