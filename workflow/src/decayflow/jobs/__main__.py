"""`python -m decayflow.jobs RULE ...`: runs one adapter, with its output in the rule's log."""

import argparse
import json
import os
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from pathlib import Path

from decayflow.errors import InputError
from decayflow.files import digest, write_text
from decayflow.jobs import FAILURES, Job


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("rule")
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--params", type=json.loads, default={})
    parser.add_argument("--input", type=Path, nargs="*", default=[])
    parser.add_argument("--output", type=Path, nargs="*", default=[])
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = str(arguments.threads)
    job = Job(arguments.params, arguments.input, arguments.output, arguments.threads)

    try:
        with (
            arguments.log.open("w", buffering=1, encoding="utf-8") as log,
            redirect_stdout(log),
            redirect_stderr(log),
        ):
            try:
                import_module(f"decayflow.jobs.{arguments.rule}").main(job)
            except Exception:
                traceback.print_exc()
                raise
    except (InputError, OSError) as error:
        cause = str(error)
    except Exception as error:
        cause = f"{arguments.rule} failed with {error!r}; the traceback is in {arguments.log}"
    else:
        return 0
    with suppress(OSError):  # The cause may be a full disk.
        write_text(FAILURES / digest(cause), cause)
    print(f"error: {cause}", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
