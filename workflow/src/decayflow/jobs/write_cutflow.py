from decayflow.events.cutflow import CutFlow
from decayflow.files import as_csv, write_text
from decayflow.jobs import Job
from decayflow.tables import read_metadata


def main(job: Job) -> None:
    rows = [
        (path.stem, *row)
        for path in job.input
        for row in CutFlow.from_json(read_metadata(path, "selected")["cutflow"]).rows()
    ]
    write_text(job.output[0], as_csv(["process", "step", "events", "sum_weights"], rows))
