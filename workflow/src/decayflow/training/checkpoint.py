"""The state of a training between two epochs or boosting rounds."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from decayflow.files import digest
from decayflow.models.archive import read_archive, write_archive
from decayflow.training.outcome import Curves, Epoch, Task
from decayflow.training.source_files import source_files

# Shorter epochs are quicker to repeat than to write.
SECONDS_BETWEEN_CHECKPOINTS = 2.0
# A large forest is slow to write, and is then written less often.
WORK_PER_WRITING = 50


def _content(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


class Checkpoint:
    """Its name ties it to the job, the data, our code and the version of the model's `library`."""

    def __init__(self, task: Task, library: str) -> None:
        files = [task.dataset, *source_files(task.job["model"])]
        key = digest([task.job, library, [_content(path) for path in files]])
        self.path = task.folder / f".checkpoint-{key}.npz"
        self.saved, self.writing = time.monotonic(), 0.0

    def restore(self) -> tuple[Curves, list[NDArray[Any]]]:
        """Both are empty for a new training."""
        if not self.path.exists():
            return Curves(), []
        arrays, metadata = read_archive(self.path)
        print(f"resuming after epoch {len(metadata['curves'])}", flush=True)
        state = [arrays[str(index)] for index in range(len(arrays))]
        return Curves(Epoch(*row) for row in metadata["curves"]), state

    def save(self, curves: Curves, state: Callable[[], list[NDArray[Any]]]) -> None:
        started = time.monotonic()
        if started - self.saved < max(SECONDS_BETWEEN_CHECKPOINTS, WORK_PER_WRITING * self.writing):
            return
        arrays = {str(index): array for index, array in enumerate(state())}
        write_archive(self.path, arrays, {"curves": curves})
        self.saved = time.monotonic()
        self.writing = self.saved - started
