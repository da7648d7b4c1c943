"""Progress lines for long steps, plain enough for many jobs to share a terminal or a log."""

import re
import sys
import time

SECONDS_BETWEEN_LINES = 30.0
PROGRESS_LINE = re.compile(r".*: [\d,]+ of [\d,]+, about .* left\n")


def format_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 5400:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


class Progress:
    """Prints the share done and the time left, at most twice a minute."""

    def __init__(self, label: str, total: int) -> None:
        self.label = label
        self.total = total
        self.started = self.printed = time.monotonic()

    def update(self, done: int) -> None:
        now = time.monotonic()
        if done <= 0 or now - self.printed < SECONDS_BETWEEN_LINES:
            return
        self.printed = now
        left = (now - self.started) * (self.total - done) / done
        # The original stream reaches the terminal while a job's output goes to its log.
        print(
            f"{self.label}: {done:,} of {self.total:,}, about {format_duration(left)} left",
            file=sys.__stderr__,
            flush=True,
        )
